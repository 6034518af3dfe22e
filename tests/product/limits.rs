//! Awkward and runaway input. A test of growth has a size at which quadratic work would never end.

use crate::support::Sandbox;

/// `pattern` for each number below `count`, with that number for `{i}` and the next for `{j}`.
fn numbered(pattern: &str, count: usize) -> String {
    (0..count).map(|i| pattern.replace("{i}", &i.to_string()).replace("{j}", &(i + 1).to_string())).collect()
}

fn sandbox_with(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.s", source);
    sandbox
}

fn messages_of(flags: &str, source: &str) -> String {
    sandbox_with(source).fail(&format!("polyasm check --message-format short {flags} in.s"), 1)
}

#[test]
fn runaway_input_meets_a_limit() {
    let long = "x".repeat(1 << 20);
    let sources = [
        ("-t dcpu16", format!("{long}:\n{}", numbered(".l{i}:\n", 200)), "bytes of local names"),
        ("-t nova", "\n".repeat(50_000_001), "lines in a source file"),
        ("-t audr32 -f ihex", ".space 180000000".into(), "bytes of Intel HEX"),
        ("-t z80", format!("reptc v, \"{}\"\nendr", long.repeat(7)), "steps of expansion"),
        (
            "-t z80",
            format!("k defl u\nrept 16\nk defl k+k\nendr\n{}", numbered("k{i} defl k\n", 64)),
            "definitions of macros",
        ),
    ];
    for (flags, source, limit) in sources {
        let messages = messages_of(flags, &source);
        assert!(messages.contains("over the limit") && messages.contains(limit), "{limit}: {messages}");
    }
}

#[test]
fn a_file_cannot_be_included_again_without_end() {
    let sandbox = sandbox_with(&format!("~big {}", "~./big ".repeat(70)));
    sandbox.write("big", format!("\\\\ {}", "x".repeat(1 << 20)));
    assert!(sandbox.fail("polyasm check -t uxn in.s", 1).contains("bytes of source that a module includes again"));
}

#[test]
fn a_chain_of_constants_that_lacks_an_address_is_not_walked_at_each_use() {
    const LENGTH: usize = 10_000;
    let chain = numbered(".equ c{j} c{i} + 0\n", LENGTH);
    let counts = format!("{chain}{}c0:", format!(".fill c{LENGTH}\n").repeat(LENGTH));
    assert_eq!(messages_of("-t dcpu16 --loader none", &counts).lines().count(), LENGTH);

    let page = format!("lda 0, =c{LENGTH}\n").repeat(100) + "halt\n.pool\n";
    let literals = format!("{chain}{}c0:", page.repeat(LENGTH / 100));
    sandbox_with(&literals).succeed("polyasm check -t nova in.s");
}

#[test]
fn a_constant_that_was_unknown_to_one_literal_is_known_to_the_next() {
    let sandbox = sandbox_with(".equ sum k + 1\nlda 0, =sum\n.pool\n.equ k 4\nlda 0, =sum\nlda 0, =5\n.pool");
    sandbox.succeed("polyasm build -t nova -f raw --allow runs-into-pool in.s -o out");
    assert_eq!(sandbox.read("out")[512..], [0x21, 1, 0, 5, 0x21, 2, 0x21, 1, 0, 5]);
}

