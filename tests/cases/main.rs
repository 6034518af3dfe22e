//! Makes each case of each `.cases` file in this folder a named test.

#[path = "../support/mod.rs"]
mod support;

mod fuse;
mod simh;
mod simh_random;
mod snapshots;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};
use snapshots::{Snapshots, is_refreshing};
use support::case::{Case, read_cases};

/// The Z80's assembler remembers the bytes of lines only in long files, unless this is set. Its cases run both ways.
const KNOWN_LINES: &str = "POLYASM_TEST_KNOWN_LINES";

fn main() {
    let root = support::in_checkout("tests/cases");
    let mut trials = Vec::new();
    let mut recordings = Vec::new();
    for path in case_files(&root) {
        let file = path.strip_prefix(&root).unwrap().with_extension("");
        let file = file.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("::");
        let cases = read_cases(&path);
        let names = Vec::from_iter(cases.iter().map(|case| case.name.clone()));
        let snapshots = Arc::new(Snapshots::beside(&path));
        let orphans = snapshots.orphans(&names);
        if !orphans.is_empty() && !is_refreshing() {
            trials.push(Trial::test(format!("{file}::snapshots"), move || Err(format!("no case: {orphans:?}").into())));
        }
        if file.split("::").any(|part| part == "z80") && !is_refreshing() {
            let file = format!("{file}::known_lines");
            trials.extend(cases.iter().map(|case| trial(&file, case.with_variable(KNOWN_LINES), snapshots.clone())));
        }
        trials.extend(cases.into_iter().map(|case| trial(&file, case, snapshots.clone())));
        recordings.push((snapshots, names));
    }
    trials.extend(fuse::trials());
    trials.extend(simh::trials());
    trials.extend(simh_random::trials());
    trials.extend(tools::trials());
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    if is_refreshing() {
        for (snapshots, names) in recordings {
            snapshots.save(&names);
        }
    }
    conclusion.exit();
}

fn trial(file: &str, case: Case, snapshots: Arc<Snapshots>) -> Trial {
    let name = format!("{file}::{}", case.name);
    let is_met = |need: &str| if need == "unix" { cfg!(unix) } else { support::is_installed(need) };
    let lacks_a_program = !case.header_lines("# needs: ").all(is_met);
    let run = move || Ok(snapshots.check(&case.name, &case.run_with_transcript().1)?);
    Trial::test(name, run).with_ignored_flag(lacks_a_program)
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
