//! Files as people save them: each form of an example must give what the clean file gives.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;
use std::process::Output;

use bstr::ByteSlice;

use crate::support::{POLYASM, Sandbox, in_checkout};

const BOM: &[u8] = b"\xef\xbb\xbf";

struct Machine {
    target: &'static str,
    example: &'static str,
    /// From the file `IN` to the file `out`.
    door: &'static str,
    /// Statements, with `TEXT` for their operand.
    comment: &'static str,
    include: &'static str,
    string: &'static str,
}

#[rustfmt::skip]
const MACHINES: [Machine; 5] = [
    Machine { target: "uxn", example: "hello.tal", door: "uxnasm -a IN out", comment: r"\\ TEXT", include: "~TEXT", string: "\"TEXT" },
    Machine { target: "dcpu16", example: "hello.dasm", door: "nos_link IN -o out", comment: "; TEXT", include: ".include \"TEXT\"", string: ":main dat \"TEXT\"" },
    Machine { target: "nova", example: "hello.asm", door: "dgnasm -mh IN -o out", comment: "; TEXT", include: ".include \"TEXT\"", string: ".wstr 'TEXT'" },
    Machine { target: "audr32", example: "hello.asm", door: "a32asm IN -o out", comment: "; TEXT", include: "#include \"TEXT\"", string: ".ascii \"TEXT\"" },
    Machine { target: "z80", example: "hello.z80", door: "z80asm -b -oout IN", comment: "; TEXT", include: "include \"TEXT\"", string: "defm \"TEXT\"" },
];

fn line(statement: &str, operand: impl AsRef<[u8]>) -> Vec<u8> {
    [statement.as_bytes().replace("TEXT", operand), b"\n".into()].concat()
}

impl Machine {
    fn source(&self) -> Vec<u8> {
        fs::read(in_checkout("examples").join(self.target).join(self.example)).unwrap()
    }

    /// Through `build` and through the front door.
    fn commands(&self) -> [String; 2] {
        let reports = "--listing listing --map map --line-map lines --sym sym --depfile dep";
        [format!("build -t {} IN -o out {reports} --message-format json", self.target), self.door.to_owned()]
    }

    /// These leave every line and column where it was.
    fn forms(&self, text: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
        vec![
            ("CR LF", text.replace("\n", "\r\n")),
            ("a byte-order mark", [BOM, text].concat()),
            ("Notepad's", [BOM, text.replace("\n", "\r\n").trim_ascii_end()].concat()),
            ("mixed line ends", text.replace("\n\n", "\r\n\n")),
            ("no last line end", text.trim_ascii_end().into()),
            ("blanks at line ends", text.replace("\n", " \t\n")),
            ("CR", text.replace("\n", "\r")),
            ("CR among LF", text.replace("\n ", "\r ")),
        ]
    }
}

fn run(sandbox: &Sandbox, command: &str, input: impl AsRef<OsStr>) -> Output {
    let words = command.split(' ').map(|word| if word == "IN" { input.as_ref() } else { word.as_ref() });
    sandbox.command(POLYASM).args(words).output().unwrap()
}

/// The messages, and then each file that the command writes, the program first.
#[track_caller]
fn results(sandbox: &Sandbox, command: &str, input: impl AsRef<OsStr>) -> Vec<Vec<u8>> {
    let output = run(sandbox, command, input);
    assert!(output.status.success(), "`{command}` said:\n{}", output.stderr.as_bstr());
    let take = |name| fs::read(sandbox.path(name)).ok().inspect(|_| fs::remove_file(sandbox.path(name)).unwrap());
    let files = ["out", "listing", "map", "lines", "sym", "dep"].into_iter().filter_map(take);
    [output.stderr].into_iter().chain(files).collect()
}

#[track_caller]
fn program(sandbox: &Sandbox, command: &str, input: impl AsRef<OsStr>) -> Vec<u8> {
    results(sandbox, command, input).swap_remove(1)
}

