//! Makes each case of each `.cases` file in this folder a named test.

#[path = "../support/mod.rs"]
mod support;

mod simh;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};
use support::case::read_cases;

fn main() {
    let root = support::in_checkout("tests/cases");
    let mut trials = Vec::new();
    for path in case_files(&root) {
        let file = path.strip_prefix(&root).unwrap().with_extension("");
        let file = file.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("::");
        for case in read_cases(&path) {
            let lacks_a_program = !case.header_lines("# needs: ").all(support::is_installed);
            let trial = Trial::test(format!("{file}::{}", case.name), move || {
                case.run();
                Ok(())
            });
            trials.push(trial.with_ignored_flag(lacks_a_program));
        }
    }
    trials.extend(simh::trials());
    trials.extend(tools::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn case_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(case_files(&path));
        } else if path.extension().is_some_and(|ending| ending == "cases") {
            files.push(path);
        }
    }
    files.sort();
    files
}
