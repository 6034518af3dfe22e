//! `polyasm run`: its reports, its fence round the user's files, and its ways to end.

use std::io::Cursor;

use crate::support::Sandbox;

const TARGETS: [&str; 5] = ["uxn", "dcpu16", "nova", "audr32", "z80"];

/// Two calls of `inner` from `outer`, and one from the entry.
const NESTED: &str = "main: call outer\ncall inner\nhalt\nouter: call inner\ncall inner\nret\ninner: inc a\nret\n";

/// Writes `name`, reads it back, and prints how many bytes each step moved.
fn uxn_that_writes(name: &str) -> String {
    format!(
        "|100 ;name #a8 DEO2 #0001 #aa DEO2 ;name #ae DEO2 show ;name #a8 DEO2 #8000 #ac DEO2 show BRK
         @show #a3 DEI #30 ADD #18 DEO JMP2r @name \"{name} 00"
    )
}

fn pixels(png: Vec<u8>) -> (u32, u32, Vec<[u8; 3]>) {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    (frame.width, frame.height, bytes.as_chunks().0.to_vec())
}

#[test]
fn a_new_project_builds_runs_and_passes_its_tests() {
    for target in TARGETS {
        let sandbox = Sandbox::new();
        sandbox.succeed(&format!("polyasm new --target {target} ."));
        sandbox.succeed("polyasm build --deny all");
        assert!(sandbox.succeed("polyasm run --check --deny all").to_lowercase().starts_with("hello, "), "{target}");
        assert!(sandbox.succeed("polyasm test --deny all").ends_with("2 passed, 0 failed\n"), "{target}");
        assert!(sandbox.fail(&format!("polyasm new --target {target} ."), 1).contains("not empty"));
    }
}

#[test]
fn a_trace_has_a_line_for_each_instruction() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", NESTED).succeed("polyasm run a.z80 --trace trace.txt");
    let trace = sandbox.read_text("trace.txt");
    let lines = Vec::from_iter(trace.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    assert_eq!(lines.len(), 12);
    assert_eq!(lines[1], "17 0007 outer call inner sp=fffa [fffa]=0a [fffb]=00");
    assert_eq!(lines[2], "34 000e inner inc a af=0100");
}

#[test]
fn a_profile_gives_calls_and_cycles_with_and_without_callees() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", NESTED).succeed("polyasm run a.z80 --profile profile.txt");
    let profile = sandbox.read_text("profile.txt");
    let numbers_of = |name| {
        let row = profile.lines().find(|line| line.ends_with(name)).unwrap();
        Vec::from_iter(row.split_whitespace().filter_map(|word| word.parse::<u64>().ok()))
    };
    assert_eq!(
        [numbers_of(" main"), numbers_of(" outer"), numbers_of(" inner")],
        [[1, 38, 124], [1, 44, 72], [3, 42, 42]]
    );
}

#[test]
fn a_flame_graph_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tal", "|100 <a&b> BRK @<a&b> JMP2r").succeed("polyasm run a.tal --profile graph.svg");
    assert!(sandbox.read_text("graph.svg").contains("<title>&lt;a&amp;b&gt;: 1 cycles"));
}

#[test]
fn a_screenshot_has_a_pixel_for_each_of_the_machines() {
    let sandbox = Sandbox::new();
    // The ninth row of the Spectrum's bitmap is its thirty-third byte on. Its square is bright red on blue.
    sandbox.write("a.z80", "org $8000\nld a,$40\nld ($4020),a\nld a,$4a\nld ($5820),a\nret");
    sandbox.succeed("polyasm run --system zx48 a.z80 --screenshot zx.png");
    let (width, height, picture) = pixels(sandbox.read("zx.png"));
    assert_eq!(
        (width, height, picture[0], &picture[8 * 256..][..2]),
        (256, 192, [0xd7; 3], &[[0, 0, 255], [255, 0, 0]][..])
    );

    sandbox.write("a.asm", "mov r10, 4\nmov r8, 3\nmov r9, 2\nmov bx, 10\nint 0x10\njmp $");
    sandbox.succeed("polyasm run -t audr32 a.asm --screenshot audr32.png");
    let (width, height, picture) = pixels(sandbox.read("audr32.png"));
    assert_eq!((width, height, &picture[2 * 640 + 2..][..2]), (640, 480, &[[0; 3], [0, 255, 0]][..]));

    sandbox.write("a.tal", "|100 #0f00 #08 DEO2 #0010 #22 DEO2 #0008 #24 DEO2 #0001 #28 DEO2 #01 #2e DEO BRK");
    sandbox.succeed("polyasm run a.tal --screenshot uxn.png");
    let (width, height, picture) = pixels(sandbox.read("uxn.png"));
    assert_eq!((width, height, &picture[..2]), (16, 8, &[[0; 3], [255, 0, 0]][..]));
}

