//! Tapes and snapshots of the ZX Spectrum, as the utilities of the emulator Fuse read them.

use libtest_mimic::Trial;

use crate::support::{Sandbox, is_installed};

const PROGRAM: &str = " org 40000\n db 7\ngo jr go\n end go\n";
const PAGED: &str = " device zxspectrum128\n org $c000,3\ngo jr go\n end go\n";

/// A name, a source, the format, a command that reads the file, and lines of its output.
const READINGS: [(&str, &str, &str, &str, &[&str]); 4] = [
    ("tape", PROGRAM, "tap", "tzxlist", &["Program: \"loader    \" LINE 10", "Bytes: \"in        \" CODE  40000, 3"]),
    ("loader", PROGRAM, "tap", "listbasic", &["10 CLEAR 39999", "30 LOAD \"\"CODE", "40 RANDOMIZE USR 40001"]),
    ("snapshot-48", PROGRAM, "sna", "snapdump", &["Spectrum 48K", "PC:  0x9C41", "SP:  0x5D58"]),
    ("snapshot-128", PAGED, "sna", "snapdump", &["PC:  0xC000", "SP:  0x5D58", "0x13"]),
];

pub fn trials() -> Vec<Trial> {
    let trial =
        |(name, source, format, tool, lines): (&str, &'static str, &'static str, &'static str, &'static [&str])| {
            let run = move || {
                let sandbox = Sandbox::new();
                sandbox
                    .write("in.asm", source)
                    .succeed(&format!("polyasm build -t z80 --dialect classic -f {format} in.asm"));
                let output = sandbox.command(tool).arg(format!("in.{format}")).output().unwrap();
                let said = String::from_utf8_lossy(&output.stdout);
                assert!(output.status.success() && !said.contains("FAIL"), "{output:?}");
                lines.iter().for_each(|line| assert!(said.contains(line), "{line:?} is not in:\n{said}"));
                Ok(())
            };
            Trial::test(format!("fuse::{name}"), run).with_ignored_flag(!is_installed(tool))
        };
    READINGS.map(trial).into()
}
