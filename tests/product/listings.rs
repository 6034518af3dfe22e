//! `--listing`, `--map` and `--line-map`.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::Sandbox;

/// Enough of a language to make random programs. Every address of such a program comes from one of its lines.
struct Language {
    flags: &'static str,
    unit_bytes: usize,
    /// That of its listings.
    radix: u32,
    /// The program's first address, and how many units come before it in the output.
    base: u64,
    lead: usize,
    /// Defines `start` and the macro `twice`, and emits nothing.
    head: &'static str,
    /// Defines `finish`, and ends in data.
    tail: &'static str,
    include: &'static str,
    code: &'static [&'static str],
    data: &'static [&'static str],
}

const UXN: Language = Language {
    flags: "-t uxn",
    unit_bytes: 1,
    radix: 16,
    base: 0x100,
    lead: 0,
    head: "%once { INC } %twice { once once }\n@start",
    tail: "@finish ff",
    include: "~part.inc",
    code: &["#12 #3456 ADD", ";finish JMP2", "twice DUP twice", "start", "?{ POP }"],
    data: &["01 0203", "\"text 00", "=finish", "\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"],
};

const DCPU16: Language = Language {
    flags: "-t dcpu16 --loader none --short-literals --origin 3",
    unit_bytes: 2,
    radix: 16,
    base: 3,
    lead: 0,
    head: ".macro once\nadd a, 1\n.endmacro\n.macro twice\nonce\nonce\n.endmacro\n:start",
    tail: ":finish .word 1",
    include: ".include \"part.inc\"",
    code: &["set a, finish", "set [start], [finish + b]", "twice", "ife a, start", "jsr start"],
    data: &[".word 1, finish", ".asciiz \"some text\"", ".fill 30, 7"],
};

const AUDR32: Language = Language {
    flags: "-t audr32",
    unit_bytes: 1,
    radix: 16,
    base: 0x4033_0000,
    lead: 0,
    head: ".macro once\nadd ax, 1\n.endmacro\n.macro twice\nonce\nonce\n.endmacro\nstart:",
    tail: "finish: .byte 1",
    include: ".include \"part.inc\"",
    code: &["mov ax, finish", "call start", "twice", "ret"],
    data: &[".byte 1, 2", ".asciiz \"some text\"", ".space 50"],
};

const NOVA: Language = Language {
    flags: "-t nova --allow runs-into-pool --allow skips-one",
    unit_bytes: 2,
    radix: 8,
    base: 0x100,
    lead: 0x100,
    head: ".macro once\nINC 0, 0\n.endmacro\n.macro twice\nonce\nonce\n.endmacro\nstart:",
    tail: "finish: 1",
    include: ".include \"part.inc\"",
    code: &["LDA 0, =finish", "JSR @=start", "twice", "MOVZL# 1, 2, SZC"],
    data: &[".word 1, finish", "\"text\"", ".fill 13, 7", ".pool"],
};

const Z80: Language = Language {
    flags: "-t z80 --origin 0x8000",
    unit_bytes: 1,
    radix: 16,
    base: 0x8000,
    lead: 0,
    head: "once macro\ninc a\nendm\ntwice macro\nonce\nonce\nendm\nstart:",
    tail: "finish: db 1",
    include: "include \"part.inc\"",
    code: &["ld hl, finish", "call nz, start", "twice", "ld (ix+3), 7 \\ ldir", "ld bc, de"],
    data: &["dw 1, finish", "defm \"some text\"", "defs 50, 7", "align 8"],
};

const LANGUAGES: [Language; 5] = [UXN, DCPU16, AUDR32, NOVA, Z80];

impl Language {
    fn lines(&self, picks: &[Index]) -> String {
        let choices = [self.code, self.data].concat();
        picks.iter().map(|pick| format!("{}\n", pick.get(&choices))).collect()
    }

    fn build(&self, [before, part, after]: &[Vec<Index>; 3]) -> Sandbox {
        let sandbox = Sandbox::new();
        let Self { head, include, tail, flags, .. } = self;
        sandbox.write("main.s", format!("{head}\n{}{include}\n{}{tail}\n", self.lines(before), self.lines(after)));
        sandbox.write("part.inc", self.lines(part));
        sandbox.succeed(&format!("polyasm build {flags} main.s -f raw -o out --listing list --line-map lines"));
        sandbox
    }

    fn output(&self, sandbox: &Sandbox) -> BTreeMap<u64, u64> {
        let number = |unit: &[u8]| unit.iter().fold(0, |high, &low| high << 8 | u64::from(low));
        let output = sandbox.read("out");
        (self.base..).zip(output.chunks(self.unit_bytes).skip(self.lead).map(number)).collect()
    }
}

/// What a listing says is at each address.
fn listed_units(listing: &str, radix: u32) -> BTreeMap<u64, u64> {
    let mut units = BTreeMap::new();
    let mut above = (0, Vec::new());
    let mut is_repeating = false;
    for row in listing.lines() {
        is_repeating |= row == "*";
        let mut columns = row.split("  ");
        let Ok(address) = u64::from_str_radix(columns.next().unwrap(), radix) else { continue };
        let own = columns.next().unwrap().split_whitespace();
        let own: Vec<_> = own.map(|unit| u64::from_str_radix(unit, radix).unwrap()).collect();
        let skipped = if std::mem::take(&mut is_repeating) { above.0..address } else { 0..0 };
        for (address, unit) in skipped.zip(above.1.iter().cycle()).chain((address..).zip(&own)) {
            assert_eq!(units.insert(address, *unit), None, "{address:x} is listed twice");
        }
        above = (address + own.len() as u64, own);
    }
    units
}

