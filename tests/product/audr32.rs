//! Audr32: the example, and the front door's manners.

use crate::support::Sandbox;

#[test]
fn the_example_points_at_its_greeting() {
    let sandbox = Sandbox::with_example("audr32");
    sandbox.succeed("a32asm -b 0 hello.asm");
    let image = sandbox.read("a.out");
    let [0x02, 0x02, 0x04, a, b, c, d, ..] = image[..] else { panic!("it does not start with `mov si, ...`") };
    assert_eq!(&image[u32::from_be_bytes([a, b, c, d]) as usize..], b"Hello, Audr32!\n\0");
}

#[test]
fn a_bad_command_line_holds_the_bad_word() {
    let sandbox = Sandbox::new();
    for flags in ["-b 100000000", "-b -0", "-b xyz", "-s 4294967296", "-s -0", "-s 1k", "-f elf", "-oout", "-o"] {
        let word = flags.rsplit(' ').next().unwrap();
        assert!(sandbox.fail(&format!("a32asm in.asm {flags}"), 2).contains(word), "{flags}");
    }
}
