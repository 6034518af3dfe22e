//! Our Nova tapes, loaded and run in SimH.

use std::process::Stdio;

use libtest_mimic::Trial;

use crate::support::case::read_cases;
use crate::support::{self, Sandbox};

const SIMULATOR: &str = "dgnova";

/// A case of `nova/programs.cases`, the least CPU that runs it, and what it prints.
const PROGRAMS: &[(&str, &str, &str)] = &[
    ("program-hello", "none", "Hello, Nova!\nOK"),
    ("program-sieve", "none", "2 3 5 7 11 13 17 19 23 29 31 37 41 43 47 53 59 61 67 71 73 79 83 89 97 OK"),
    ("program-three-files", "none", "SUM 002525 OK"),
    ("program-three-files-linked", "none", "SUM 002525 OK"),
    ("program-stack-mul-div", "nova3", "1 2 6 24 120 720 5040 40320 OK"),
    ("program-bytes-and-trap", "nova4", "BYTE BY BYTE"),
    ("program-print-subroutine", "none", "HI"),
];

pub fn trials() -> impl Iterator<Item = Trial> {
    let programs = PROGRAMS.iter().map(|&(name, cpu, expected)| {
        Trial::test(format!("simh::{name}"), move || {
            assert_eq!(printed(&build_case(name), cpu), expected);
            Ok(())
        })
    });
    let example = Trial::test("simh::example-with-macros-and-literals", || {
        let sandbox = Sandbox::with_example("nova");
        sandbox.succeed("dgnasm -mh hello.asm");
        assert_eq!(printed(&sandbox, "none"), "Hello, Nova!\n5 4 3 2 1 liftoff");
        Ok(())
    });
    let is_missing = !support::is_installed(SIMULATOR);
    programs.chain([example]).map(move |trial| trial.with_ignored_flag(is_missing))
}

/// Leaves a tape in `a.out`, even if the case makes console text.
fn build_case(name: &str) -> Sandbox {
    let cases = read_cases(&support::in_checkout("tests/cases/nova/programs.cases"));
    let case = cases.iter().find(|case| case.name == name).expect("the case exists");
    let sandbox = case.run();
    for command in case.header_lines("$ ").filter(|command| command.contains("-mv")) {
        sandbox.succeed(&command.replace("-mv", "-mh"));
    }
    sandbox
}

/// What the tape `a.out` prints before it halts. A program that never does runs out of steps.
fn printed(sandbox: &Sandbox, cpu: &str) -> String {
    sandbox.write("run.sim", format!("set cpu {cpu}\nload a.out\nstep 10000000\nquit\n"));
    let output = sandbox.command(SIMULATOR).arg("run.sim").stdin(Stdio::null()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout).replace('\r', "");
    let (run, _) = text.split_once("HALT instruction").unwrap_or_else(|| panic!("the program did not halt:\n{text}"));
    // The simulator's greeting is buffered, so it may come before the program's output or after.
    let is_simulators = |line: &str| line.contains("simulator V") || line.starts_with("auto start");
    run.lines().filter(|line| !is_simulators(line)).collect::<Vec<_>>().join("\n").trim().to_owned()
}
