//! The Nova: stored and damaged objects, and linking against assembling.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Sandbox, in_checkout};

/// Made by `dgnasm -o nova-a.out hello.asm` in `examples/nova`. It is never made again.
const SAMPLE: &str = "tests/samples/nova-a.out";

#[test]
fn the_sample_object_still_opens() {
    let sandbox = Sandbox::new();
    sandbox.write("sample.o", fs::read(in_checkout(SAMPLE)).unwrap());
    sandbox.succeed("dgnasm sample.o");
    assert_eq!(sandbox.read("a.out"), sandbox.read("sample.o"));
    sandbox.succeed("polyasm build -t nova --stack-pages 1 --sym out.sym sample.o");
    assert_eq!(sandbox.read_text("out.sym"), "0000 left\n0400 main\n0402 count\n0414 puts\n");
}

#[test]
fn a_damaged_object_links_or_is_named_in_an_error() {
    let sandbox = Sandbox::new();
    let sample = fs::read(in_checkout(SAMPLE)).unwrap();
    for at in (1..sample.len()).filter(|at| !(32..sample.len() - 40).contains(at) || at % 7 == 0) {
        let mut damaged = sample.clone();
        damaged[at] ^= 0x8e;
        let output = sandbox.write("bad.o", damaged).run("dgnasm -mh bad.o");
        let is_named = String::from_utf8_lossy(&output.stderr).contains("bad.o");
        assert!(output.status.success() || (output.status.code() == Some(1) && is_named), "byte {at}: {output:?}");
    }
    for length in [1, 31, 32, 150, sample.len() - 1] {
        assert!(sandbox.write("cut.o", &sample[..length]).fail("dgnasm cut.o", 1).contains("shorter"));
    }
}

#[test]
fn a_bad_command_line_names_the_option() {
    let sandbox = Sandbox::new();
    for (options, named) in [("-t 32", "-t"), ("-mh -mv", "-mv"), ("-gv", "-gv"), ("-t1", "-t1"), ("-o", "-o")] {
        assert!(sandbox.fail(&format!("dgnasm in.asm {options}"), 2).contains(named), "{options}");
    }
    assert!(sandbox.succeed("dgnasm missing.asm -h").contains("-mh"));
}

/// Input N defines `zN` in page zero and `gN` elsewhere. Nobody defines those of 3.
fn source(input: usize, statements: &[(usize, usize, usize)]) -> String {
    let mut text = format!(".glob z0, z1, z2, z3, g0, g1, g2, g3\n.zero\nz{input}: own\n.bss\nown: 2\n");
    for (index, &(segment, form, other)) in statements.iter().enumerate() {
        let label = if index == 0 { format!("g{input}:") } else { String::new() };
        let statement = ["gN+1", "@zN", ">gN", "LDA 1, zN+1", "JSR @=gN", "zN", "LDA 0, =<own", ".-1", "ISZ ."][form];
        let segment = [".zero", ".text", ".data"][segment];
        text += &format!("{segment}\n{label} {}\n", statement.replace('N', &other.to_string()));
    }
    text + ".text\n0\n"
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn objects_link_to_the_bytes_of_their_sources(
        inputs in prop::array::uniform3(prop::collection::vec((0..3usize, 0..9usize, 0..4usize), 1..12)),
    ) {
        let sandbox = Sandbox::new();
        for (input, statements) in inputs.iter().enumerate() {
            sandbox.write(format!("{input}.asm"), source(input, statements));
            sandbox.succeed(&format!("dgnasm -t {input} -o {input}.o {input}.asm"));
        }
        sandbox.succeed("dgnasm -t 2 -o whole 0.asm 1.asm 2.asm");
        sandbox.succeed("dgnasm -o 01.o 0.o 1.o");
        for mix in ["0.o 1.o 2.o", "01.o 2.o", "0.asm 1.o 2.asm -t 2"] {
            sandbox.succeed(&format!("dgnasm {mix}"));
            prop_assert_eq!(sandbox.read("a.out"), sandbox.read("whole"), "{}", mix);
        }
    }
}

#[test]
fn an_undefined_name_beyond_the_reach_of_a_relocation_is_an_error() {
    let labels = String::from_iter((0..4200).map(|number| format!("name{number}: 0\n")));
    let sandbox = Sandbox::new();
    sandbox.write("in.asm", labels + ".glob far\nfar\n");
    assert!(sandbox.fail("dgnasm in.asm", 1).contains("an a.out can refer only to the first 4096"));
}
