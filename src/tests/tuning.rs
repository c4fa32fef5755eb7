use crate::benchmark::{Case, standard_system};
use crate::model::Gravity;
use crate::physics::gpu::{DeviceContext, Tuning};
use crate::simulation::TuningFile;
use crate::tests::common::GPU;

#[test]
fn a_stored_tuning_is_used_unless_it_is_damaged_or_outdated() {
    let folder = tempfile::tempdir().unwrap();
    let (file, usual) = (TuningFile::within(folder.path(), &GPU), Tuning::for_adapter(&GPU));
    assert!(file.device().notice.is_none());
    let tuning = usual.changed("leaf=32").unwrap();
    file.write(tuning).unwrap();
    assert_eq!((file.device().tuning, file.device().notice), (tuning, None));
    let text = std::fs::read_to_string(&file.path).unwrap();
    std::fs::write(&file.path, text.replace("reorder_every = 8", "")).unwrap();
    assert_eq!((file.device().tuning, file.device().notice), (tuning, None));
    let flaws =
        [("leaf = 32", "leaf = 3"), ("kernels = ", "kernels = 9"), ("adapter = \"", "adapter = \"old "), ("=", "")];
    for (right, wrong) in flaws {
        std::fs::write(&file.path, text.replace(right, wrong)).unwrap();
        assert!(file.device().tuning == usual && file.device().notice.is_some(), "{wrong}");
    }
}

#[test]
fn every_kernel_of_a_step_is_counted() {
    let (state, device) = (standard_system(Gravity::Tree, 5000).unwrap(), DeviceContext::new(&GPU));
    let mut case = Case::new(&state, &device).unwrap();
    case.with_kernels = true;
    let result = case.measure(&device).unwrap();
    for kernel in &result.kernels {
        assert!(kernel.load.busy_lanes > 0.0 && kernel.load.busy_lanes <= 1.0 && kernel.threads > 0, "{kernel:?}");
    }
    assert!(result.stages.iter().all(|stage| result.kernels.iter().any(|kernel| kernel.stage == stage.name)));
}