fn for_each_command(check: impl Fn(&Machine, &str, &Sandbox)) {
    for machine in &MACHINES {
        machine.commands().iter().for_each(|command| check(machine, command, &Sandbox::new()));
    }
}

#[test]
fn line_ends_and_marks_change_no_output() {
    for_each_command(|machine, command, sandbox| {
        let outer = line(machine.include, "inner.s");
        let inner = machine.source();
        let clean = results(sandbox.write("outer.s", &outer).write("inner.s", &inner), command, "outer.s");
        for ((form, outer), (_, inner)) in machine.forms(&outer).into_iter().zip(machine.forms(&inner)) {
            let found = results(sandbox.write("outer.s", outer).write("inner.s", inner), command, "outer.s");
            for (found, clean) in found.iter().zip(&clean) {
                assert_eq!(found.as_bstr(), clean.as_bstr(), "{form}: {command}");
            }
        }
    });
}

#[test]
fn line_ends_and_marks_move_no_message() {
    for_each_command(|machine, command, sandbox| {
        let faulty = [b"?nowhere\n", &*machine.source(), b" ?nothing\n"].concat();
        let messages = |text| run(sandbox.write("a.s", text), command, "a.s").stderr;
        let clean = messages(faulty.clone());
        assert!(clean.contains_str("a.s"));
        for (form, text) in machine.forms(&faulty) {
            assert_eq!(messages(text).as_bstr(), clean.as_bstr(), "{form}: {command}");
        }
    });
}

#[test]
fn tabs_and_comments_in_any_encoding_change_no_byte() {
    for_each_command(|machine, command, sandbox| {
        let text = machine.source();
        let clean = program(sandbox.write("a.s", &text), command, "a.s");
        let remarked = |remark: &[u8]| [line(machine.comment, remark), text.clone()].concat();
        for text in
            [text.replace("  ", "\t"), remarked(b"caf\xe9 \xa0\x85\xff"), remarked("café 日本 \u{2028} x".as_bytes())]
        {
            assert_eq!(program(sandbox.write("a.s", text), command, "a.s"), clean, "{command}");
        }
    });
}

#[test]
fn strings_keep_their_bytes() {
    for_each_command(|machine, command, sandbox| {
        for text in [&b"caf\xe9\xa0\xff"[..], "café日本".as_bytes()] {
            let mut stored = program(sandbox.write("a.s", line(machine.string, text)), command, "a.s");
            // The 16-bit machines have a word for each byte.
            stored.retain(|&byte| byte != 0);
            assert!(stored.contains_str(text), "{command}: {stored:x?}");
        }
    });
}

#[test]
fn keywords_take_any_case_where_the_language_says_so() {
    for (target, source) in [
        ("dcpu16", ".equ N 1\nset a, [b + N]\ndat 0x1f\n:main"),
        ("nova", ".text\nmovzl# 0, 1, szc\nnios tto"),
        ("z80", "org 0x1f\nld a,(ix+0fh)\njr nz,asmpc"),
    ] {
        let sandbox = Sandbox::new();
        let command = format!("build -t {target} IN -o out");
        let clean = program(sandbox.write("a.s", source), &command, "a.s");
        assert_eq!(
            program(sandbox.write("a.s", source.to_uppercase().replace("MAIN", "main")), &command, "a.s"),
            clean
        );
    }
    Sandbox::new().write("HELLO.TAL", "01").succeed("polyasm build HELLO.TAL");
}

