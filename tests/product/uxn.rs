//! Uxn: the example on an emulator that we did not write, the front door's manners, and runaway input.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use raven_uxn::backend::Interpreter;
use raven_uxn::{Device, Ports, Uxn, UxnCore, UxnMem};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::support::Sandbox;

#[derive(FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
struct ConsolePorts([u8; 16]);

impl Ports for ConsolePorts {
    const BASE: u8 = 0x10;
}

/// What has been printed.
struct Console(Vec<u8>);

impl Device for Console {
    fn dei(&mut self, _: &mut UxnCore, _: u8) {}

    fn deo(&mut self, vm: &mut UxnCore, port: u8) -> bool {
        const WRITE: u8 = 8;
        if port == ConsolePorts::BASE + WRITE {
            self.0.push(vm.dev::<ConsolePorts>().0[usize::from(WRITE)]);
        }
        true
    }
}

fn printed_by(rom: &[u8]) -> String {
    let mut memory = UxnMem::new();
    let mut console = Console(Vec::new());
    let mut vm = Uxn::<Interpreter>::new(&mut memory);
    assert!(vm.reset(rom).is_empty(), "the ROM fits in memory");
    vm.run(&mut console, 0x100);
    assert!(vm.stack().is_empty() && vm.ret().is_empty(), "the stacks are left empty");
    String::from_utf8(console.0).unwrap()
}

#[test]
fn the_example_prints_its_greeting_and_its_squares() {
    let sandbox = Sandbox::with_example("uxn");
    sandbox.succeed("polyasm build hello.tal --deny all");
    let squares: String = (1..16).map(|n| format!(" {}", n * n)).collect();
    assert_eq!(printed_by(&sandbox.read("hello.rom")), format!("Hello, Uxn!\nSquares:{squares}\n"));
}

#[test]
fn a_bad_command_line_has_status_2() {
    let sandbox = Sandbox::new();
    sandbox.write("in.tal", "|0100 01");
    for switches in ["-z", "--all", "-i ''", "-i 'a b'", "-i '(a'", "-i %m", r"-i '\\a'"] {
        assert!(sandbox.fail(&format!("uxnasm {switches} in.tal out.rom"), 2).contains("Usage"));
    }
    for line in ["uxnasm", "uxnasm -i", "uxnasm in.tal out.rom a b", "polyasm build in.tal --origin 0x100"] {
        sandbox.fail(line, 2);
    }
    sandbox.fail("uxnasm -i '#1' in.tal out.rom", 1);
}

#[cfg(unix)]
#[test]
fn pipes_are_written_in_place_and_in_order() {
    let sandbox = Sandbox::new();
    sandbox.write("in.tal", "|0100 @Main \"rom 0a");
    assert!(sandbox.command("mkfifo").args(["rom", "names"]).status().unwrap().success());
    std::os::unix::fs::symlink(crate::support::POLYASM, sandbox.path("uxnasm")).unwrap();
    let mut assembler = sandbox.command(sandbox.path("uxnasm")).args(["in.tal", "rom", "names"]).spawn().unwrap();
    assert_eq!([sandbox.read_text("rom"), sandbox.read_text("names")], ["rom\n", "|0100 @Main\n"]);
    assert!(assembler.wait().unwrap().success());
    assert!(!sandbox.path("rom").is_file());
}

/// The lines of `--message-format short`.
fn messages_of(source: &str, flags: &str) -> Vec<String> {
    let output =
        Sandbox::new().write("in.tal", source).run(&format!("polyasm check in.tal --message-format short {flags}"));
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    String::from_utf8_lossy(&output.stderr).lines().map(str::to_owned).collect()
}

#[test]
fn one_fault_has_one_message() {
    for source in
        ["|00 #01 #02 ADD ;Here @Here", "@face ;face", r"\:Later \@X @Later", "( open ;x", "?{INC }", "%m 01 } m"]
    {
        assert_eq!(messages_of(source, "").len(), 1, "{source}");
    }
}

#[test]
fn every_kind_of_use_keeps_a_label_from_the_warning() {
    let source = r"01 @p @q @r @s &x @t @u |q [@ ]\ ;p \:r ;s/x \+t $u \*v ;v^";
    assert_eq!(messages_of(source, "-D flag"), [""; 0]);
}

#[test]
fn deep_nesting_does_not_use_the_stack() {
    const DEPTH: usize = 50_000;
    let macros: String = (0..DEPTH).map(|n| format!("%m{} {{ m{n} }}\n", n + 1)).collect();
    let messages = messages_of(&format!("%m0 {{ ;gone }}\n{macros}m{DEPTH}"), "");
    assert!(messages.len() == 1 && messages[0].contains(&format!("called at in.tal:{}", DEPTH + 2)), "{messages:?}");
}

#[test]
fn runaway_input_meets_a_limit() {
    let long = "x".repeat(1 << 20);
    let sources = [
        (format!("%m {{ @\\{long} }} {}", "m ".repeat(600)), "bytes of tokens from macros"),
        (format!("%m {{ {} }} {}", "# ".repeat(400), "m ".repeat(400)), "faulty tokens"),
        (r"\Bu \*a \Bu \_1x \Bu \*b".to_owned(), "bytes in a program"),
        (r"\ffff \_Dk".to_owned(), "messages from `D`"),
    ];
    for (source, limit) in sources {
        let messages = messages_of(&source, "");
        assert!(messages.iter().any(|line| line.contains("over the limit") && line.contains(limit)), "{limit}");
    }
}

const TOKENS: &str = r"01 00 abcd #12 ADD2 |00 |0100 |0104 |fffe |ffffffff $8 $a @a @b/c &d a ;a ,&d _b/c ?{ { } [@ [? ]@ ]! ]\
    ][ [^ ]^ %m %; m ( ) \1 \ffff \:a \@e \_w \_P \_G \_# \_! \_x \`W \`# \=0123.#X* \=33333333; \-#.#.#.#. \*f \+a \+m \B4
    \A200 \C1 \Eg \F3 \D1 ^sub.tal ~sub.tal \~sub.tal \^sub.tal";

fn random_source() -> impl Strategy<Value = String> {
    let tokens: Vec<_> = TOKENS.split_whitespace().collect();
    prop::collection::vec(prop::sample::select(tokens), 0..24).prop_map(|tokens| tokens.join(" "))
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_tokens_give_a_rom_or_an_error(main in random_source(), sub in random_source()) {
        let sandbox = Sandbox::new();
        sandbox.write("in.tal", main).write("sub.tal", sub);
        for dialect in ["modern", "classic"] {
            let output = sandbox.run(&format!("polyasm build in.tal --dialect {dialect} -o {dialect}.rom"));
            let has_rom = sandbox.path(format!("{dialect}.rom")).exists();
            prop_assert_eq!(output.status.code(), Some(i32::from(!has_rom)), "{:?}", output);
        }
    }
}
