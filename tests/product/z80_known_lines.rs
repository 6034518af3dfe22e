//! The Z80's assembler skips the work for lines like those that it has met. With a listing it skips none, so the two
//! must agree on every source.

use fastrand::Rng;

use crate::support::Sandbox;

/// Each `?` becomes a term.
#[rustfmt::skip]
const INSTRUCTIONS: &[&str] = &[
    "ld a,?", "ld b,?", "LD A,?", "ld hl,?", "ld a,(?)", "ld (?),hl", "ld (?+2),a", "ld hl,?-1", "ld hl,-?", "ld  de , ?",
    "ld (ix+?),b", "ld (ix-?),?", "ld a,(iy+?)", "rlc (ix+?)", "bit ?,a", "set 1,(ix+?)", "jp ?", "jp nz,?", "call ?",
    "cp ?", "cp (?)", "and ?", "out (?),a", "ld a,7%?", "ld a,?/?", "ld a,($ff00+?)", "ld de,(ix+?)", "jr $+?", "inc de",
    "ld a,(hl)", "ld c,e", "jmp ?", "ld a,?+';'", "ld a,? // b", "ld a,? : nop", "ld a,?\\nop", "ldi", "defb ?",
];
#[rustfmt::skip]
const GOOD_TERMS: &[&str] = &[
    "0", "1", "7", "10", "$5", "05h", "0x3", "small", "SMALL_TOO", "tiny", "in_header", "member_one", "later_value",
];
#[rustfmt::skip]
const ODD_TERMS: &[&str] = &[
    "300", "$ff00", "70000", "4294967297", "1.5", "12x", "asmpc", "macro", "bcde", "hl", "z", "start", "outside", "missing",
    "start@local", "@local", "aliased", "",
];
const ODD_LINES: &[&str] = &[
    "#define aliased 3",
    "#undef aliased",
    "#define de bc",
    "#undef de",
    "small defl 2",
    "section other",
    "phase 100",
    "dephase",
    "start:",
    "endif:",
    "@local:",
];

struct Writer {
    random: Rng,
    is_odd: bool,
    labels: usize,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.random.choice(choices).unwrap()
    }

    fn is_odd_turn(&mut self) -> bool {
        self.is_odd && self.random.u8(..25) == 0
    }

    fn term(&mut self) -> &'static str {
        if self.is_odd_turn() { self.pick(ODD_TERMS) } else { self.pick(GOOD_TERMS) }
    }

    fn instruction(&mut self, forms: &[&'static str], term: impl Fn(&mut Self) -> &'static str) -> String {
        let mut line = format!("\t{}", self.pick(forms));
        while line.contains('?') {
            line = line.replacen('?', term(self), 1);
        }
        line + self.pick(&["\n", "\n", "\r\n", " ; a comment, (of 12 words)\n"])
    }

    fn source(&mut self, forms: &[&'static str]) -> String {
        let mut text = "extern outside\ninclude \"header.inc\"\nsmall equ 1\nSMALL_TOO = 2\ntiny equ 3\n".to_owned();
        text += &format!("twice macro given\nlocal again,{}\nagain:\n", if self.is_odd_turn() { "b" } else { "spare" });
        for _ in 0..4 {
            text += &self.instruction(forms, |writer| writer.pick(&["given", "given", "1", "small"]));
        }
        text += "jp again\nendm\nstart:\n";
        for _ in 0..150 {
            self.labels += 1;
            text += &match self.random.u8(..12) {
                _ if self.is_odd_turn() => format!("{}\n", self.pick(ODD_LINES)),
                0 => format!("label_{0}:\n\tjp label_{0}\n\tcall outside\n", self.labels),
                1 | 2 => format!("\ttwice {}{}\n", self.term(), self.pick(&["", "", "+1"])),
                3 => format!("rept 3\n{}endr\n", self.instruction(forms, Self::term)),
                _ => self.instruction(forms, Self::term),
            };
        }
        text + "later_value equ 5\n"
    }

    fn header(&mut self) -> String {
        let mut text =
            "defc in_header = 4\nunused = 5\ndefvars -1\n{\nmember_one ds.b 0\nmember_two ds.w 1\n}\n".to_owned();
        if self.is_odd {
            text += self.pick(&[
                "",
                "unused equ 6\n",
                "defc hl = 1\n",
                "defvars 65530\n{\nlast ds.q 9\nunused ds.b 1\n}\n",
            ]);
        }
        text
    }
}

#[test]
fn a_listing_changes_no_object_and_no_message() {
    let mut objects = 0;
    for seed in 0..200 {
        let mut writer = Writer { random: Rng::with_seed(seed), is_odd: seed % 2 == 1, labels: 0 };
        let forms = Vec::from_iter((0..6).map(|_| writer.pick(INSTRUCTIONS)));
        let flag = writer.pick(&["", "", "", "-mgbz80", "-m8080", "-mez80", "-mr3k", "-IXIY", "-opt-speed", "-ucase"]);
        let sandbox = Sandbox::new();
        sandbox.write("header.inc", writer.header());
        sandbox.write("one.asm", writer.source(&forms)).write("two.asm", writer.source(&forms));
        let [quick, listed] = ["", "-l"].map(|listing| {
            let line = format!("POLYASM_TEST_KNOWN_LINES=1 z80asm {flag} {listing} -Oout{listing} one.asm two.asm");
            let messages = String::from_utf8(sandbox.run(&line).stderr).unwrap();
            (messages, ["one", "two"].map(|name| std::fs::read(sandbox.path(format!("out{listing}/{name}.o"))).ok()))
        });
        assert_eq!(quick.0, listed.0, "seed {seed}");
        assert!(quick.1 == listed.1, "the objects of seed {seed} differ");
        objects += quick.1.iter().flatten().count();
    }
    assert!(objects > 50, "only {objects} sources were sound");
}
