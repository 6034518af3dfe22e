//! Depfiles in real Make and Ninja.

use std::fs::File;
use std::time::{Duration, SystemTime};

use libtest_mimic::Trial;

use crate::support::{POLYASM, Sandbox, is_installed};

const AWKWARD_NAMES: [&str; 6] = ["two words.inc", "cost$5.inc", "no#1.inc", "é.inc", "50%.inc", "a:b.inc"];
const BUILD: &str = "build -t z80 a.asm -o 'a #:.bin' --depfile a.d";

pub fn trials() -> Vec<Trial> {
    let makefile = format!("a\\ \\#\\:.bin: a.asm\n\t{POLYASM} {BUILD}\n-include a.d\n");
    let ninja_file = format!("rule asm\n  command = {POLYASM} {BUILD}\n  depfile = a.d\nbuild a$ #$:.bin: asm a.asm\n");
    let trial = |(tool, file, rules): (&'static str, &'static str, String)| {
        let run = move || {
            rebuilds_just_when_an_include_changes(tool, file, &rules);
            Ok(())
        };
        Trial::test(format!("depfile::{tool}"), run).with_ignored_flag(!cfg!(unix) || !is_installed(tool))
    };
    [("make", "Makefile", makefile), ("ninja", "build.ninja", ninja_file)].map(trial).into()
}

fn rebuilds_just_when_an_include_changes(tool: &str, file: &str, rules: &str) {
    let sandbox = Sandbox::new();
    let runs_polyasm = || {
        let output = sandbox.command(tool).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).contains(BUILD)
    };
    let date =
        |name: &str, time| File::options().write(true).open(sandbox.path(name)).unwrap().set_modified(time).unwrap();
    let hour = Duration::from_secs(3600);
    sandbox.write(file, rules).write("a.asm", AWKWARD_NAMES.map(|name| format!("include \"{name}\"\n")).concat());
    for name in AWKWARD_NAMES {
        sandbox.write(name, "nop");
    }
    assert!(runs_polyasm());
    for name in AWKWARD_NAMES {
        assert!(!runs_polyasm(), "{tool} builds again with nothing changed");
        date(name, SystemTime::now() + hour);
        assert!(runs_polyasm(), "{tool} misses a change of {name}");
        date(name, SystemTime::now() - hour);
        // Ninja has logged the time that lies ahead.
        runs_polyasm();
    }
}
