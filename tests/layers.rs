//! A module imports only from its own layer or a lower one, and never in a cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const LAYERS: [&[&str]; 7] = [
    &["platform", "model", "ranks"],
    &["io", "gpu"],
    &["physics", "render"],
    &["scene", "simulation"],
    &["sandbox", "games", "benchmark", "verify", "film", "audio"],
    &["app"],
    &["cli"],
];

fn layer(module: &str) -> usize {
    LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or_else(|| panic!("{module} has no layer"))
}

fn code(folder: &Path) -> String {
    let read = |path: &Path| if path.is_dir() { code(path) } else { std::fs::read_to_string(path).unwrap() };
    let text: String = folder.read_dir().unwrap().map(|entry| read(&entry.unwrap().path())).collect();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).map(|line| format!("{line}\n")).collect()
}

#[test]
fn imports_go_down_and_never_round() {
    let folders = Path::new("src").read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let mut imports = BTreeMap::new();
    for folder in folders.filter(|folder| !folder.ends_with("tests")) {
        let (module, code) = (folder.file_name().unwrap().to_str().unwrap().to_owned(), code(&folder));
        let name = |rest: &str| rest.chars().take_while(|letter| letter.is_alphanumeric()).collect::<String>();
        let used: BTreeSet<String> =
            code.split("crate::").skip(1).map(name).filter(|used| *used != module && used != "tests").collect();
        for used in &used {
            assert!(layer(used) <= layer(&module), "{module} imports {used}");
        }
        assert!(["platform", "app"].contains(&&*module) || !code.contains("wasm"), "{module} knows of the browser");
        assert!(module == "app" || !(code.contains("egui::") || code.contains("winit::")), "{module} uses the window");
        imports.insert(module, used);
    }
    assert_eq!(imports.len(), LAYERS.concat().len());
    while let Some(leaf) = imports
        .iter()
        .find(|(_, used)| used.iter().all(|used| !imports.contains_key(used)))
        .map(|(name, _)| name.clone())
    {
        imports.remove(&leaf);
    }
    assert!(imports.is_empty(), "a cycle is among {imports:?}");
}