fn line_map(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&sandbox.read("lines")).unwrap()
}

fn picks() -> impl Strategy<Value = [Vec<Index>; 3]> {
    prop::array::uniform3(prop::collection::vec(any::<Index>(), 0..12))
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_listing_holds_the_output_and_all_of_the_source(picks in picks()) {
        for language in LANGUAGES {
            let sandbox = language.build(&picks);
            let listing = sandbox.read_text("list");
            prop_assert_eq!(listed_units(&listing, language.radix), language.output(&sandbox), "{}", listing);
            let mut rows = listing.lines();
            for (number, line) in (1..).zip(sandbox.read_text("main.s").lines()) {
                let is_line = |row: &str| row.strip_suffix(line).is_some_and(|before| before.trim_end().ends_with(&format!(" {number}")));
                prop_assert!(rows.any(is_line), "line {} is missing from\n{}", number, listing);
            }
        }
    }

    #[test]
    fn the_line_map_gives_each_address_to_one_line(picks in picks()) {
        for language in LANGUAGES {
            let sandbox = language.build(&picks);
let map = line_map(&sandbox);
let mut address = language.base;
            prop_assert_eq!((&map["version"], &map["unit_bits"]), (&json!(1), &json!(8 * language.unit_bytes)));
            for entry in map["lines"].as_array().unwrap() {
                prop_assert_eq!(&entry["address"], &json!(address), "{}", language.flags);
                address += entry["size"].as_u64().unwrap();
                let source = sandbox.read_text(entry["file"].as_str().unwrap());
                let line = source.lines().nth(entry["line"].as_u64().unwrap() as usize - 1).unwrap();
                let fitting = if entry["kind"] == "code" { language.code } else { &[language.data, &[language.tail]].concat() };
                // A literal in a Nova's pool belongs to the line that asked for it.
                prop_assert!(fitting.contains(&line) || line.contains('='), "{} for `{}`", entry, line);
            }
            prop_assert_eq!(address - language.base, language.output(&sandbox).len() as u64);
        }
    }
}

#[test]
fn a_listing_shows_cycles_labels_includes_and_macros() {
    let sandbox = Sandbox::new();
    sandbox.write("a.dasm", ".macro back\n set pc, pop\n.endmacro\n:main\n ife a, b\n back\n.include \"b.inc\"\n; end");
    sandbox.write("b.inc", "; table\r\n.fill 20, 7\r\n");
    let expected = "\
==> a.dasm <==
                                    1   .macro back
                                    2    set pc, pop
                                    3   .endmacro
0000                                4   :main
0000  0412                  2/3     5    ife a, b
                                    6    back
0001  6381                    1     +    set pc, pop
                                    7   .include \"b.inc\"

==> b.inc <==
                                    1   ; table
0002  0007 0007 0007 0007           2   .fill 20, 7
*
0012  0007 0007 0007 0007

==> a.dasm <==
                                    8   ; end
";
    assert_eq!(sandbox.succeed("polyasm build a.dasm --loader none --listing -"), expected);
}

#[test]
fn a_map_gives_sizes_and_the_memory_left() {
    let sandbox = Sandbox::new();
    sandbox.write("a.s", ".equ LOW -2\nmain: ret\nret\nlast: ret\n.data\ntable: .byte 1, 2, 3\n");
    let expected = "\
Memory: 9 bytes used, 4294967287 left of 4294967296

Sections
   first      last      size  name
    0100      0105         6  text
    0106      0108         3  data

Labels
 address      size  section  name
    0100         4  text     main
    0104         2  text     last
    0106         3  data     table

Constants
     hex   decimal  name
   -0002        -2  LOW

Modules
    size  name
       9  a.s

Routines
    size   address  name
       4      0100  main
       3      0106  table
       2      0104  last
";
    assert_eq!(sandbox.succeed("polyasm build -t audr32 a.s --origin 0x100 --map -"), expected);
}

#[test]
fn a_failed_build_writes_no_listing_and_none_replaces_a_source() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.tal", ";gone").write("good.tal", "01");
    sandbox.fail("polyasm build bad.tal --listing list", 1);
    assert!(!sandbox.path("list").exists());
    assert!(sandbox.fail("polyasm build good.tal --map good.tal", 1).contains("would replace an input"));
}

#[test]
fn the_line_map_follows_line_markers_and_leaves_out_objects() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "section code\nc_line 70, \"a.c\"\nnop\nnop").write("b.z80", "section code\nret");
    sandbox.succeed("polyasm build b.z80 -f obj --line-map lines");
    assert_eq!(line_map(&sandbox)["lines"], json!([]));
    sandbox.succeed("polyasm build -t z80 b.o a.z80 --line-map lines");
    let entry = json!({ "address": 1, "size": 2, "kind": "code", "section": "code", "file": "a.c", "line": 70 });
    assert_eq!(line_map(&sandbox)["lines"], json!([entry]));
}