#[test]
fn a_long_fill_is_listed_and_mapped_by_its_ends() {
    let sandbox = sandbox_with(".space 1000003, 7\n.byte 1");
    sandbox.succeed("polyasm build -t audr32 --origin 0 in.s -o out --listing list --line-map lines");
    let listing = sandbox.read_text("list");
    let rows = Vec::from_iter(listing.lines().skip(2).map(|row| row.split("   ").next().unwrap()));
    assert_eq!(rows, ["*", "0f4240  07 07 07", "0f4243  01"]);
    assert!(sandbox.read_text("lines").contains(r#"{"address": 0, "size": 1000003,"#));
}

#[test]
fn names_of_dg_cost_no_more_for_their_history_or_their_likeness() {
    const COUNT: usize = 30_000;
    let history = format!("N=0\n{}", "N=N+1\nN\n".repeat(COUNT));
    let alike = numbered(".ENT ALIKE{i}A\nALIKE{i}A=0\n.EXTN ALIKE{i}B\n", COUNT);
    let nested = format!("{}N{}", "(".repeat(COUNT), ")".repeat(COUNT));
    sandbox_with(&format!("{history}{alike}{nested}")).succeed("polyasm build -t nova --dialect dg -f raw in.s -o out");
    let messages = messages_of("-t nova --dialect dg", &".IFN 0\n".repeat(1_000_001));
    assert!(messages.contains("over the limit of 1000000 open conditions"), "{messages}");
}

#[test]
fn runaway_classic_source_meets_a_limit() {
    let doubling = numbered(" define D{i} D{j},D{j}\n", 40) + " db D0";
    let nested_structures = format!(" struct S0\n db\n ends\n{}", numbered(" struct S{j}\n S{i}\n S{i}\n ends\n", 40));
    for (source, limit) in [
        (" while 1\n endw", "steps of assembly"),
        (" dup 60000\n org 0\n ds 60000\n edup", "bytes assembled"),
        (" device noslot64k\n dup 5000\n savebin a.bin,0\n edup", "bytes that a source saves"),
        (&doubling, "over the limit"),
        (&nested_structures, "steps of assembly"),
    ] {
        let messages = messages_of("-t z80 --dialect classic", source);
        assert!(messages.contains("over the limit") && messages.contains(limit), "{limit}: {messages}");
    }
}

#[test]
fn deep_and_long_classic_source_costs_no_more_than_its_size() {
    const COUNT: usize = 50_000;
    let conditions = format!("{}{}", " if 0\n else\n".repeat(COUNT), " endif\n".repeat(COUNT));
    let brackets = format!(" db {}1{}\n", "(".repeat(COUNT), ")".repeat(COUNT));
    let names = numbered("owner{i}\n.local{i} equ .local{i}_end\n", COUNT).replace(" equ .local", " equ 0 && .local");
    let source = format!("{conditions}{brackets}{names} push bc{}", ",bc".repeat(COUNT));
    sandbox_with(&source).succeed("polyasm check -t z80 --dialect classic in.s");
}

#[test]
fn a_chain_of_z80_text_macros_takes_linear_work() {
    const LENGTH: usize = 30_000;
    let sources = [
        format!("#define n0 hl\n{} inc n{LENGTH}", numbered("#define n{j} n{i}\n", LENGTH)),
        format!("{}#define n{LENGTH} hl\n inc n0", numbered("#define n{i} n{j}\n", LENGTH)),
        format!("{}n{LENGTH} defl hl\n inc n0", numbered("n{i} defl n{j}\n", LENGTH)),
        format!(
            "first:\none = 1\n#define n0 first\n{} defb n{LENGTH}-{LENGTH}+$23",
            numbered("#define n{j} n{i}+one\n", LENGTH)
        ),
        format!("k defl $23\n{} defb k", "k defl k^5\n".repeat(LENGTH)),
        format!("k defl 1\n{} defb k", "k defl k|2\nk defl k|1<<5\n".repeat(LENGTH)),
        format!("#define n0 later\n{} defb n{LENGTH}-{LENGTH}+$22\nlater:", numbered("#define n{j} n{i}+1\n", LENGTH)),
    ];
    for source in sources {
        assert_eq!(sandbox_with(&source).succeed("polyasm build -t z80 in.s -o -"), "\x23");
    }
}

#[test]
fn a_define_is_a_constant_once_another_address_cancels_its_own() {
    let start = "first: nop\nlast:\nsize = 0\n#define a1 last-size\n#define b1 a1\n";
    // As a text, `c1*2` would leave the difference undoubled.
    for change in ["#define c1 b1-first", "undefine size\nsize:\n#define c1 1+b1", "size defl first\n#define c1 b1+0"] {
        let source = format!("{start}{change}\n defb c1*2");
        assert_eq!(sandbox_with(&source).succeed("polyasm build -t z80 in.s -o -"), "\0\x02", "{change}");
    }
}

#[test]
fn a_fatal_error_within_a_z80_statement_ends_the_source() {
    let nested = format!("float {}1\n", "(".repeat(600));
    let messages = sandbox_with(&nested.repeat(3)).fail("polyasm check -t z80 in.s", 1);
    assert_eq!(messages.matches("over the limit").count(), 1, "{messages}");
}

#[test]
fn a_define_is_a_constant_once_the_name_that_it_lacked_is_there() {
    // As a text, `c1*2` would be 1 + 1 * 2.
    let source = "#define a1 base\n#define b1 a1\nbase equ 1\n#define c1 b1+1\n defb c1*2";
    assert_eq!(sandbox_with(source).succeed("polyasm build -t z80 in.s -o -"), "\x04");
}
