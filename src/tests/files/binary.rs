use super::{read, survives_damage};
use crate::model::Units;
use crate::tests::common::{near, scene, start};
use crate::{Backend, Scene, State, io};
use rust_hdf5::H5File;
use std::path::Path;

fn galaxy(seed: u64) -> State {
    State { time: 0.25, ..Scene::load("spiral").unwrap().with_bodies(20 + 7 * seed).with_seed(seed).build().unwrap() }
}

fn written(state: &State, extension: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state").with_extension(extension);
    io::write(&path, state).unwrap();
    std::fs::read(path).unwrap()
}

#[test]
fn snapshots_keep_everything() {
    for name in ["solar-system", "platforms", "four-balls", "accretion"] {
        let mut simulation = start(&Scene::load(name).unwrap().with_bodies(50).build().unwrap(), Backend::Cpu);
        simulation.run_steps(3).unwrap();
        let state = simulation.resumable_state().unwrap();
        assert!(read(written(state, "hdf5")).unwrap() == *state, "{name}");
    }
}

#[test]
fn other_formats_keep_the_motion_to_single_precision() {
    let folder = tempfile::tempdir().unwrap();
    for (seed, extension) in (0..8).zip(["tipsy", "gadget"].into_iter().cycle()) {
        let (mut state, path) = (galaxy(seed), folder.path().join("galaxy").with_extension(extension));
        state.set_units([Units::Galactic, Units::Solar][seed as usize / 4]).unwrap();
        io::write(&path, &state).unwrap();
        let mut back = io::read(&path).unwrap();
        back.set_units(state.units()).unwrap();
        near(back.time / state.time, 1.0, 1e-6);
        let energy = |state: &State| {
            let softening = Some(0.0);
            start(
                &State { settings: crate::model::Settings { softening, ..state.settings }, ..state.clone() },
                Backend::Cpu,
            )
            .totals()
            .unwrap()
        };
        near(energy(&back).kinetic / energy(&state).kinetic, 1.0, 1e-5);
        near(energy(&back).potential / energy(&state).potential, 1.0, 1e-5);
    }
}

#[test]
fn damaged_files_are_refused_or_sound() {
    for extension in ["tipsy", "gadget", "hdf5"] {
        let whole = written(&galaxy(1), extension);
        survives_damage(&whole, 400);
        assert!(read(&whole[..whole.len() - 9]).unwrap_err().contains("cut off"), "{extension}");
    }
}

#[test]
fn a_header_that_claims_too_much_is_refused() {
    let mut bytes = written(&galaxy(1), "gadget");
    bytes[8..12].copy_from_slice(&4_000_000_000u32.to_le_bytes());
    assert!(read(bytes).unwrap_err().contains("cut off"));
}

#[test]
fn gadget_reads_in_big_endian_labelled_blocks_of_doubles() {
    let mut header = [0u8; 256];
    header[4..8].copy_from_slice(&2u32.to_be_bytes());
    header[32..40].copy_from_slice(&0.5f64.to_be_bytes());
    let doubles = |values: [f64; 6]| values.map(f64::to_be_bytes).concat();
    let blocks = [
        (b"HEAD", header.to_vec()),
        (b"POS ", doubles([1., 2., 3., 4., 5., 6.])),
        (b"VEL ", doubles([0.1; 6])),
        (b"ID  ", [9u64, 7].map(u64::to_be_bytes).concat()),
    ];
    let record =
        |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes, &(bytes.len() as u32).to_be_bytes()].concat();
    let bodies =
        read(blocks.map(|(label, bytes)| [record(&[*label, [0; 4]].concat()), record(&bytes)].concat()).concat())
            .unwrap()
            .bodies;
    assert_eq!(
        (&bodies.id[..], &bodies.mass[..], bodies.position[0].x, bodies.velocity[1].z),
        (&[7, 9][..], &[0.5; 2][..], 4.0, 0.1)
    );
}

/// One body of gas, in the units and with the names that SWIFT uses.
fn write_swift_part(path: &Path, id: u64, cosmological: i32) {
    let file = H5File::create(path).unwrap();
    let header = file.create_group("Header").unwrap();
    header.set_attr_array_numeric("NumPart_ThisFile", &[1i64, 0, 0, 0, 0, 0, 0]).unwrap();
    header.set_attr_array_numeric("NumFilesPerSnapshot", &[2i32]).unwrap();
    file.create_group("Cosmology").unwrap().set_attr_array_numeric("Cosmological run", &[cosmological]).unwrap();
    let units = file.create_group("Units").unwrap();
    for (name, value) in [
        ("length in cgs (U_L)", 3.085_677_58e24),
        ("mass in cgs (U_M)", 1.988_41e43),
        ("time in cgs (U_t)", 3.085_677_58e19),
    ] {
        units.set_attr_array_numeric(&format!("Unit {name}"), &[value]).unwrap();
    }
    let gas = file.create_group("PartType0").unwrap();
    for name in ["Coordinates", "Velocities"] {
        gas.new_dataset::<f32>()
            .shape([1, 3])
            .chunk(&[1, 3])
            .deflate(4)
            .create(name)
            .unwrap()
            .write_raw(&[0.5f32, 0.0, 0.0])
            .unwrap();
    }
    gas.new_dataset::<f32>().shape([1]).create("Masses").unwrap().write_raw(&[2f32]).unwrap();
    gas.new_dataset::<u64>().shape([1]).create("ParticleIDs").unwrap().write_raw(&[id]).unwrap();
    file.close().unwrap();
}