#[test]
fn an_old_file_is_read_only_unless_its_folder_is_offered() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tal", uxn_that_writes("old.txt")).write("old.txt", "kept");
    let output = sandbox.run("polyasm run a.tal");
    assert_eq!((&output.stdout[..], sandbox.read_text("old.txt")), (&b"01"[..], "kept".into()));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--dir"));
    assert_eq!(sandbox.succeed("polyasm run a.tal --dir ."), "11");
    assert_eq!(sandbox.read_text("old.txt"), "o");
}

#[test]
fn a_program_cannot_change_its_sources_or_the_project() {
    for name in ["a.tal", "polyasm.toml"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.tal", uxn_that_writes(name)).write("polyasm.toml", "sources = ['a.tal']");
        let before = sandbox.read(name);
        assert_eq!(sandbox.succeed("polyasm run --dir ."), "01");
        assert_eq!(sandbox.read(name), before);
    }
}

#[cfg(unix)]
#[test]
fn no_name_leads_out_of_the_folder_or_into_a_hidden_one() {
    let sandbox = Sandbox::new();
    sandbox.write("secret", "kept").write("inner/.git/config", "kept");
    std::os::unix::fs::symlink("../secret", sandbox.path("inner/link")).unwrap();
    std::os::unix::fs::symlink("..", sandbox.path("inner/up")).unwrap();
    std::os::unix::fs::symlink("../new", sandbox.path("inner/dangling")).unwrap();
    let absolute = sandbox.path("secret");
    for name in ["../secret", absolute.to_str().unwrap(), "link", "up/secret", "up/new", "dangling", ".git/config"] {
        assert_eq!(
            sandbox.write("a.tal", uxn_that_writes(name)).succeed("polyasm run a.tal --dir inner"),
            "00",
            "{name}"
        );
    }
    assert_eq!([sandbox.read_text("secret"), sandbox.read_text("inner/.git/config")], ["kept", "kept"]);
    assert!(!sandbox.path("new").exists());
}

#[cfg(unix)]
#[test]
fn with_hands_the_program_over_and_no_shell_reads_the_command() {
    let sandbox = Sandbox::new();
    sandbox.write("a b.z80", "defm \"hi\"");
    assert_eq!(sandbox.succeed("polyasm run 'a b.z80' --with cat"), "hi");
    assert_eq!(sandbox.succeed("polyasm run 'a b.z80' --with 'echo $HOME; {}'"), "$HOME; a b.bin\n");
    sandbox.fail("polyasm run 'a b.z80' --with 'sh -c \"exit 7\"'", 7);
}

#[cfg(unix)]
#[test]
fn the_reports_are_written_after_ctrl_c() {
    use std::io::Read;
    use std::process::Stdio;

    use crate::support::POLYASM;

    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "out (1),a\nagain: inc a\njr again");
    let mut command = sandbox.command(POLYASM);
    let mut child = command.args(["run", "a.z80", "--coverage", "lines.info"]).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert!(sandbox.command("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(sandbox.read_text("lines.info").contains("LH:3"));
}

#[test]
fn records_beyond_the_dcpu16s_memory_do_not_wrap() {
    let sandbox = Sandbox::new();
    sandbox.write("high.hex", ":020000040004F6\n:020000008B83F0\n:00000001FF\n");
    let message = sandbox.fail("polyasm run -t dcpu16 --image high.hex", 1);
    assert!(message.contains("no memory at 0x20000"), "{message}");
}

#[test]
fn every_format_of_a_program_runs_as_an_image() {
    for (target, source, formats) in [
        ("nova", "hello.asm", &["tape", "tape-start", "console", "aout", "raw", "ihex", "srec"][..]),
        ("audr32", "hello.asm", &["raw", "mf", "ihex", "srec"]),
        ("dcpu16", "hello.dasm", &["raw", "raw-le", "ihex", "srec"]),
        ("uxn", "hello.tal", &["raw", "ihex", "srec"]),
        ("z80", "hello.z80", &["ihex", "srec"]),
    ] {
        let sandbox = Sandbox::with_example(target);
        let printed = sandbox.succeed(&format!("polyasm run -t {target} {source}"));
        for format in formats {
            sandbox.succeed(&format!("polyasm build -t {target} -f {format} {source} -o image"));
            assert_eq!(
                sandbox.succeed(&format!("polyasm run -t {target} -f {format} --image image")),
                printed,
                "{target} {format}"
            );
        }
    }
}
