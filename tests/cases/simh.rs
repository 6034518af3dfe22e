//! Our Nova tapes, loaded and run in SimH.

use std::process::Stdio;

use libtest_mimic::Trial;

use crate::support::case::read_cases;
use crate::support::{self, Sandbox};

pub const SIMULATOR: &str = "dgnova";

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

/// A source that [`PRINTING`] follows.
struct Source {
    name: &'static str,
    options: &'static str,
    cpu: &'static str,
    text: &'static str,
    prints: &'static str,
}

/// `JSR put` prints the character in accumulator 0.
const PRINTING: &str = "put: DOAS 0,TTO\nSKPDN TTO\nJMP .-1\nJMP 0,3\n";

const SOURCES: &[Source] = &[
    Source {
        name: "pshn-and-savn",
        options: "-t 1",
        cpu: "nova4",
        text: "LDA 0,=0400\nMTSP 0\n\
               LDA 1,='P'\nPSHN 1\nPOPA 0\nJSR put\n\
               LDA 0,='S'\nJSR spoil\nJSR put\nHALT\n\
               spoil: SAVN\n0\nSUB 0,0\nRET\n",
        prints: "PS",
    },
    // The handler prints `T`, and returns past the trap's word. The first test skips, and the second does not.
    Source {
        name: "skip-before-a-missing-instruction",
        options: "-v",
        cpu: "none",
        text: ".zero\n.loc 047\nhandler\n.text\n\
               SUB 1,1,SZR\nDIV\nLDA 0,='1'\nJSR put\n\
               SUB 1,1,SNR\nDIV\nLDA 0,='2'\nJSR put\nHALT\n\
               handler: MOV 3,2\nLDA 0,='T'\nJSR put\nJMP 1,2\n",
        prints: "1T2",
    },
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
    let dg = Trial::test("simh::example-in-dg", || {
        let sandbox = Sandbox::with_example("nova");
        sandbox.succeed("polyasm build powers.sr print.sr -o a.out");
        assert_eq!(printed(&sandbox, "none"), "POWERS OF TEN\n000001\n000012\n000144\n001750\n023420");
        Ok(())
    });
    let sources = SOURCES.iter().map(|source| {
        Trial::test(format!("simh::{}", source.name), move || {
            let sandbox = Sandbox::new();
            sandbox.write("in.asm", format!("{}{PRINTING}", source.text));
            sandbox.succeed(&format!("dgnasm -mh {} in.asm", source.options));
            assert_eq!(printed(&sandbox, source.cpu), source.prints);
            Ok(())
        })
    });
    let entry = Trial::test("simh::entry-on-the-first-word-of-a-later-object", || {
        let sandbox = Sandbox::new();
        sandbox
            .write("first.asm", "HALT\n")
            .write("main.asm", format!(".ent go\ngo: LDA 0,='Y'\nJSR put\nHALT\n{PRINTING}"));
        sandbox.succeed("dgnasm -o main.o main.asm");
        sandbox.succeed("dgnasm -mh first.asm main.o");
        assert_eq!(printed(&sandbox, "none"), "Y");
        Ok(())
    });
    let trailers = Trial::test("simh::anything-may-follow-the-start-block", || {
        let sandbox = build_case("program-hello");
        let tape = sandbox.read("a.out");
        for trailer in [&[0; 9][..], b"\0\0junk\x1a"] {
            sandbox.write("a.out", [&tape, trailer].concat());
            assert_eq!(printed(&sandbox, "none"), "Hello, Nova!\nOK");
            let source = sandbox.succeed("polyasm dis -t nova a.out");
            sandbox.write("again.asm", source).succeed("dgnasm -mh again.asm");
            assert_eq!(sandbox.read("a.out"), tape);
        }
        Ok(())
    });
    let is_missing = !support::is_installed(SIMULATOR);
    programs.chain(sources).chain([example, dg, entry, trailers]).map(move |trial| trial.with_ignored_flag(is_missing))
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
pub fn printed(sandbox: &Sandbox, cpu: &str) -> String {
    sandbox.write("run.sim", format!("set cpu {cpu}\nload a.out\nstep 10000000\nquit\n"));
    let output = sandbox.command(SIMULATOR).arg("run.sim").stdin(Stdio::null()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout).replace('\r', "");
    let (run, _) = text.split_once("HALT instruction").unwrap_or_else(|| panic!("the program did not halt:\n{text}"));
    // The simulator's greeting is buffered, so it may come before the program's output or after.
    let is_simulators = |line: &str| line.contains("simulator V") || line.starts_with("auto start");
    run.lines().filter(|line| !is_simulators(line)).collect::<Vec<_>>().join("\n").trim().to_owned()
}
