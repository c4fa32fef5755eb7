//! Runs over several MPI ranks.

mod program;

use holmberg::{Bodies, State};
use program::{run, texts};
use rand::{Rng, SeedableRng};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::tempdir;

/// Own softening, own steps, a black hole, a pinned body and an external potential.
const GALAXY: &str = "units = 'galactic'
    body = [{ name = 'Anchor', mass = 0.1, position = [30, 0, 0], pinned = true, softening = 1 }]
    potential = [{ kind = 'hernquist', mass = 20, scale_radius = 15 }]
    [[galaxy]]
    bodies = 9000
    disc = { mass = 4, scale_length = 3 }
    halo = { mass = 30, scale_radius = 20 }
    black_hole = { mass = 0.01, name = 'Hole' }";

fn launch(folder: &Path, ranks: usize, words: &str) -> Command {
    let mut command = Command::new("mpirun");
    command.args(["-n", &ranks.to_string(), env!("CARGO_BIN_EXE_holmberg")]).args(shlex::split(words).unwrap());
    let settings =
        ["ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe", "MCA_mpi_yield_when_idle"];
    command
        .envs(settings.map(|name| (format!("OMPI_{name}"), "1")))
        .env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
    command.current_dir(folder).stdin(Stdio::null());
    command
}

#[track_caller]
fn on_ranks(folder: &Path, ranks: usize, words: &str) -> (String, String) {
    let output = launch(folder, ranks, words).output().unwrap();
    assert!(output.status.success(), "{words}: {:?}", texts(&output));
    texts(&output)
}

fn with_galaxy() -> tempfile::TempDir {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("galaxy.toml"), GALAXY).unwrap();
    folder
}

fn read(folder: &Path, name: &str) -> State {
    holmberg::read(folder.join(name)).unwrap()
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(share * (values.len() - 1) as f64) as usize]
}

fn gaps(a: &Bodies, b: &Bodies) -> Vec<f64> {
    assert_eq!(a.id, b.id);
    a.position.iter().zip(&b.position).map(|(a, b)| a.distance(*b)).collect()
}

