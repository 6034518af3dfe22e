//! The cycles of routines, and advice on programs that are built to be slow.

use crate::support::Sandbox;

/// Each label that the listing gives cycles, with those.
fn cycles(flags: &str, source: &str) -> Vec<String> {
    let listing = Sandbox::new().write("in", source).succeed(&format!("polyasm build {flags} in -o out --listing -"));
    let counted = listing.lines().filter_map(|line| {
        let label = line.split_whitespace().find(|word| word.contains(':'))?;
        Some(format!("{} {}", label.trim_matches(':'), line.strip_suffix(" cycles]")?.rsplit_once('[')?.1))
    });
    counted.collect()
}

#[test]
fn a_routine_shows_its_least_and_most_cycles() {
    let source = "both: call z,leaf\njp leaf\nleaf: or a\nret z\ninner: dec a\nret\nplain: ld a,1\nret\n";
    assert_eq!(cycles("-t z80", source), ["both 35 to 73", "leaf 15 to 23", "plain 17"]);
    // A test that fails skips a chain of tests, at a cycle each.
    let source = ":chain ife a, b\nife b, c\nmul a, b\nset pc, pop\n";
    assert_eq!(cycles("-t dcpu16 --loader none", source), ["chain 5 to 7"]);
}

#[test]
fn a_routine_with_a_loop_or_an_unknown_call_shows_none() {
    let source = "loops: djnz loops\nret\ncalls: call loops\nret\nsystem: call $1234\nret\nrepeats: ldir\nret\n\
        waits: halt\nret\ncomputes: jp (hl)\npushes: push de\nret\nitself: call nz,itself\nret\nknown: ret\n";
    assert_eq!(cycles("-t z80", source), ["known 10"]);
}

#[test]
fn a_routine_whose_cycles_are_past_counting_shows_none() {
    let doubling = String::from_iter((1..=70).map(|n| format!("r{n}: call r{0}\ncall r{0}\nret\n", n - 1)));
    let counts = cycles("-t z80", &format!("r0: ret\n{doubling}"));
    // The count of `rN` is 54 * 2^N - 44.
    assert_eq!(counts.last().unwrap(), &format!("r58 {}", (54_u64 << 58) - 44));
}

#[test]
fn advice_copes_with_a_program_of_very_many_paths() {
    let diamonds = |one: &dyn Fn(usize) -> String| String::from_iter((0..2000).map(one));
    let calls = diamonds(&|n| format!("call r{n}\n"));
    let z80 = calls + "halt\n" + &diamonds(&|n| format!("r{n}: jr z,s{n}\ninc a\ns{n}: nop\n"));
    let z80 = z80 + "push bc\nret z\npop bc\nret\n";
    let messages = Sandbox::new().write("in", z80).fail("polyasm check -t z80 --deny stack-balance in", 1);
    assert_eq!(messages.matches("error[stack-balance]").count(), 1);

    let uxn = "|0100 BRK\n".to_owned() + &diamonds(&|n| format!("@R{n} ( a -- a ) DUP ?{{ INC }}\n")) + "POP JMP2r\n";
    let messages = Sandbox::new().write("in", uxn).fail("polyasm check -t uxn --deny stack-effect in", 1);
    assert_eq!(messages.matches("error[stack-effect]").count(), 1);
}

#[test]
fn a_stack_that_doubles_with_each_call_is_judged_only_while_it_is_small() {
    for first in ["#01", "POP"] {
        let mut source = format!("|0100 BRK\n@R0 {first} JMP2r\n");
        for level in 1..=40 {
            source += &format!("@R{level} R{below} R{below} JMP2r\n", below = level - 1);
        }
        source += "@Near ( -- ) R3 JMP2r\n@Far ( -- ) R40 JMP2r\n";
        let messages = Sandbox::new().write("in", source).fail("polyasm check -t uxn --deny stack-effect in", 1);
        assert_eq!(messages.matches("error[stack-effect]").count(), 1, "{messages}");
        assert!(messages.contains(" 8 bytes, and its comment says 0"), "{messages}");
    }
}

#[test]
fn a_new_project_asks_for_the_stack_checks() {
    for (target, source, slip, name) in [
        ("uxn", "main.tal", "@Slip ( a* -- ) POP JMP2r\n", "stack-effect"),
        ("z80", "main.z80", "other: call slip\nslip: push bc\nret z\npop bc\nret\n", "stack-balance"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.succeed(&format!("polyasm new --target {target} ."));
        sandbox.succeed("polyasm check --deny all");
        sandbox.write(source, [sandbox.read(source), slip.into()].concat());
        assert!(sandbox.fail("polyasm check --deny all", 1).contains(name));
    }
}
