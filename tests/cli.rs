//! The program, as a user runs it.

mod program;

use program::{command, run, texts};
use std::path::Path;
use tempfile::tempdir;

#[test]
fn mistakes_get_their_status_and_a_message() {
    let folder = tempdir().unwrap();
    run(folder.path(), "convert figure-eight in.csv");
    std::fs::write(folder.path().join("wrap.toml"), "include = [{ file = 'in.csv' }]").unwrap();
    for (words, status, message) in [
        ("run solar-sistem", 1, "the nearest scene is \"solar-system\""),
        ("run in.csv", 1, "give --until or --steps"),
        ("run in.csv --steps 1 --out in.csv", 1, "this is the input"),
        ("run wrap.toml --steps 1e3 --log in.csv", 1, "this is the input"),
        ("rnu in.csv", 2, "the nearest command is \"run\""),
        ("run in.csv --dt -1", 2, "above zero"),
        ("run in.csv --steps 1 --out absent/out.csv", 1, "folder does not exist"),
        ("run in.csv --steps 1 --out out.txt", 1, "must be .csv"),
        ("run in.csv --until 5Myr", 1, "no real time"),
        ("run in.csv --until 1 --every 1e-9 --snapshots many", 1, "over a million"),
        ("run in.csv --steps 9 --every 1e-12 --snapshots many", 1, "over a million"),
        ("run in.csv --steps 9 --track 0 --track-every 1e-12 --track-out t.csv", 1, "100 million rows"),
        ("run four-balls --integrator radau", 1, "use --integrator leapfrog"),
        ("run plummer --bodies 1e9", 1, "do not fit"),
        ("run plummer --adapter nonesuch", 1, "there are:"),
        ("run in.csv --accuracy 1", 2, "between 1e-5 and 1e-2"),
        ("render in.csv --out a.png --size 9000x10", 2, "1920x1080"),
        ("render in.csv --out a.mp4 --size 33x33 --steps 1", 1, "even"),
        ("render in.csv --out a.png --follow Nobody", 1, "Nobody"),
        ("artillery --bots 3", 1, "2 to 12 stations"),
    ] {
        let output = command(folder.path(), words).output().unwrap();
        assert!(output.status.code() == Some(status) && texts(&output).1.contains(message), "{words}: {output:?}");
    }
}

#[test]
fn with_no_display_the_scene_runs_briefly_and_says_why() {
    if cfg!(target_os = "linux") {
        let (summary, notices) = run(tempdir().unwrap().path(), "figure-eight");
        assert!(summary.contains("energy drift") && notices.contains("No window opened"));
    }
}

#[test]
fn a_run_logs_its_totals_and_a_conversion_says_what_it_drops() {
    let folder = tempdir().unwrap();
    run(folder.path(), "run solar-system --until 1yr --log log.csv --out end.hdf5");
    assert_eq!(std::fs::read_to_string(folder.path().join("log.csv")).unwrap().lines().count(), 102);
    let info: serde_json::Value = serde_json::from_str(&run(folder.path(), "info end.hdf5 --json").0).unwrap();
    assert_eq!((&info["bodies"], &info["time"], &info["units"]), (&11.into(), &365.25.into(), &"solar".into()));
    let parameters = folder.path().join("end.tipsy.param");
    std::fs::write(&parameters, "nSteps = 9\ndKpcUnit = 1\n").unwrap();
    assert!(run(folder.path(), "convert end.hdf5 end.tipsy").1.contains("names"));
    assert!(std::fs::read_to_string(parameters).unwrap().starts_with("nSteps = 9\ndKpcUnit = 4.8"));
}