#[test]
fn another_codes_snapshot_comes_whole_and_in_our_units() {
    let folder = tempfile::tempdir().unwrap();
    let part = |index: u64| folder.path().join(format!("snap_0007.{index}.hdf5"));
    write_swift_part(&part(1), 5, 0);
    assert!(io::read(part(1)).unwrap_err().to_string().contains("snap_0007.0.hdf5 is missing"));
    write_swift_part(&part(0), 8, 0);
    let loaded = io::load(&part(1)).unwrap();
    let bodies = &loaded.state.bodies;
    assert!(bodies.id == [5, 8] && loaded.state.units() == Units::Galactic && loaded.notes[0].contains("gas"));
    near(bodies.position[0].x + bodies.velocity[0].x + bodies.mass[0], 502.5, 1e-4);
    write_swift_part(&part(1), 5, 1);
    assert!(io::read(part(1)).unwrap_err().to_string().contains("cosmological"));
}

/// One body of unit mass at x = 1, with these attributes by group and name.
fn with_attributes(attributes: &[(&str, &str, f64)]) -> crate::Result<io::Loaded> {
    let path = tempfile::NamedTempFile::new().unwrap();
    let file = H5File::create(path.path()).unwrap();
    let header = file.create_group("Header").unwrap();
    header.set_attr_array_numeric("NumPart_ThisFile", &[0i64, 1]).unwrap();
    header.set_attr_array_numeric("MassTable", &[0f64, 1.0]).unwrap();
    let constants = file.create_group("PhysicalConstants").unwrap().create_group("InternalUnits").unwrap();
    for &(group, name, value) in attributes {
        (if group == "Header" { &header } else { &constants }).set_attr_numeric(name, &value).unwrap();
    }
    let halo = file.create_group("PartType1").unwrap();
    for name in ["Coordinates", "Velocities"] {
        halo.new_dataset::<f64>().shape([1, 3]).create(name).unwrap().write_raw(&[1.0, 0.0, 0.0]).unwrap();
    }
    file.close().unwrap();
    io::load(path.path())
}

#[test]
fn a_headers_units_g_and_redshift_are_heeded() {
    let gizmo = [("UnitLength_In_CGS", 3.085_678e18), ("UnitMass_In_CGS", 1.989e33), ("UnitVelocity_In_CGS", 1e5)];
    let gizmo = gizmo.map(|(name, value)| ("Header", name, value));
    let mut state = with_attributes(&gizmo).unwrap().state;
    state.set_units(Units::Cluster).unwrap();
    near(state.bodies.position[0].x + state.bodies.mass[0], 2.0, 1e-3);
    assert!(with_attributes(&gizmo[..2]).unwrap_err().to_string().contains("only some of its units"));

    let swift = with_attributes(&[("Constants", "newton_G", 1.0)]).unwrap();
    assert!(swift.state.settings.g == Some(1.0) && swift.notes[0].contains("names no units"));

    let redshift = |time: f64| with_attributes(&[("Header", "Redshift", 23.0), ("Header", "Time", time)]);
    assert!(redshift(1.0 / 24.0).unwrap_err().to_string().contains("cosmological"));
    assert!(redshift(0.0).unwrap().notes[1].contains("redshift of 23"));
}

#[test]
fn a_virtual_dataset_needs_its_parts() {
    use rust_hdf5::Selection::All;
    let folder = tempfile::tempdir().unwrap();
    let (whole, part) = (folder.path().join("whole.hdf5"), folder.path().join("part.hdf5"));
    let file = H5File::create(&whole).unwrap();
    let (header, gas) = (file.create_group("Header").unwrap(), file.create_group("PartType0").unwrap());
    header
        .set_attr_array_numeric("NumPart_ThisFile", &[1i64])
        .and(header.set_attr_array_numeric("MassTable", &[1f64]))
        .unwrap();
    for name in ["Coordinates", "Velocities"] {
        let mapped = gas.new_dataset::<f32>().shape([1, 3]).virtual_mapping(
            All,
            "part.hdf5",
            &format!("PartType0/{name}"),
            [1, 3],
            All,
        );
        mapped.create(name).unwrap();
    }
    file.close().unwrap();
    assert!(io::read(&whole).unwrap_err().to_string().contains("part.hdf5, which is missing"));
    write_swift_part(&part, 1, 0);
    assert_eq!(io::read(&whole).unwrap().bodies.position[0].x, 0.5);
}

