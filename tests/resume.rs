//! Runs that are killed, repeated and resumed.

mod program;

use program::{command, run, texts};
use rand::{Rng, SeedableRng};
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;
use tempfile::tempdir;

const OUTPUTS: &str = "--snapshots shots --log shots/log.csv --out end.csv --resume";

/// The snapshots, the log and the output.
fn outputs(folder: &Path) -> (Vec<(f64, holmberg::Bodies)>, [Option<String>; 3]) {
    let path = |number: usize| folder.join(format!("shots/snapshot-{number:06}.hdf5"));
    let states = (0..).map(path).take_while(|path| path.exists()).map(|path| holmberg::read(path).unwrap());
    let text = |name: &str| std::fs::read_to_string(folder.join(name)).ok();
    (states.map(|state| (state.time, state.bodies)).collect(), ["shots/log.csv", "shots/more.csv", "end.csv"].map(text))
}

#[test]
fn a_run_that_is_killed_at_random_moments_ends_as_an_unbroken_one() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    for physics in [
        "plummer --bodies 600 --backend cpu --until 20 --every 3",
        "plummer --bodies 600 --backend gpu --steps 1500 --every 2",
        "accretion --bodies 300 --backend cpu --steps 3000 --every 300 --mergers shots/more.csv",
        "solar-system --until 400yr --every 70yr --track Mars --track-every 1yr --track-out shots/more.csv",
    ] {
        let (unbroken, broken) = (tempdir().unwrap(), tempdir().unwrap());
        let (words, began) = (format!("run {physics} {OUTPUTS} --checkpoint-minutes 1e-3"), Instant::now());
        run(unbroken.path(), &words);
        let (whole, mut kills) = (began.elapsed(), 0);
        for _ in 0..6 {
            let mut child = command(broken.path(), &words).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(whole.mul_f64(random.random_range(0.0..0.4)));
            child.kill().unwrap();
            kills += u32::from(!child.wait().unwrap().success());
        }
        let (summary, _) = run(broken.path(), &words);
        assert!(kills > 0 && outputs(broken.path()) == outputs(unbroken.path()), "{physics}");
        let (again, notices) = run(broken.path(), &words);
        assert!(again == summary && notices.contains("finished already"));
        assert_eq!(broken.path().read_dir().unwrap().count(), 2, "a checkpoint or a draft is left");
    }
}

#[test]
fn a_lost_log_is_written_again_and_a_run_without_one_may_be_extended() {
    let (folder, words) = (tempdir().unwrap(), format!("run figure-eight --until 3 --every 1 {OUTPUTS}"));
    run(folder.path(), &words);
    let whole = outputs(folder.path());
    std::fs::write(folder.path().join("shots/log.csv"), "something else").unwrap();
    run(folder.path(), &words);
    assert!(outputs(folder.path()) == whole);
    run(folder.path(), "run figure-eight --until 2 --every 1 --snapshots more --resume");
    assert!(
        run(folder.path(), "run figure-eight --until 4 --every 1 --snapshots more --resume").1.contains("from t = 2")
    );
    assert_eq!(holmberg::read(folder.path().join("more/snapshot-000003.hdf5")).unwrap().bodies, whole.0[3].1);
}

#[test]
fn going_on_from_a_saved_state_extends_the_log_and_the_track() {
    let flags = "--every 2yr --snapshots shots --log log.csv --track Planet --track-every 0.75yr --track-out t.csv";
    for (input, more) in [("shots/snapshot-000002.hdf5", "--resume"), ("end.hdf5", "--integrator hermite")] {
        let folder = tempdir().unwrap();
        let column = |name: &str, index: usize| -> Vec<f64> {
            let rows = csv::Reader::from_path(folder.path().join(name)).unwrap().into_records();
            rows.map(|row| row.unwrap()[index].parse().unwrap()).collect()
        };
        run(folder.path(), &format!("run kozai --until 5yr {flags} --out end.hdf5 --resume"));
        let flags = flags.replace(" shots", if input == "end.hdf5" { " others" } else { " shots" });
        run(folder.path(), &format!("run {input} --until 9yr {flags} {more}"));
        assert_eq!(column("t.csv", 0), Vec::from_iter((0..=12).map(|row| 273.9375 * f64::from(row))));
        let times = column("log.csv", 0);
        assert!(times[0] == 0.0 && times.last() == Some(&3287.25) && times.is_sorted_by(|a, b| a < b));
        assert!(column("log.csv", 1).is_sorted());
    }
}