#[test]
fn ranks_draw_read_and_write_the_same_bodies_as_one_process() {
    let folder = with_galaxy();
    let folder = folder.path();
    run(folder, "convert galaxy.toml whole.hdf5");
    let whole = read(folder, "whole.hdf5").bodies;
    on_ranks(folder, 3, "run galaxy.toml --steps 0 --out a.hdf5");
    assert!(read(folder, "a.hdf5").bodies == whole && read(folder, "a.2.hdf5").bodies == whole);
    on_ranks(folder, 2, "run a.hdf5 --steps 0 --out b.hdf5");
    assert!(read(folder, "b.hdf5").bodies == whole);
    let older = std::fs::read(folder.join("a.1.hdf5")).unwrap();
    on_ranks(folder, 2, "run whole.hdf5 --steps 0 --out a.hdf5");
    assert!(read(folder, "a.hdf5").bodies == whole);
    assert_eq!(names(folder), ["a.0.hdf5", "a.1.hdf5", "b.0.hdf5", "b.1.hdf5", "galaxy.toml", "whole.hdf5"]);

    // A writer was killed after it had committed a set, and before any file had its name.
    let digest = b"a.hdf5".iter().fold(1u64, |sum, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    for (name, hidden) in [("a.0.hdf5", "0.committed"), ("a.1.hdf5", "1.staged")] {
        std::fs::copy(folder.join(name), folder.join(format!(".holmberg-{:08x}-{hidden}", digest as u32))).unwrap();
    }
    std::fs::write(folder.join("a.1.hdf5"), older).unwrap();
    assert!(read(folder, "a.hdf5").bodies == whole);
    assert!(holmberg::read(folder.join("a.0.hdf5")).unwrap_err().to_string().contains("not from the same snapshot"));

    let released = Path::new("tests/files/version-1-radau.hdf5").canonicalize().unwrap();
    let flags = "--steps 0 --integrator leapfrog --out c.hdf5";
    on_ranks(folder, 2, &format!("run '{}' {flags}", released.display()));
    assert!(read(folder, "c.hdf5").bodies == holmberg::read(released).unwrap().bodies);
}

#[test]
fn forces_keep_the_accuracy_that_is_asked() {
    let folder = with_galaxy();
    let fields = |name: &str| -> Vec<[f64; 4]> {
        let mut table = csv::Reader::from_path(folder.path().join(name)).unwrap();
        let first = table.headers().unwrap().iter().position(|title| title == "ax").unwrap();
        table
            .records()
            .map(|row| std::array::from_fn(|axis| row.as_ref().unwrap()[first + axis].parse().unwrap()))
            .collect()
    };
    run(folder.path(), "forces galaxy.toml --set potential=[] --backend cpu --out exact.csv");
    for (ranks, accuracy) in [(2, 1e-3), (3, 1e-4)] {
        on_ranks(
            folder.path(),
            ranks,
            &format!("forces galaxy.toml --set potential=[] --accuracy {accuracy} --out found.csv"),
        );
        let pairs = fields("found.csv")
            .into_iter()
            .zip(fields("exact.csv"))
            .map(|(a, b)| (holmberg::DVec4::from(a), holmberg::DVec4::from(b)));
        let (forces, potentials): (Vec<f64>, Vec<f64>) =
            pairs.map(|(a, b)| ((a - b).truncate().length() / b.truncate().length(), (a.w / b.w - 1.0).abs())).unzip();
        assert_eq!(forces.len(), 9001);
        assert!(
            quantile(forces.clone(), 0.5).max(quantile(potentials, 0.5)) < accuracy
                && quantile(forces, 0.99) < 10.0 * accuracy
        );
    }
}

#[test]
fn a_run_follows_one_process_and_resumes_on_any_number_of_ranks() {
    let folder = with_galaxy();
    let folder = folder.path();
    run(folder, "run galaxy.toml --until 40Myr --out alone.hdf5");
    let (summary, _) =
        on_ranks(folder, 3, "run galaxy.toml --until 40Myr --every 20Myr --snapshots shots --out end.hdf5 --json");
    let (summary, end): (serde_json::Value, _) =
        (serde_json::from_str(&summary).unwrap(), read(folder, "end.hdf5").bodies);
    assert!(summary["energy_drift"].as_f64().unwrap().abs() < 1e-3 && summary["dt"] == "adaptive", "{summary}");
    assert_eq!(
        summary["ranks"].as_array().unwrap().iter().map(|rank| rank["bodies"].as_u64().unwrap()).sum::<u64>(),
        9001
    );
    assert!(quantile(gaps(&end, &read(folder, "alone.hdf5").bodies), 0.9) < 0.05);

    let again = "run shots/snapshot-000001.hdf5 --until 40Myr --out again.hdf5";
    assert!(!on_ranks(folder, 3, again).1.contains("not bit for bit") && read(folder, "again.hdf5").bodies == end);
    assert!(on_ranks(folder, 2, again).1.contains("another number of ranks"));
    assert!(quantile(gaps(&end, &read(folder, "again.hdf5").bodies), 0.9) < 0.05);
    assert!(run(folder, again).1.contains("another number of ranks"));

    on_ranks(folder, 2, "run end.hdf5 --until 20Myr --dt shared --out back.csv");
    assert!(
        quantile(gaps(&read(folder, "back.csv").bodies, &read(folder, "shots/snapshot-000001.hdf5").bodies), 0.9)
            < 0.05
    );
}

#[test]
fn a_planet_keeps_its_orbit_in_a_crowd() {
    let folder = tempdir().unwrap();
    let scene =
        "body = [{ name = 'Star', mass = 0.01, position = [3, 0, 0] }, { mass = 1e-6, orbit = { around = 'Star', semi_major_axis = 0.01 } }]
        plummer = [{ bodies = 1000 }]";
    std::fs::write(folder.path().join("crowd.toml"), scene).unwrap();
    on_ranks(folder.path(), 2, "run crowd.toml --integrator leapfrog --until 0.2 --out end.csv");
    let end = read(folder.path(), "end.csv").bodies;
    assert!((end.position[0].distance(end.position[1]) / 0.01 - 1.0).abs() < 2e-3);
}

#[test]
fn a_run_whose_rank_is_killed_ends_as_an_unbroken_one() {
    let words = "run galaxy.toml --steps 24 --dt 1Myr --every 8Myr --snapshots shots --log log.csv --out end.hdf5 --resume \
                 --checkpoint-minutes 1e-3";
    let (unbroken, broken, mut random) = (with_galaxy(), with_galaxy(), rand_pcg::Pcg64::seed_from_u64(1));
    on_ranks(unbroken.path(), 2, words);
    for (rows, signal) in [(4, "-KILL"), (10, "-TERM"), (16, "-KILL")] {
        let mut launcher = launch(broken.path(), 2, words).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let (began, logged) = (Instant::now(), || {
            std::fs::read_to_string(broken.path().join("log.csv")).unwrap_or_default().lines().count()
        });
        while logged() < rows {
            assert!(began.elapsed().as_secs() < 600 && launcher.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(5));
        }
        std::thread::sleep(Duration::from_millis(random.random_range(0..60)));
        assert!(
            Command::new("pkill").args([signal, "-n", "-P", &launcher.id().to_string()]).status().unwrap().success()
        );
        assert!(!launcher.wait().unwrap().success());
        // The launcher may end a moment before its last rank does.
        let files = [broken.path(), &broken.path().join("shots")].map(|folder| folder.read_dir().unwrap());
        let files = files.into_iter().flatten().filter_map(|entry| std::fs::File::open(entry.unwrap().path()).ok());
        files.for_each(|file| file.lock().unwrap());
    }
    assert!(on_ranks(broken.path(), 2, words).1.contains("Going on from"));
    let outputs = |folder: &Path| {
        let states = ["end.hdf5", "shots/snapshot-000002.hdf5"].map(|name| read(folder, name).bodies);
        (states, std::fs::read_to_string(folder.join("log.csv")).unwrap(), names(folder), names(&folder.join("shots")))
    };
    assert!(outputs(broken.path()) == outputs(unbroken.path()), "{:?}", names(broken.path()));
    assert!(on_ranks(broken.path(), 3, words).1.contains("finished already"));
}

#[test]
fn what_ranks_cannot_do_ends_them_all_with_one_message() {
    let folder = with_galaxy();
    std::fs::write(folder.path().join("bad.csv"), "mass,x,y,vx,vy\n1,0,oops,0,0\n").unwrap();
    std::fs::write(folder.path().join("one.csv"), "mass,x,y,vx,vy\n1,0,0,0,0\n").unwrap();
    // Only the rank that holds the last body finds that it has left the range of numbers.
    let rows: String =
        (0..200).map(|row| format!("1,{row},{},{},0\n", row % 7, if row == 199 { 1e40 } else { 0.0 })).collect();
    std::fs::write(folder.path().join("fast.csv"), format!("mass,x,y,vx,vy\n{rows}")).unwrap();
    for (words, message) in [
        ("bad.csv --until 1", "oops"),
        ("one.csv --until 1", "use fewer ranks"),
        ("galaxy.toml --untill 1", "unexpected argument"),
        ("galaxy.toml --until 1 --out none/end.hdf5", "its folder does not exist"),
        ("galaxy.toml --until 1 --out end.tipsy", "this format cannot be shared"),
        ("galaxy.toml --until 1 --relativity", "--relativity: several ranks cannot"),
        ("accretion --until 1", "cannot be combined with mergers"),
        ("core-collapse --until 1", "cannot be"),
        ("solar-system --until 1", "use --integrator leapfrog"),
        ("fast.csv --dt 100 --steps 3 --softening 1", "body 199 is no longer finite"),
    ] {
        let output = launch(folder.path(), 3, &format!("run {words}")).output().unwrap();
        let (_, errors) = texts(&output);
        assert!(!output.status.success() && errors.matches(message).count() == 1, "{words}: {errors}");
        assert_eq!(errors.matches("error:").count(), 1, "{words}: {errors}");
    }
}