#[test]
fn a_newer_snapshot_is_refused_by_its_version() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let newer = H5File::create(file.path()).unwrap();
    newer.create_group("Holmberg").unwrap().set_attr_numeric("Version", &99u32).unwrap();
    newer.close().unwrap();
    assert!(io::read(file.path()).unwrap_err().to_string().contains("version 99"));
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.tipsy");
    std::fs::write(&path, "precious").unwrap();
    assert!(io::write(&path, &scene("body = [{ mass = 1e60 }]")).unwrap_err().to_string().contains("single precision"));
    assert_eq!(
        (std::fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()),
        ("precious".to_owned(), 1)
    );
}

/// These files are never written again. `version-1.toml` is the scene that they were run from.
#[test]
fn version_1_snapshots_open_whole_and_resume() {
    let original = Scene::load("tests/files/version-1.toml").unwrap().build().unwrap();
    for (name, backend) in [("radau", Backend::Cpu), ("cpu", Backend::Cpu), ("gpu", Backend::Gpu)] {
        let state = io::read(format!("tests/files/version-1-{name}.hdf5")).unwrap();
        assert!(crate::simulation::lineage(&state).is_some(), "{name}");
        let mut resumed = start(&state, backend);
        assert!(resumed.not_resumed().is_some_and(|reason| reason.contains("version 1")), "{name}");
        resumed.run_until(2.0).unwrap();
        let mut unbroken =
            if name == "radau" { Scene::load("figure-eight").unwrap().build().unwrap() } else { original.clone() };
        assert_eq!((state.time, &state.world, &state.presentation), (0.555, &unbroken.world, &unbroken.presentation));
        assert_eq!(state.bodies.identities, unbroken.bodies.identities);
        let mut simulation = start(&unbroken, backend);
        simulation.run_until(2.0).unwrap();
        unbroken = simulation.state().unwrap().clone();
        near(resumed.state().unwrap().bodies.position[1].distance(unbroken.bodies.position[1]), 0.0, 1e-4);
    }
}

/// These files are never written again. Each is `version-2.toml` at time 0.3, by the engine in its name.
#[test]
fn version_2_snapshots_open_whole_and_resume() {
    let original = Scene::load("tests/files/version-2.toml").unwrap().build().unwrap();
    let mut unbroken = start(&original, Backend::Cpu);
    unbroken.run_until(1.0).unwrap();
    for name in ["radau", "hermite", "gpu"] {
        let state = io::read(format!("tests/files/version-2-{name}.hdf5")).unwrap();
        assert_eq!((state.time, &state.presentation), (0.3, &original.presentation));
        assert_eq!(
            (&state.bodies.identities, &state.bodies.softening),
            (&original.bodies.identities, &original.bodies.softening)
        );
        let mut resumed = start(&state, Backend::Auto);
        assert_eq!((resumed.not_resumed(), resumed.gpu().is_some()), (None, name == "gpu"));
        resumed.run_until(1.0).unwrap();
        near(
            resumed.state().unwrap().bodies.position[1].distance(unbroken.state().unwrap().bodies.position[1]),
            0.0,
            1e-5,
        );
    }
}

/// These files are never written again. Each is `version-2-tracers.toml` at time 0.3, on the CPU.
#[test]
fn version_2_snapshots_of_tracers_resume() {
    let original = Scene::load("tests/files/version-2-tracers.toml").unwrap().build().unwrap();
    let mut unbroken = start(&original, Backend::Cpu);
    unbroken.run_until(1.0).unwrap();
    for (name, bound) in [("tracers", 1e-12), ("wisdom-holman", 1e-5)] {
        let mut resumed = start(&io::read(format!("tests/files/version-2-{name}.hdf5")).unwrap(), Backend::Auto);
        assert_eq!(resumed.not_resumed(), None);
        resumed.run_until(1.0).unwrap();
        let (found, expected) = (&resumed.state().unwrap().bodies, &unbroken.state().unwrap().bodies);
        assert_eq!(found.id, expected.id);
        found.position.iter().zip(&expected.position).for_each(|(a, b)| near(a.distance(*b), 0.0, bound));
    }
}

#[test]
fn a_packed_state_reads_back_whole_and_a_damaged_one_never_panics() {
    use rand::Rng;
    let folder = tempfile::tempdir().unwrap();
    let (path, mut random) = (folder.path().join("all.holmberg"), crate::tests::common::random(1));
    let state = crate::Scene::load("palomar-5").unwrap().with_bodies(40).build().unwrap();
    crate::write(&path, &state).unwrap();
    assert_eq!(crate::read(&path).unwrap(), state);
    let whole = std::fs::read(&path).unwrap();
    for _ in 0..300 {
        let (mut bytes, at) = (whole.clone(), random.random_range(12..whole.len()));
        std::fs::write(&path, &bytes[..at]).unwrap();
        assert!(crate::read(&path).is_err_and(|error| error.to_string().contains("cut off")));
        bytes[at] = random.random();
        std::fs::write(&path, bytes).unwrap();
        assert!(crate::read(&path).map_or(true, |read| read.bodies.len() == 41 && read.bodies.check().is_ok()));
    }
}