#[test]
fn snapshots_of_another_run_are_kept_and_ones_own_are_continued() {
    let folder = tempdir().unwrap();
    let times = || {
        let mut paths: Vec<_> =
            folder.path().join("shots").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.iter().map(|path| (holmberg::read(path).unwrap().time * 10.0).round()).collect::<Vec<f64>>()
    };
    run(folder.path(), "run figure-eight --until 0.3 --every 0.1 --snapshots shots");
    assert!(
        !command(folder.path(), "run pythagorean --until 1 --every 0.1 --snapshots shots")
            .output()
            .unwrap()
            .status
            .success()
    );
    run(folder.path(), "run shots/snapshot-000003.hdf5 --until 0.55 --every 0.1 --snapshots shots");
    assert_eq!(times(), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    run(folder.path(), "run pythagorean --until 0.2 --every 0.2 --snapshots shots --overwrite");
    assert_eq!(times(), [0.0, 2.0]);
}

#[test]
fn tracks_have_exact_times_in_either_direction_and_mergers_are_listed() {
    let folder = tempdir().unwrap();
    let rows = |name: &str| {
        csv::Reader::from_path(folder.path().join(name)).unwrap().into_records().map(Result::unwrap).collect::<Vec<_>>()
    };
    run(
        folder.path(),
        "run solar-system --until -1yr --track Earth --track Mars --track-every 0.25yr --track-out t.csv",
    );
    let earth: Vec<_> = rows("t.csv").into_iter().filter(|row| &row[2] == "Earth").collect();
    assert_eq!(
        earth.iter().map(|row| &row[0]).collect::<Vec<_>>(),
        ["0.0", "-91.3125", "-182.625", "-273.9375", "-365.25"]
    );
    assert!(earth.iter().all(|row| &row[10] == "0" && (row[11].parse::<f64>().unwrap() - 1.0).abs() < 2e-3));
    for (flags, around) in [("", "3"), ("--track-around Sun", "0")] {
        run(
            folder.path(),
            &format!("run solar-system --until 20 --track Moon {flags} --track-every 10 --track-out t.csv"),
        );
        assert!(rows("t.csv").iter().all(|row| &row[10] == around));
    }
    let (summary, _) = run(folder.path(), "run accretion --bodies 300 --until 300 --mergers m.csv --json");
    let left = serde_json::from_str::<serde_json::Value>(&summary).unwrap()["bodies"].as_u64().unwrap();
    assert!(left < 300 && left + rows("m.csv").len() as u64 == 301);
}

#[test]
fn tracers_alone_have_no_drift_and_a_table_without_units_is_named() {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("in.csv"), "mass,x,y,vx,vy\n1,0,0,3,0\n0,1,0,3,1").unwrap();
    let (summary, notices) = run(folder.path(), "run in.csv --until 1 --json");
    assert!(summary.contains("\"energy_drift\": null") && notices.contains("G is taken to be 1"), "{summary}{notices}");
    assert!(!run(folder.path(), "info in.csv --units si").1.contains("taken"));
}

#[test]
fn a_folder_of_snapshots_becomes_a_film() {
    let folder = tempdir().unwrap();
    run(folder.path(), "run figure-eight --until 2 --every 1 --snapshots shots");
    run(folder.path(), "render shots --size 64x48 --frames 5 --bare --out frame.png");
    let frame = |number: u32| std::fs::read(folder.path().join(format!("frame-{number:05}.png"))).unwrap();
    assert_eq!((0..5).map(frame).collect::<std::collections::BTreeSet<_>>().len(), 5);
}

#[test]
fn a_film_needs_ffmpeg_or_becomes_numbered_pictures() {
    let (folder, words) = (tempdir().unwrap(), "render figure-eight --size 64x48 --frames 3 --until 1 --turn 20 --out");
    let name = if cfg!(windows) { "-film.mp4" } else { "-film:1.mp4" };
    run(folder.path(), &format!("{words}={name}"));
    assert_eq!(&std::fs::read(folder.path().join(name)).unwrap()[4..8], b"ftyp");
    let without = command(folder.path(), &format!("{words} other.mp4")).env("PATH", "").output().unwrap();
    assert!(texts(&without).1.contains("numbered pictures"));
    run(folder.path(), &format!("{words} frame.png"));
    assert!(folder.path().join("frame-00002.png").exists() && folder.path().read_dir().unwrap().count() == 4);
}

#[test]
fn the_benchmark_compares_with_its_own_json_and_plots_it() {
    let (folder, words) = (tempdir().unwrap(), "bench --gravity direct --bodies 1000");
    let mut old: serde_json::Value = serde_json::from_str(&run(folder.path(), &format!("{words} --json")).0).unwrap();
    assert!(old["results"][0]["interactions_per_second"].as_f64().unwrap() > 0.0);
    assert!(old["results"][0]["submissions_per_step"].as_f64().unwrap() > 0.0);
    old["adapter"] = "An <old> card".into();
    std::fs::write(folder.path().join("old.json"), old.to_string()).unwrap();
    let (table, _) = run(folder.path(), &format!("{words} --compare old.json --plot rate.svg"));
    assert!(table.contains("GFLOP/s") && table.contains("Against An <old> card") && table.contains("ms then"));
    assert!(std::fs::read_to_string(folder.path().join("rate.svg")).unwrap().contains("direct sum, compared"));
}

#[test]
fn completions_name_the_commands() {
    assert!(run(Path::new("."), "completions bash").0.contains("artillery"));
}

/// Unlike the conformance table, this runs the shaders as they ship, on systems whose lists must grow.
#[test]
fn verify_passes_at_its_full_size() {
    let (printed, noted) = run(tempdir().unwrap().path(), "verify");
    assert!((printed + &noted).contains("checks passed"));
}
