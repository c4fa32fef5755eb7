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
    assert!(texts(&command(folder.path(), &words).output().unwrap()).1.contains("another run is writing it"));
    send("TERM");
    send("CONT");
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
