//! The disassembler: any image comes back, instructions are instructions, and the source can be read.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::{Sandbox, in_checkout};

fn rng() -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32])
}

/// Gives the source, and the file that the command in its first line makes of it.
#[track_caller]
fn rebuild(flags: &str, file: &[u8], symbols: &[u8]) -> (String, Vec<u8>) {
    let sandbox = Sandbox::new();
    // A test that wants every unit shown as an instruction names one of these.
    for bits in [8, 16] {
        let lines = r#"[{"address": 0, "size": 256, "kind": "code"}, {"address": 256, "size": 65536, "kind": "code"}]"#;
        sandbox.write(format!("all-{bits}"), format!(r#"{{"version": 1, "unit_bits": {bits}, "lines": {lines}}}"#));
    }
    let source = sandbox.write("in", file).write("sym", symbols).succeed(&format!("polyasm dis {flags} --sym sym in"));
    let first_line = source.lines().next().unwrap();
    let command = first_line[first_line.find("polyasm build").unwrap()..].trim_end_matches(" )");
    sandbox.write("source", &source).succeed(&format!("{command} source -o out"));
    (source, sandbox.read("out"))
}

#[track_caller]
fn go_round(flags: &str, image: &[u8], symbols: &[u8]) -> String {
    let (source, rebuilt) = rebuild(flags, image, symbols);
    let difference = image.iter().zip(&rebuilt).position(|(a, b)| a != b);
    assert_eq!((difference, rebuilt.len()), (None, image.len()), "{flags}");
    source
}

/// The lines after the first, with no comments and no indents.
fn statements(source: &str) -> Vec<&str> {
    let opening = &source[..2];
    source.lines().map(|line| line.split(opening).next().unwrap().trim()).filter(|line| !line.is_empty()).collect()
}

fn words(words: impl IntoIterator<Item = u16>) -> Vec<u8> {
    words.into_iter().flat_map(u16::to_be_bytes).collect()
}

/// Pieces that are likely to go wrong: noise, small numbers, runs, and text in each width.
fn random_image(rng: &mut TestRng, size: usize) -> Vec<u8> {
    const TEXT: &[u8] = b"Don't \"quote\" the (last) line; \\\\ it ends // here ) -\t\r\n";
    let mut image = Vec::new();
    while image.len() < size {
        let text = &TEXT[rng.random_range(0..30)..rng.random_range(30..=TEXT.len())];
        match rng.random_range(0..12) {
            0 => image.extend(text.repeat(rng.random_range(1..4))),
            1 => image.extend(words(text.iter().map(|&byte| byte.into()))),
            2 => image.extend(vec![[0, 0, 0xff, rng.random()][rng.random_range(0..4)]; rng.random_range(1..70)]),
            3..6 => image.extend((0..40).map(|_| [0, 0, 1, rng.random_range(0..32u8)][rng.random_range(0..4)])),
            _ => image.extend((0..40).map(|_| rng.random::<u8>())),
        }
    }
    image.truncate(size);
    image
}

/// Names that some assembler would misread, each at a few addresses, in the target's own form.
fn awkward_symbols(rng: &mut TestRng, target: &str, origin: u32, size: u32) -> Vec<u8> {
    const NAMES: &str = "a HL nz z po gtu af' pop Peek pick ax r15 mov MOVZL# ret tto skp add ADD2k BRK beef 12 1st _end dat \
        org db equ macro defl endm if else endif include line local section asmpc altd ioi sis __head __CPU_Z80__ .text .x \
        ~y #z a$$b top@x a/b &c /d ( ) { } -x <draw> λ01 a-b a.b \"q \\ % code_0102 sym_a rept main main";
    let mut file = Vec::new();
    for name in NAMES.split(' ').flat_map(|name| [name; 2]) {
        let address = if rng.random() { origin + rng.random_range(0..=size) } else { rng.random_range(0..0x100) };
        match target {
            "uxn" => file.extend([&(address as u16).to_be_bytes(), name.as_bytes(), &[0]].concat()),
            "z80" => file.extend(format!("{name} = ${address:04X} ; addr, local, , m, , m.asm:1\n").bytes()),
            _ => file.extend(format!("{address:04x} {name}\n").bytes()),
        }
    }
    file
}

fn random_images_go_round(target: &str, cpu: &str, origins: &[u32], sizes: &[usize], rng: &mut TestRng) {
    for (round, &size) in sizes.iter().enumerate() {
        let origin = origins[round % origins.len()];
        let mut flags = format!("--target {target} {cpu}");
        if round % origins.len() > 0 {
            flags += &format!(" --origin {origin}");
        }
        let units = if matches!(target, "dcpu16" | "nova") { size / 2 } else { size };
        let symbols = if round % 3 == 2 { Vec::new() } else { awkward_symbols(rng, target, origin, units as u32) };
        go_round(&flags, &random_image(rng, size), &symbols);
    }
}

const SIZES: &[usize] = &[0, 2, 6, 80, 200, 200, 512, 514, 2000, 2000, 6000, 6000];

#[test]
fn any_uxn_rom_goes_round() {
    random_images_go_round("uxn", "", &[0x100], &[SIZES, &[1, 0xff00, 0xff01, 0x20000]].concat(), &mut rng());
}

#[test]
fn any_dcpu16_image_goes_round() {
    random_images_go_round("dcpu16", "", &[0, 20, 0xf000], &[&[0x20000], SIZES].concat(), &mut rng());
}

#[test]
fn any_audr32_image_goes_round() {
    random_images_go_round("audr32", "", &[0x4033_0000, 0, 0xffff_0000], &[SIZES, &[1, 20000]].concat(), &mut rng());
}

#[test]
fn any_nova_image_goes_round() {
    let rng = &mut rng();
    random_images_go_round("nova", "", &[0, 0x100, 0x400], &[SIZES, &[0x10000]].concat(), rng);
    for cpu in ["nova", "nova-mdv", "nova3", "nova4", "f9445"] {
        random_images_go_round("nova", &format!("--cpu {cpu}"), &[0], &[4000], rng);
    }
}

#[test]
fn any_image_goes_round_on_every_cpu_of_the_z80_family() {
    let rng = &mut rng();
    let refusal = Sandbox::new().fail("polyasm dis --target z80 --cpu none in", 2);
    let cpus: Vec<_> = refusal.lines().next().unwrap().split("choose from: ").nth(1).unwrap().split(", ").collect();
    assert_eq!(cpus.len(), 38);
    for cpu in cpus {
        let origin = if cpu.ends_with("_strict") { "" } else { "--origin 0xf800" };
        let symbols = awkward_symbols(rng, "z80", if origin.is_empty() { 0 } else { 0xf800 }, 2048);
        go_round(&format!("--target z80 --cpu {cpu} {origin}"), &random_image(rng, 2048), &symbols);
    }
    random_images_go_round("z80", "", &[0, 0x8000], &[0, 1, 0x11000], rng);
}

#[test]
fn every_nova_word_that_is_an_instruction_comes_back_as_one() {
    // Without `TRAP`, a `#` with no skip is not one. Nor are `NIO` and the I/O skips with an accumulator.
    for (cpu, first, data_words) in [("nova", 0x8000, 2048), ("nova4", 0x8000, 0), ("nova", 0, 2 * 3 * 256)] {
        let source =
            go_round(&format!("--target nova --cpu {cpu} --line-map all-16"), &words(first..=first + 0x7fff), b"");
        let lines = statements(&source);
        assert!(!source.contains(['"', '\'']));
        let data = lines.iter().filter(|line| line.starts_with(".word")).map(|line| line.split(',').count());
        assert_eq!(data.sum::<usize>(), data_words, "{cpu}");
    }
}

#[test]
fn every_instruction_of_the_byte_machines_comes_back_as_one() {
    let opcodes: Vec<u8> = (0..=0xff).flat_map(|opcode| [opcode, 1, 1]).collect();
    let source = go_round("--target uxn --line-map all-8", &opcodes, b"");
    assert!(
        statements(&source).iter().all(|line| !line.starts_with(|first: char| first.is_ascii_digit() || first == '"'))
    );

    let unprefixed = (0..=0xff).filter(|opcode| ![0xcb, 0xdd, 0xed, 0xfd].contains(opcode));
    let mut image: Vec<u8> = unprefixed.flat_map(|opcode| [opcode, 0, 0]).collect();
    image.extend((0..=0xff).flat_map(|opcode| [0xcb, opcode]).chain(0x40..=0xbf));
    let source = go_round("--target z80 --line-map all-8", &image, b"");
    assert!(!source.contains("defb") && !source.contains("defm"));

    let sandbox = Sandbox::new();
    let is_misread = |name: &str, operands: &str| {
        matches!((name, operands), ("div" | "idiv", "ax, ip") | ("div", "bx, [16:5:6]") | ("idiv", "[sp], di"))
    };
    let mut source = String::from("nop\nhlt\nret\nsyscall\nlea ax, [bx]\ncall 5\ncall [8:r15:-1]\n");
    for name in ["mov", "add", "sub", "div", "idiv", "mul", "cmp", "and", "test", "shl", "shr", "xor", "or", "outx"] {
        for operands in ["ax, ip", "bx, [16:5:6]", "r0, 7", "[sp], di", "[8:1], [16:bp:4]", "[0], -1"] {
            if !is_misread(name, operands) {
                source += &format!("{name} {operands}\n");
            }
        }
    }
    sandbox.write("all", &source).succeed("polyasm build -t audr32 all");
    let shown = go_round("--target audr32", &sandbox.read("all.bin"), b"");
    let mnemonic = |line: &str| line.split(' ').next().unwrap().to_owned();
    assert!(statements(&shown).into_iter().map(mnemonic).eq(source.lines().map(mnemonic)));
}

#[test]
fn the_dcpu16s_rarer_form_of_literal_is_data() {
    let short = 0x8801;
    let long = [0x7c01, 1];
    let source = go_round("--target dcpu16", &words([short, short, long[0], long[1]]), b"");
    assert!(source.starts_with("; polyasm build --target dcpu16 --format raw --loader none --short-literals\n"));
    assert_eq!(statements(&source), ["set a, 1", "set a, 1", "dat 0x7c01, 0x0001"]);
    let source = go_round("--target dcpu16", &words([&long[..], &long, &[short]].concat()), b"");
    assert!(source.starts_with("; polyasm build --target dcpu16 --format raw --loader none\n"));
    assert_eq!(statements(&source), ["set a, 1", "set a, 1", "dat 0x8801"]);
}

#[test]
fn what_the_dcpu16s_assembler_would_refuse_or_change_is_data() {
    let reads_as = |image: &[u16], wanted: &[&str]| {
        assert_eq!(statements(&go_round("--target dcpu16", &words(image.iter().copied()), b"")), wanted);
    };
    reads_as(&[0x7f83, 1, 0x8b83], &[".equ code_0001, 0x0001", "dat 0x7f83, 0x0001", "code_0002:", "sub pc, 1"]);
    reads_as(&[0x7fe1, 65, 0x8000], &["dat 0x7fe1, 0x0041, 0x8000"]);
    reads_as(&[0x7f82, 2, 0x7c01, 1, 0x0401], &["dat 0x7f82, 0x0002", "set a, 1", "code_0004:", "set a, b"]);
    reads_as(&[0x7f82, 1, 0x0401, 0x0401], &["add pc, 1", "set a, b", "code_0003:", "set a, b"]);
}

#[test]
fn a_dcpu16_label_never_makes_a_long_literal_short() {
    for target in 29..36 {
        let jumps = [0x7f81, target].repeat(3);
        go_round("--target dcpu16", &words(jumps.into_iter().chain([0x8801; 40])), b"");
    }
    go_round("--target dcpu16 --origin 0xfffc", &words([0x7f81, 0xfffe, 0x8381, 0x8801]), b"");
}

#[test]
fn a_jump_out_of_the_image_or_into_an_instruction_goes_round() {
    let source = go_round("--target z80 --entry 6", &[0x18, 0x80, 0x3e, 0xc9, 0x18, 0xfd, 0x18, 0x7f], b"");
    let wanted = ["defc code_0003 = $0003", "org $0000", "jr $-126", "ld a,$c9", "jr code_0003", "jr $+129"];
    assert_eq!(statements(&source), wanted);
    let source = go_round("--target uxn", &[0x40, 0xfe, 0x00, 0, 0], b"");
    assert_eq!(statements(&source), ["|ff03 @code_ff03", "|0100", "!code_ff03", "00 00"]);
    go_round("--target z80 --cpu gbz80", &[0xfa, 0x00, 0xff], b"port = $FF00 ; const\n");
}

#[test]
fn long_runs_are_written_once() {
    assert_eq!(statements(&go_round("--target z80", &[0x3c; 300], b"")), ["org $0000", "rept 300", "inc a", "endr"]);
    assert_eq!(statements(&go_round("--target z80", &[0xff; 300], b"")), ["org $0000", "defs 300,$ff"]);
    assert_eq!(statements(&go_round("--target dcpu16", &[0; 300], b"")), [".fill 150, 0"]);
    assert_eq!(statements(&go_round("--target audr32", &vec![0; 70001], b"")), [".space 70001, 0x00"]);
}

/// Builds `source` with its symbols, and checks the statements that come back, with those names and without.
#[track_caller]
fn reads_as(flags: &str, build_flags: &str, source: &str, without_names: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("in", source).succeed(&format!("polyasm build {flags} {build_flags} -f raw in -o out --sym sym"));
    let named = go_round(flags, &sandbox.read("out"), &sandbox.read("sym"));
    assert_eq!(statements(&named), source.lines().collect::<Vec<_>>());
    let bare = go_round(flags, &sandbox.read("out"), b"");
    assert!(without_names.iter().all(|line| statements(&bare).contains(line)), "{bare}");
}

#[test]
fn programs_come_back_as_they_were_written() {
    let z80 =
        "org $8000\nstart:\nld hl,message\nloop:\nld a,(hl)\ndjnz loop\nret\nmessage:\ndefm \"Hello, world\\n\",0\n";
    reads_as("-t z80 --origin 0x8000", "", z80, &["ld hl,text_8007", "code_8003:", "djnz code_8003"]);
    let uxn = "|0018 @Console/write\n|0100\n;message\n@loop\nLDAk\n.Console/write DEO\n?loop\nBRK\n@message\n\"Hi, 20 \"you 00\n";
    reads_as("-t uxn", "", uxn, &[";text_010b", ".Console/write DEO", "?code_0103"]);
    let dcpu = "set i, message\nloop:\nset a, [i + message]\nset pc, loop\nmessage:\ndat \"Hello\", 0\n";
    reads_as("-t dcpu16", "--loader none", dcpu, &["set pc, code_0002", "dat \"Hello\", 0"]);
    let audr32 = "main:\nmov ax, [8:message:1]\njmp main\nmessage:\n.asciiz \"Hello\"\n";
    reads_as("-t audr32", "", audr32, &["jmp code_40330000", "text_40330012:"]);
    let nova = ".zero\n.fill 256\n.text\nloop:\nLDA 1, message\nSKPBZ TTO\nJMP loop\nHALT\nmessage:\n\"Hello\"\n";
    reads_as("-t nova", "", nova, &["LDA 1, text_00404", "JMP code_00400", "\"Hello\""]);
}

/// The statements of a program that is built from `source`, and then disassembled with more flags.
#[track_caller]
fn shown(target: &str, source: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("in", source).succeed(&format!("polyasm build {target} -f raw in -o out --line-map lines"));
    go_round(target, &sandbox.read("out"), b"");
    statements(&sandbox.succeed(&format!("polyasm dis {target} {flags} out"))).join(" / ")
}

#[test]
fn tables_lead_to_code_and_sprites_are_data() {
    let source = "ld hl,table\nld de,sprite\nadd hl,bc\njp (hl)\ntable: defw one, two\n\
        sprite: defb $3c,$42,$81,$a5,$81,$99,$42,$3c\none: ld a,1\nret\ntwo: inc hl\nret\n";
    let wanted = "defw code_8014 / defw code_8017 / at_800c: / defb $3c,$42,$81,$a5,$81,$99,$42,$3c / \
        code_8014: / ld a,$01 / ret / code_8017: / inc hl / ret";
    let text = shown("-t z80 --origin 0x8000", source, "");
    assert!(text.ends_with(wanted), "{text}");
}

#[test]
fn a_vector_leads_to_code() {
    let source = "|0100 ;frame #20 DEO2 ;Sprite #2c DEO2 BRK @Sprite 3c42 81a5 8199 423c @frame POPk NIPk BRK";
    let text = shown("-t uxn", source, "");
    assert!(
        text.contains(".Screen/addr DEO2 / BRK / @data_010d / 3c 42 81 a5 81 99 42 3c / @code_0115 / POPk"),
        "{text}"
    );
}

#[test]
fn an_entry_or_a_line_map_says_where_code_is() {
    let source = "ret\nld b,b\nld c,c\nld d,d\ndefb $3e,$01,$c9,$3e,$02,$c9\n";
    assert!(!shown("-t z80", source, "").contains("ld b,b"));
    assert!(shown("-t z80", source, "--entry 1").contains("ld b,b"));
    let wanted = "org $0000 / ret / ld b,b / ld c,c / ld d,d / defb $3e,$01,$c9,$3e,$02,$c9";
    assert_eq!(shown("-t z80", source, "--line-map lines"), wanted);
}

#[test]
fn a_project_gives_the_target_the_cpu_and_the_origin() {
    let sandbox = Sandbox::new();
    sandbox.write("polyasm.toml", "target = 'z80'\ncpu = 'z80n'\norigin = 0x8000").write("a.rom", [0xed, 0x23]);
    assert_eq!(statements(&sandbox.succeed("polyasm dis a.rom")), ["org $8000", "swapnib"]);
    assert!(sandbox.succeed("polyasm dis --no-config a.rom").contains("--target uxn"));
}

const NOVA_PROGRAM: &str = ".glob main\n.ent main\n.zero\nvector: @main\n.text\nHALT\nmain: LDA 0, vector\nJSR @=.+2\nJMP main\n\
    .data\n>name+2\nname: \"Some name\"\nroom+1\n.bss\nroom: 20\n";

#[test]
fn a_nova_tape_goes_round() {
    let sandbox = Sandbox::new();
    for flags in ["-f tape", "-f tape-start --origin 0x1234", "--stack-pages 2"] {
        sandbox.write("in", NOVA_PROGRAM).succeed(&format!("polyasm build -t nova {flags} in -o out"));
        let source = go_round("--target nova", &sandbox.read("out"), b"");
        assert!(
            source.contains(".ent entry") && source.contains("Some name\"") && source.contains(".fill 20"),
            "{source}"
        );
    }
}

#[test]
fn a_nova_object_keeps_its_names_and_relocations() {
    let sandbox = Sandbox::new();
    sandbox.write("in", format!("{NOVA_PROGRAM}.glob far, near\n.text\nfar+3\nSTA 1, @near+1\n"));
    sandbox.write("other", ".glob far, near\n.zero\n0\nnear: 0\n.text\nfar: HALT\n.data\n7\n").succeed("dgnasm in");
    for object in [sandbox.read("a.out"), fs::read(in_checkout("tests/samples/nova-a.out")).unwrap()] {
        let (source, rebuilt) = rebuild("--target nova", &object, b"");
        assert!(source.contains("main:"));
        sandbox.write("old.o", object).write("new.o", rebuilt);
        for it in ["old", "new"] {
            sandbox.succeed(&format!("dgnasm -mh other {it}.o -o {it}.tap"));
        }
        assert_eq!(sandbox.read("old.tap"), sandbox.read("new.tap"), "{source}");
    }
}

#[test]
fn what_audr32_would_refuse_or_reverse_is_data() {
    let pointer: &[u8] = &[4, 1, 0, 0, 0, 0];
    let divide_ax: &[u8] = &[0x0f, 0, 0, 1];
    let test_pointer = [&[0x13, 0x0a], pointer, &[1]].concat();
    let store_300 = [&[0x02, 0x05], pointer, &[0, 0, 1, 0x2c]].concat();
    for (bytes, meaning) in
        [(divide_ax, "div ax, bx"), (&test_pointer, "test [8:bx], bx"), (&store_300, "mov [8:bx], 0x12c")]
    {
        let source = go_round("--target audr32", bytes, b"");
        assert!(statements(&source)[0].starts_with(".byte") && source.contains(meaning), "{source}");
    }
}

#[test]
fn records_come_back_with_their_gaps_and_their_entry() {
    let programs = [
        (
            "-t z80",
            "",
            "org $8000\ncall far\njr $+2\nsection b\norg $9000\nfar: ret\nsection c\norg $14000\njp $\n",
            "call code_9000",
        ),
        ("-t uxn", "--dialect classic", "#01 !far |0120 @far 00", "!code_0120"),
        ("-t dcpu16", "--loader none --origin 0x40", "set pc, 0x42\n.org 0x100\nset a, 1\n", ".org 0x0100"),
        ("-t audr32", "", "nop\nmain: call far\n#org 0x40340000\nfar: ret\n", "call code_40340008"),
        ("-t nova", "--origin 0x400", "HALT\n.ent go\ngo: JMP go\n", "HALT"),
    ];
    let sandbox = Sandbox::new();
    for (target, flags, program, wanted) in programs {
        for format in ["ihex", "srec"] {
            sandbox.write("in", program).succeed(&format!("polyasm build {target} {flags} -f {format} in -o out"));
            let source = go_round(target, &sandbox.read("out"), b"");
            assert!(statements(&source).contains(&wanted) && !source.contains("That file"), "{source}");
        }
    }
    sandbox.write("in", ".zero\n5\n.text\nHALT\n").succeed("polyasm build -t nova -f ihex in -o out");
    go_round("-t nova", &sandbox.read("out"), b"");
}

#[test]
fn records_of_other_tools_load_the_same_bytes() {
    let out_of_order = b":020000020800F4\r\n:01000100C935\r\n:0100000000FF\r\n:00000001FF\r\n\x1a";
    let with_a_binary_header = b"S0040000FFFC\nS105800000C9B1\nS5030001FB\n";
    for file in [&out_of_order[..], with_a_binary_header] {
        let (source, _) = rebuild("-t z80", file, b"");
        assert_eq!(statements(&source), ["org $8000", "nop", "ret"]);
        assert!(source.contains("in other records"));
        go_round("-t z80 -f raw", file, b"");
    }
    let (source, _) = rebuild("-t uxn", b"S104010001F9\nS104010201F7\n", b"");
    assert_eq!(statements(&source), ["|0100", "INC", "BRK", "01"]);
    assert!(source.contains("zeros in the gaps"));
}

#[test]
fn words_may_have_their_low_byte_first() {
    assert_eq!(statements(&go_round("-t dcpu16 -f raw-le", &[0x01, 0x7c, 0x34, 0x12], b"")), ["set a, 0x1234"]);
}

#[test]
fn an_mf_header_tells_the_origin_and_the_entry() {
    let sandbox = Sandbox::new();
    sandbox.write("in.asm", "nop\nmain: jmp main\n").succeed("a32asm -b 330000 -f mf in.asm -o out.mf");
    assert!(sandbox.succeed("polyasm dis out.mf").contains("jmp main"));
    go_round("-t audr32", &sandbox.read("out.mf"), b"");
}

#[test]
fn the_target_and_the_symbols_are_found() {
    let sandbox = Sandbox::new();
    for (name, symbol_file) in [("short", "game.sym"), ("long", "game.rom.sym")] {
        sandbox
            .write("game.tal", format!("@{name} !{name}"))
            .succeed(&format!("polyasm build game.tal --sym {symbol_file}"));
        assert!(sandbox.succeed("polyasm dis game.rom").contains(&format!("!{name}")));
    }
    // The symbols of another tool are passed over.
    assert!(sandbox.write("game.rom.sym", "00:0100 Start").succeed("polyasm dis game.rom").contains("!short"));
}

#[test]
fn a_name_above_ffff_belongs_to_its_bank() {
    let symbols = b"shared = $0038\nzero = $4000\none = $14000\ninner = $14001\ncell = $1C000\ntwo = $24000\n";
    let image = [0xcd, 0x00, 0x40, 0xcd, 0x38, 0x00, 0x21, 0x01, 0x40, 0x3a, 0x00, 0xc0, 0x18, 0xf3];
    let source = go_round("-t z80 --origin 0x14000", &image, symbols);
    for wanted in ["call one", "call shared", "ld hl,inner", "ld a,(cell)", "jr inner"] {
        assert!(statements(&source).contains(&wanted), "{source}");
    }
    let source = go_round("-t z80 --origin 0x4000", &image, symbols);
    assert!(source.contains("call zero") && source.contains("ld a,($c000)"), "{source}");
}

#[test]
fn bad_input_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("odd", [1, 2, 3]).write("four", [1; 4]).write("sym", "0100 good\nbad\n");
    sandbox.write("sum", ":0100000000FF\n:0100010000FF\n").write("short", ":0100000000FF\n").write("junk.s19", "S1é");
    sandbox.write("one", "S104000000FB\n").write("twice", "S104000000FB\nS104000000FB\n");
    sandbox.write("wide", "S104000000FB\nS3064000000000B9\n");
    sandbox.write("high", ":0200000490006A\n:0400000088018801EA\n:00000001FF\n");
    sandbox.write("lines", r#"{"version": 1, "unit_bits": 8, "lines": [{"address": 9, "size": 1, "kind": "code"}]}"#);
    for (flags, status, wanted) in [
        ("-t z80 --entry 4 four", 1, "nothing at the --entry"),
        ("-t z80 --line-map sym four", 1, "no line map"),
        ("-t z80 --line-map lines four", 1, "--origin"),
        ("-t nova --line-map lines four", 1, "8 bits"),
        ("-t dcpu16 odd", 1, "odd number of bytes"),
        ("-t nova odd", 1, "odd number of bytes"),
        ("-t dcpu16 --origin 0xffff four", 1, "room for 1"),
        ("-t audr32 --origin 0xfffffffe four", 1, "room for 2"),
        ("-t z80 --origin 0x7ffffffd four", 1, "room for 3"),
        ("-t nova --sym sym four", 1, "sym:2"),
        ("-t z80 --sym sym four", 1, "sym:1"),
        ("-t uxn --sym sym four", 1, "cut short"),
        ("-t uxn missing", 1, "missing"),
        ("-t uxn --origin 0 four", 2, "--origin"),
        ("-t nova --origin 5 four", 2, "--origin"),
        ("-t uxn --cpu z80 four", 2, "no choice of CPU"),
        ("-t z81 four", 2, "z80"),
        ("four", 2, "--target"),
        ("four.bin", 2, "--target"),
        ("-t z80 -f raw-le four", 2, "raw-le"),
        ("-t z80 -f obj four", 2, "obj"),
        ("-t dcpu16 -f raw-le odd", 1, "odd number of bytes"),
        ("-t z80 sum", 1, "sum:2"),
        ("-t z80 short", 1, "cut short"),
        ("-t z80 junk.s19", 1, "junk.s19:1"),
        ("-t z80 twice", 1, "twice:2"),
        ("-t z80 --origin 5 one", 1, "--origin"),
        ("-t dcpu16 one", 1, "half a word"),
        ("-t uxn one", 1, "starts at 0x100"),
        ("-t audr32 wide", 1, "spread over"),
        ("-t dcpu16 high", 1, "start at 0x48000000, and the last address is 0xffff"),
        ("-t z80 high", 1, "start at 0x90000000, and the last address is 0x7fffffff"),
    ] {
        let message = sandbox.fail(&format!("polyasm dis {flags}"), status);
        assert!(message.contains(wanted), "{flags}: {message}");
    }
}

#[test]
fn every_instruction_that_a_cpu_has_is_shown() {
    for (cpu, image, expected) in
        [("ez80", &[0x40, 0xcd, 0x34, 0x12][..], "call.sis"), ("8085_strict", &[0xe7], "rst"), ("r3k", &[0x5b], "idet")]
    {
        let source = go_round(&format!("-t z80 --cpu {cpu}"), image, b"");
        let instruction = *statements(&source).last().unwrap();
        assert!(instruction.starts_with(expected), "{cpu}: {source}");
    }
}