#[test]
fn what_cannot_be_read_gets_one_message_with_the_cause() {
    for_each_command(|machine, command, sandbox| {
        let text = String::from_utf8(machine.source()).unwrap();
        let marked = format!("\u{feff}{text}");
        let wide =
            |text: &str, bytes: fn(u16) -> [u8; 2]| ("UTF-16", Vec::from_iter(text.encode_utf16().flat_map(bytes)));
        let forms = [
            wide(&text, u16::to_le_bytes),
            wide(&text, u16::to_be_bytes),
            wide(&marked, u16::to_le_bytes),
            wide(&marked, u16::to_be_bytes),
            ("UTF-32", marked.chars().flat_map(|character| u32::from(character).to_le_bytes()).collect()),
        ];
        sandbox.write("outer.s", line(machine.include, "inner.s"));
        for ((cause, text), input) in forms.iter().flat_map(|form| [(form, "inner.s"), (form, "outer.s")]) {
            let output = run(sandbox.write("inner.s", text), command, input);
            let messages = output.stderr.as_bstr();
            assert!(messages.contains_str(cause) && messages.contains_str("inner.s"), "{command}: {messages}");
            assert_eq!((output.status.code(), messages.find_iter("error").count()), (Some(1), 1), "{messages}");
        }
    });
}

#[test]
fn a_character_that_cannot_be_seen_is_spelt_out() {
    for_each_command(|_, command, sandbox| {
        for (character, spelling) in [("\u{a0}", "u{a0}"), ("\u{200b}", "u{200b}"), (" \u{feff}", "u{feff}")] {
            let messages = run(sandbox.write("a.s", character), command, "a.s").stderr;
            assert!(messages.contains_str(spelling), "{command}: {}", messages.as_bstr());
        }
    });
}

/// Only Linux's file systems take a name that is not UTF-8.
fn awkward_names() -> Vec<OsString> {
    let mut names = vec![&b"two words"[..], "déjà日本".as_bytes()];
    names.extend(cfg!(target_os = "linux").then_some(&b"caf\xe9\xff"[..]));
    names.iter().map(|name| name.to_os_str().unwrap().to_owned()).collect()
}

#[test]
fn any_name_serves_for_a_file_or_a_folder() {
    for_each_command(|machine, command, sandbox| {
        let clean = program(sandbox.write("a.s", machine.source()), command, "a.s");
        for name in awkward_names() {
            // A Uxn path is a token, and holds no blank.
            let inner = name.as_encoded_bytes().replace(" ", if machine.target == "uxn" { "_" } else { " " });
            let outer = Path::new(&name).join(&name).with_extension("s");
            sandbox.write(outer.with_file_name(inner.to_os_str().unwrap()), machine.source());
            let found = results(sandbox.write(&outer, line(machine.include, &inner)), command, &outer);
            assert_eq!(found[1], clean, "{command}");
            if let [_, _, _, _, line_map, _, depfile] = &found[..] {
                assert!(serde_json::from_slice::<serde_json::Value>(line_map).unwrap()["lines"].is_array());
                assert!(depfile.contains_str(inner.replace(" ", "\\ ")), "{}", depfile.as_bstr());
                let messages = run(sandbox.write(&outer, "?nowhere"), command, &outer).stderr;
                let first: serde_json::Value = serde_json::from_slice(messages.lines().next().unwrap()).unwrap();
                assert_eq!(first["file"], *outer.to_string_lossy());
            }
        }
    });
}

#[test]
fn any_name_serves_as_the_value_of_a_flag() {
    for name in awkward_names() {
        let sandbox = Sandbox::new();
        sandbox
            .write("a.s", "include \"b.s\"")
            .write(Path::new(&name).join("b.s"), "ret")
            .write("polyasm.toml", "target = 'z80'");
        let joined = |flag: &str, ending: &str| [flag.as_ref(), &*name, ending.as_ref()].join("".as_ref());
        for command in [&["build"][..], &["z80asm", "-b"]] {
            let flags = [joined("-I", ""), joined("-o", ".bin"), "a.s".into()];
            assert!(sandbox.command(POLYASM).args(command).args(flags).status().unwrap().success());
            assert_eq!(sandbox.read(joined("", ".bin")), [0xc9]);
            fs::remove_file(sandbox.path(joined("", ".bin"))).unwrap();
        }
    }
}

