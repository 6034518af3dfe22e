//! `polyasm test`: the examples' own tests, and what its verdicts may not depend on.

use crate::support::Sandbox;

#[test]
fn every_example_passes_its_tests() {
    for machine in ["uxn", "dcpu16", "nova", "audr32", "z80"] {
        let output = Sandbox::with_example(machine).run("polyasm test");
        assert!(output.status.success() && output.stderr.is_empty(), "{machine}: {output:?}");
    }
}

#[test]
fn nothing_depends_on_the_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "peek: bit 7,h\nret z\nld a,(hl)\nret\n");
    sandbox.write(
        "a.test.toml",
        "sources = ['a.z80']
         [[test]]
         name = 'fails late, and often'
         call = 'peek'
         for = { x = '0..0xf000' }
         set = { hl = 'x' }
         expect = ['x < 0x9000 || x % 1000']",
    );
    let results = [1, 2, 7].map(|jobs| {
        let output = sandbox.run(&format!("polyasm test --jobs {jobs} --coverage lines.info"));
        (output.stdout, String::from_utf8(output.stderr).unwrap(), sandbox.read_text("lines.info"))
    });
    assert!(results.iter().all(|result| *result == results[0]));
    let (_, messages, coverage) = &results[0];
    assert!(messages.contains("x = 37000") && messages.matches("reads-unset").count() == 1, "{messages}");
    assert!(coverage.contains("DA:1,37001"), "{coverage}");
}

#[test]
fn the_seed_chooses_the_junk() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.z80", "leaf: ret")
        .write("a.test.toml", "sources = ['a.z80']\n[[test]]\nname = 't'\ncall = 'leaf'\nexpect = ['hl == 0']");
    let [first, again, other] = [1, 1, 2].map(|seed| sandbox.fail(&format!("polyasm test --seed {seed}"), 1));
    assert!(first == again && first != other);
}

#[test]
fn a_junit_report_is_xml_whatever_the_names() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "halt").write("b.test.toml", "unknown = 1");
    sandbox.write(
        "a.test.toml",
        "sources = ['a.z80']\n[[test]]\nname = \"<&\\\"\\u0001>\"\nstdout = ']]>'\n[[test]]\nname = 'fine'",
    );
    sandbox.fail("polyasm test --junit report.xml", 1);
    let report = sandbox.read_text("report.xml");
    let mut reader = quick_xml::Reader::from_str(&report);
    let mut tags = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(tag) | quick_xml::events::Event::Empty(tag) => {
                tags.push(tag.attributes().map(Result::unwrap).count())
            }
            quick_xml::events::Event::Eof => break,
            _ => {}
        }
    }
    // The whole; a suite with a failure and a pass; and one with an error.
    assert_eq!(tags, [3, 4, 2, 1, 2, 4, 2, 1]);
    assert!(report.contains(r#"<testsuites tests="3" failures="1" errors="1">"#) && !report.contains('\u{1}'));
}

#[test]
fn a_report_never_replaces_a_file_that_was_read() {
    let sandbox = Sandbox::with_example("z80");
    for name in ["send.z80", "send.test.toml"] {
        let before = sandbox.read(name);
        assert!(sandbox.fail(&format!("polyasm test --junit {name}"), 1).contains(name));
        assert_eq!(sandbox.read(name), before);
    }
}
