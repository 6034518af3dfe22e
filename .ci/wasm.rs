//! Assembles one example of each machine. `.ci/run` builds this for WebAssembly, and calls its `main` under Node.
//!
//! The bytes must be those that the command line has written into the folder `EXPECTED`.

use std::process::ExitCode;

use polyasm::{Build, Target};

macro_rules! example {
    ($target:ident, $machine:literal, $file:literal) => {{
        let source = include_bytes!(concat!("../examples/", $machine, "/", $file));
        let expected = include_bytes!(concat!(env!("EXPECTED"), "/", $machine));
        Build::new(Target::$target).flags(["--timings", "--jobs=2"]).input($file, source).run().program()
            == Some(expected)
    }};
}

/// The status is the number of the first example that fails, counted from 1. There is no console to say more.
fn main() -> ExitCode {
    let results = [
        example!(Uxn, "uxn", "hello.tal"),
        example!(Dcpu16, "dcpu16", "hello.dasm"),
        example!(Nova, "nova", "hello.asm"),
        example!(Audr32, "audr32", "hello.asm"),
        example!(Z80, "z80", "hello.z80"),
    ];
    results.iter().position(|is_right| !is_right).map_or(ExitCode::SUCCESS, |index| ExitCode::from(index as u8 + 1))
}