#[test]
fn lists_settings_and_symbols_may_come_from_windows() {
    let sandbox = Sandbox::new();
    let saved = |text: &[u8], line_end| [BOM, text.replace("\n", line_end).trim_ascii_end()].concat();
    sandbox.write("a.s", ":main dat 1").write("b b.s", "dat 2").write("a.asm", "here: jp here").write("b b.asm", "ret");
    for line_end in ["\r\n", "\r"] {
        sandbox.write("list", saved(b"a.s\n\nb b.s\n", line_end));
        assert_eq!(program(&sandbox, "nos_link -l none -o out -i IN", "list"), [0, 1, 0, 2]);
        sandbox.write("list", saved(b"a.asm\n\n; caf\xe9\nb b.asm\n", line_end));
        assert_eq!(program(&sandbox, "z80asm -b -oout IN", "@list"), [0xc3, 0, 0, 0xc9]);
    }
    for (target, source, name) in [("z80", "a.asm", "here:"), ("dcpu16", "a.s", "main")] {
        sandbox.succeed(&format!("polyasm build -t {target} {source} -o a.bin --sym a.sym"));
        let command = format!("polyasm dis -t {target} --sym a.sym a.bin");
        let clean = sandbox.succeed(&command);
        assert!(clean.contains(name));
        assert_eq!(sandbox.write("a.sym", saved(&sandbox.read("a.sym"), "\r\n")).succeed(&command), clean);
    }
    sandbox.write("polyasm.toml", saved("# café\ntarget = 'z80'\nsources = ['b b.asm']\n".as_bytes(), "\r\n"));
    assert_eq!(program(&sandbox, "build -o IN", "out"), [0xc9]);
}

#[test]
fn threads_locale_and_time_zone_change_nothing() {
    let sandbox = Sandbox::new();
    let names = Vec::from_iter((0..40).map(|number| format!("m{number}.asm")));
    for (number, name) in names.iter().enumerate() {
        let source =
            format!("public I{number}\nlocal x\nsection s{}\nI{number}:\nx: cp (5)\nfloat 1.5\njp x", number % 3);
        sandbox.write(name, source);
    }
    let build = "build -t z80 -o - --listing - --map - --line-map - --sym - --depfile -";
    for command in [build, "build -t z80 -f lib -o -", "z80asm -b -o/dev/stdout"] {
        let under = |settings: &str| sandbox.run(&format!("{settings} polyasm {command} {}", names.join(" ")));
        let first = under("POLYASM_JOBS=1 LC_ALL=C TZ=UTC");
        assert!(first.status.success() && !first.stdout.is_empty(), "{first:?}");
        assert_eq!(under("POLYASM_JOBS=7 LC_ALL=tr_TR.ISO-8859-9 TZ=Pacific/Chatham"), first, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn a_source_saves_nothing_through_a_link() {
    let sandbox = Sandbox::new();
    sandbox.write("outside/old.bin", "old").write("inside/main.asm", "old");
    let links = [
        ("../outside", "folder"),
        ("../outside/old.bin", "old.bin"),
        ("../outside/new.bin", "new.bin"),
        ("main.asm", "own.bin"),
    ];
    for (target, link) in links {
        std::os::unix::fs::symlink(target, sandbox.path("inside").join(link)).unwrap();
    }
    for name in ["folder/new.bin", "folder/../outside/new.bin", "old.bin", "new.bin", "own.bin"] {
        sandbox.write("inside/a.z80", format!(" output \"{name}\"\n nop"));
        let mut command = sandbox.command(crate::support::POLYASM);
        let output = command
            .current_dir(sandbox.path("inside"))
            .args(["build", "--dialect", "classic", "a.z80"])
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("a source may not save"), "{name}: {output:?}");
    }
    assert!(!sandbox.path("outside/new.bin").exists());
}
