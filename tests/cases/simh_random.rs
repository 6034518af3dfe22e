//! Our Nova against SimH's, on seeded random programs that end by printing all that they can have changed.

use fastrand::Rng;
use libtest_mimic::Trial;

use crate::simh::{SIMULATOR, printed};
use crate::support::{self, Sandbox};

/// Our name for each CPU, SimH's, and how many of [`EXTENDED`] it has.
const CPUS: [(&str, &str, usize); 4] =
    [("nova", "none", 0), ("nova-mdv", "mdv", 2), ("nova3", "nova3", 8), ("nova4", "nova4", 14)];
const PROGRAMS: u64 = 25;
const STATEMENTS: usize = 400;

/// `?` stands for any accumulator. None of these may be skipped into, so a word that does nothing goes before each.
const EXTENDED: [&str; 14] = [
    "MUL",
    "DIV",
    "PSHA ?",
    "POPA ?",
    "MFSP ?",
    "MFFP ?",
    "JSR @framed",
    "TRAP ?, ?, 5",
    "MULS",
    // SimH leaves bits above the sixteenth in AC1, which would spoil what follows.
    "DIVS\nLDA 1, 0100",
    "LDA 2, bytes\nLDB 2, ?",
    "LDA 2, bytes\nINC 2, 2\nSTB 2, ?",
    "PSHN ?",
    "JSR @framed_n",
];
const INDEXED: [&str; 4] =
    ["LDA 2, middle\nLDA ?, -3, 2", "LDA 3, middle\nSTA ?, 5, 3", "LDA 2, middle\nISZ -1, 2", "JSR .+1"];

/// Pointers, of which one is stepped up, one down, and one leads to another. Then room for the registers.
const PAGE_ZERO: &str = "
.zero
.loc 020\n04000
.loc 030\n05000
.loc 046\n0\non_trap
chained: @pointer
pointer: 0105
middle: 0110
bytes: 0220
framed: with_frame
framed_n: with_sized_frame
stack: 06100
next: 0
digits: 0
zero: 060
blank: 040
last: 0126
first: 0100
.loc 0100
";

/// Prints the words from 0100 on in octal, with the registers after them.
const ENDING: &str = "
MOV 0, 0\nSTA 0, 0120\nSTA 1, 0121\nSTA 2, 0122\nSTA 3, 0123
SUBCL 0, 0\nSTA 0, 0124\nLDA 0, 020\nLDA 1, 030\nSUB 1, 0\nSTA 0, 0125
LDA 2, first
word: LDA 1, 0, 2\nLDA 0, six\nSTA 0, digits\nSUB 0, 0
digit: MOVZL 1, 1\nMOVL 0, 0\nLDA 3, zero\nADD 3, 0\nJSR put
SUB 0, 0\nMOVZL 1, 1\nMOVL 0, 0\nMOVZL 1, 1\nMOVL 0, 0\nDSZ digits\nJMP digit
LDA 0, blank\nJSR put\nINC 2, 2\nLDA 3, last\nSUB# 2, 3, SZR\nJMP word\nHALT
six: 6
put: DOAS 0, TTO\nSKPDN TTO\nJMP .-1\nJMP 0, 3
on_trap: ISZ 046\nISZ 0101\nJMP @046\nJMP @046
";

pub fn trials() -> impl Iterator<Item = Trial> {
    CPUS.into_iter().map(|(cpu, in_simh, extended)| {
        let compare = move || {
            for seed in 0..PROGRAMS {
                let sandbox = Sandbox::new();
                sandbox.write("in.asm", program(&mut Rng::with_seed(seed), extended));
                let ours = sandbox.succeed(&format!("polyasm run -t nova --cpu {cpu} --allow all in.asm -o a.out"));
                assert_eq!(ours.trim(), printed(&sandbox, in_simh), "seed {seed}");
            }
            Ok(())
        };
        Trial::test(format!("simh::random-programs-on-{cpu}"), compare)
            .with_ignored_flag(!support::is_installed(SIMULATOR))
    })
}

fn program(random: &mut Rng, extended: usize) -> String {
    let edges = [0, 1, 0x7fff, 0x8000, 0xffff];
    let data = Vec::from_iter(
        (0..22).map(|_| if random.bool() { edges[random.usize(..5)] } else { random.u16(..) }.to_string()),
    );
    let mut lines = vec![PAGE_ZERO.to_owned(), data.join("\n"), ".text".to_owned()];
    if extended > 2 {
        lines.push("LDA 0, stack\nMTSP 0\nMTFP 0".to_owned());
    }
    for _ in 0..STATEMENTS {
        let statement = match random.u8(..10) {
            0..5 => arithmetic(random).to_string(),
            5..8 => {
                let operation = ["LDA ?,", "STA ?,", "ISZ", "DSZ"][random.usize(..4)];
                let plain = random.u8(0o100..0o120).to_string();
                format!("{operation} {}", [&plain, &plain, "@020", "@030", "@chained"][random.usize(..5)])
            }
            8 if extended > 0 => format!("MOV 0, 0\n{}", EXTENDED[random.usize(..extended)]),
            _ => format!("MOV 0, 0\n{}", INDEXED[random.usize(..INDEXED.len())]),
        };
        lines.push(
            statement.chars().map(|character| if character == '?' { random.digit(4) } else { character }).collect(),
        );
    }
    lines.push(ENDING.to_owned());
    lines.push(format!("with_frame: {}", if extended > 2 { "SAV\nADDOL 1, 2\nSTA 2, -4, 3\nRET" } else { "0" }));
    lines.push(format!("with_sized_frame: {}", if extended > 8 { "SAVN\n3\nMFSP 1\nSTA 1, -3, 3\nRET" } else { "0" }));
    lines.join("\n")
}

/// Any but a trap.
fn arithmetic(random: &mut Rng) -> u16 {
    let word = random.u16(0x8000..);
    if word & 0o17 == 0o10 { word & !0o10 } else { word }
}
