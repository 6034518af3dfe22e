//! The order of the folders under `src/`, as the table in `docs/architecture.md` gives it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::in_checkout;

/// From the top down.
fn folders() -> Vec<String> {
    let page = fs::read_to_string(in_checkout("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| under `src/`")).take_while(|line| !line.is_empty());
    table.filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/`")?.0.to_owned())).collect()
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            files.push(path);
        }
    }
    files
}

/// The word after each `prefix` in a file.
fn words_after(prefix: &str, file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let word = |rest: &str| rest.chars().take_while(|&next| next.is_alphanumeric() || next == '_').collect();
    text.split(prefix).skip(1).map(word).collect()
}

fn subfolders(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(in_checkout(folder)).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    let mut names = Vec::from_iter(entries.map(|entry| entry.file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_folder_uses_only_those_above_it() {
    let folders = folders();
    let mut listed = folders.clone();
    listed.sort();
    assert_eq!(listed, subfolders("src"));
    for (index, folder) in folders.iter().enumerate() {
        for file in rust_files(&in_checkout("src").join(folder)) {
            let below = words_after("crate::", &file).into_iter().find(|used| folders[index + 1..].contains(used));
            assert_eq!(below, None, "{} uses a folder below its own", file.display());
        }
    }
}

#[test]
fn only_the_front_doors_ask_for_a_machine_by_name() {
    let machines = subfolders("src/machines");
    for file in rust_files(&in_checkout("src")) {
        let is_in = |folder: String| file.starts_with(in_checkout(&folder));
        for machine in words_after("machines::", &file).iter().filter(|used| machines.contains(used)) {
            let may_use = is_in(format!("src/machines/{machine}")) || is_in("src/cli/dropin".into());
            assert!(may_use, "{} uses the machine {machine}", file.display());
        }
    }
}