#[test]
fn resume_does_not_cut_short_what_another_run_wrote() {
    for first_flags in ["--resume", ""] {
        let (folder, words) = (tempdir().unwrap(), "run figure-eight --log log.csv --out end.csv");
        run(folder.path(), &format!("{words} --until 3 {first_flags}"));
        let log = || std::fs::read_to_string(folder.path().join("log.csv")).unwrap();
        let before = log();
        for change in ["--until 3 --set body.0.mass=2", "--until 1"] {
            let output = command(folder.path(), &format!("{words} {change} --resume")).output().unwrap();
            assert!(texts(&output).1.contains("leave out --resume") && log() == before, "{output:?}");
        }
        run(folder.path(), &format!("{words} --until 1"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}

#[test]
fn a_refused_run_changes_nothing() {
    let (folder, words) = (tempdir().unwrap(), format!("--until 3 --every 1 {OUTPUTS}"));
    run(folder.path(), &format!("run figure-eight {words}"));
    let before = outputs(folder.path());
    for (rest, message) in [
        ("pythagorean", "other snapshots"),
        ("pythagorean --overwrite --backend gpu --adapter nonesuch", "nonesuch"),
        ("figure-eight --set body.0.mas=2 --overwrite", "the nearest is \"mass\""),
    ] {
        let output = command(folder.path(), &format!("run {rest} {words}")).output().unwrap();
        assert!(output.status.code() == Some(1) && texts(&output).1.contains(message), "{output:?}");
        assert!(outputs(folder.path()) == before);
    }
}

#[cfg(unix)]
#[test]
fn a_second_run_is_kept_out_and_a_signal_leaves_a_command_that_finishes_the_first() {
    use std::io::{BufRead, BufReader};
    let (folder, words) = (tempdir().unwrap(), "run solar-system --until 2000yr --out");
    run(folder.path(), &format!("{words} unbroken.csv"));
    let words = format!("{words} \"it's $here.csv\"");
    let mut child = command(folder.path(), &words).stderr(Stdio::piped()).spawn().unwrap();
    let mut notices = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    notices.find(|line| line.contains("If this run dies")).unwrap();
    let send = |signal: &str| {
        std::process::Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap()
    };
    send("STOP");
    std::os::unix::fs::symlink("it's $here.csv", folder.path().join("link.csv")).unwrap();
    for other in [&words, "forces kozai --out link.csv", "convert kozai link.csv", "run kozai --log link.csv"] {
        assert!(
            texts(&command(folder.path(), other).output().unwrap()).1.contains("another run is writing it"),
            "{other}"
        );
    }
    send("TERM");
    send("CONT");
    assert!(notices.any(|line| line.contains("% of the way, to t = ")));
    let resume = notices.last().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert!(run(folder.path(), resume.trim().strip_prefix("holmberg ").unwrap()).1.contains("Going on"));
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("it's $here.csv"), read("unbroken.csv"));
}

#[test]
fn frequent_checkpoints_neither_stop_nor_change_a_run() {
    let (folder, words) = (tempdir().unwrap(), "run gas --bodies 400 --until 0.7 --checkpoint-minutes");
    run(folder.path(), &format!("{words} 0 --out plain.csv"));
    run(folder.path(), &format!("{words} 1e-9 --out saved.csv"));
    assert_eq!(
        holmberg::read(folder.path().join("plain.csv")).unwrap(),
        holmberg::read(folder.path().join("saved.csv")).unwrap()
    );
}

#[test]
fn a_merger_is_listed_once_across_a_snapshot() {
    let folder = tempdir().unwrap();
    let rows = |name: &str| csv::Reader::from_path(folder.path().join(name)).unwrap().into_records().count();
    run(folder.path(), "run accretion --bodies 400 --until 100d --mergers whole.csv");
    run(folder.path(), "run accretion --bodies 400 --until 18d --mergers first.csv --out half.hdf5");
    run(folder.path(), "run half.hdf5 --until 100d --mergers second.csv");
    assert!(rows("first.csv") > 0 && rows("first.csv") + rows("second.csv") == rows("whole.csv"));
}

/// Enough tracers for the snapshots to be written while the run goes on.
#[cfg(unix)]
#[test]
fn a_snapshot_that_fails_behind_the_run_is_written_on_resuming() {
    const BODIES: u64 = 100_000;
    let scene = format!("body = [{{}}]\nring = [{{ bodies = {BODIES}, inner_radius = 2, outer_radius = 3 }}]");
    let words = "run ring.toml --backend cpu --dt 0.05 --until 3 --every 1 --snapshots shots --resume --json";
    let [unbroken, broken] = [(); 2].map(|()| tempdir().unwrap());
    [&unbroken, &broken].iter().for_each(|folder| std::fs::write(folder.path().join("ring.toml"), &scene).unwrap());
    let summary: serde_json::Value = serde_json::from_str(&run(unbroken.path(), words).0).unwrap();
    assert!(["load", "start", "steps", "outputs"].iter().all(|stage| summary["stages"][stage].as_f64() > Some(0.0)));

    // A checkpoint has no potentials, and so fits under a limit that a snapshot passes. The limit counts blocks of 512 bytes.
    let limit = (unbroken.path().join("shots/snapshot-000000.hdf5").metadata().unwrap().len() - 4 * BODIES) / 512;
    let limited = format!("trap '' XFSZ; ulimit -f {limit}; exec \"$0\" {words}");
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-c", &limited, env!("CARGO_BIN_EXE_holmberg")]).current_dir(broken.path()).output().unwrap();
    let notices = texts(&output).1;
    assert!(!output.status.success() && notices.contains("to t = 0, step 0, and is saved"), "{notices}");
    run(broken.path(), words);
    assert!(outputs(broken.path()).0.len() == 4 && outputs(broken.path()) == outputs(unbroken.path()));
}
