//! Every feature, on every target.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::editor::Editor;
use crate::support::Sandbox;

const MAIN: &str = "src é/main.s";
const LIBRARY: &str = "src é/lib.inc";

/// The library defines the macro `visit` on line 1 and `helper` on its last line. The program uses `helper` on lines 3
/// and 4, in a macro's argument where there are such, and names it in a comment.
struct Sample {
    target: &'static str,
    main: &'static str,
    library: &'static str,
    /// What a hover on `helper` says.
    value: &'static str,
    /// An instruction, and the last line of a hover on it.
    instruction: (&'static str, &'static str),
    /// The start of each, and all of it.
    keywords: &'static [(&'static str, &'static str)],
    /// A line that uses the undefined name `nowhere`.
    fault: &'static str,
}

const SAMPLES: [Sample; 5] = [
    Sample {
        target: "uxn",
        main: "~lib.inc ( helper 🙂 )\n@main INC2\n( 🙂 ) helper\n;helper visit !main\n",
        library: "%visit { JSR2 }\n#01\n@helper JMP2r",
        value: "label helper = 0x0102 (258)",
        instruction: ("INC2", "0x0103: 21"),
        keywords: &[("SW", "SWP2kr")],
        fault: ";nowhere",
    },
    Sample {
        target: "dcpu16",
        main: ".include \"lib.inc\" ; helper\n:main ife a, b\njsr helper\nvisit(helper)\n",
        library: ".macro visit(where)\njsr where\n.endmacro\n:helper set pc, pop",
        value: "label helper = 0x0007 (7)",
        instruction: ("ife", "0x0008: 0412, cycles: 2/3"),
        keywords: &[("HW", "HWI"), (".inc", ".include"), (".", ".word")],
        fault: "jsr nowhere",
    },
    Sample {
        target: "audr32",
        main: ".include \"lib.inc\" ; helper\nmain: ret\ncall helper\nvisit helper\n",
        library: ".macro visit(where)\ncall where\n.endmacro\nhelper: ret",
        value: "label helper = 0x40330000 (1077084160)",
        instruction: ("ret", "0x40330002: 08 00"),
        keywords: &[("pu", "push"), ("#inc", "#incbin")],
        fault: "call nowhere",
    },
    Sample {
        target: "nova",
        main: ".include \"lib.inc\" ; helper\nmain: HALT\nJSR helper\nvisit(helper)\n",
        library: ".macro visit(where)\nJSR where\n.endmacro\nhelper: JMP 0, 3",
        value: "label helper = 000400 (256)",
        instruction: ("HALT", "000401: 063077"),
        keywords: &[("MOVZ", "MOVZL#"), (".ws", ".wstr")],
        fault: "JSR nowhere",
    },
    Sample {
        target: "z80",
        main: "include \"lib.inc\" ; helper\nmain: djnz main\ncall helper\nvisit helper\n",
        library: "visit macro where\ncall where\nendm\nhelper: ret",
        value: "label helper = 0x0000 (0)",
        instruction: ("djnz", "0x0001: 10 fe, cycles: 13/8"),
        keywords: &[("ldi", "ldir"), ("DEF", "DEFB")],
        fault: "call nowhere",
    },
];

impl Sample {
    fn sandbox(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("polyasm.toml", format!("target = '{}'\nsources = ['{MAIN}']\n", self.target));
        sandbox.write(MAIN, self.main).write(LIBRARY, self.library);
        sandbox
    }

    fn check_questions(&self, editor: &mut Editor) {
        let definition = format!("{LIBRARY}:{}", self.library.lines().count());
        let call = (MAIN, "vis¦it");
        let last_use = &format!("{}¦", &self.main[..self.main.rfind("helper").unwrap()]);
        assert_eq!(editor.places("definition", (MAIN, last_use)), [definition], "{}", self.target);
        assert_eq!(editor.places("definition", call), [format!("{LIBRARY}:1")]);
        assert_eq!(editor.places("references", (LIBRARY, "helper")), [3, 4].map(|line| format!("{MAIN}:{line}")));
        assert!(editor.hover((MAIN, last_use)).starts_with(self.value), "{}", editor.hover((MAIN, last_use)));
        assert_eq!(editor.hover((MAIN, self.instruction.0)).lines().last(), Some(self.instruction.1));
        assert!(editor.hover(call).starts_with("macro visit\n0"), "{}", editor.hover(call));

        let names = |list: Value| Vec::from_iter(list.as_array().unwrap().iter().map(|symbol| symbol["name"].clone()));
        assert_eq!(names(editor.ask("documentSymbol", (LIBRARY, ""), json!({})).unwrap()), ["visit", "helper"]);
        assert_eq!(names(editor.request("workspace/symbol", json!({ "query": "HLP" })).unwrap()), ["helper"]);
    }
}

#[test]
fn questions_are_answered_with_and_without_errors() {
    for sample in SAMPLES {
        let sandbox = sample.sandbox();
        let mut editor = Editor::start(&sandbox);
        editor.open(MAIN);
        assert_eq!(editor.diagnostics(), [""; 0]);
        sample.check_questions(&mut editor);
        let runaway = ".macro again\nagain\n.endmacro\nagain";
        for fault in [sample.fault, runaway, "#1 ] +", "~gone", ".include \"gone\"", ".macro open", "( \"open"] {
            editor.set(MAIN, &format!("{}{fault}", sample.main));
            sample.check_questions(&mut editor);
        }
    }
}

#[test]
fn diagnostics_are_those_of_check_and_follow_unsaved_text() {
    for sample in SAMPLES {
        let sandbox = sample.sandbox();
        let mut editor = Editor::start(&sandbox);
        let faulty = format!("{}\n{}\n", sample.library, sample.fault);
        editor.set(LIBRARY, &faulty);
        let shown = editor.diagnostics();
        assert_eq!(editor.places("definition", (LIBRARY, "nowhere")), [""; 0], "{}", sample.target);
        editor.close(LIBRARY);
        assert_eq!(editor.diagnostics(), [""; 0]);
        assert_eq!(std::fs::read_dir(sandbox.path("src é")).unwrap().count(), 2, "the server writes nothing");

        let checked = sandbox.write(LIBRARY, faulty).fail("polyasm check --message-format short", 1);
        assert_eq!(
            Vec::from_iter(shown.iter().map(|text| text.replace('\n', "; "))),
            [checked.trim_end().replace(" error:", "")]
        );
        assert_eq!(editor.diagnostics(), shown);
    }
}

#[test]
fn a_rename_reaches_every_file_and_argument_but_no_comment() {
    for sample in SAMPLES {
        let sandbox = sample.sandbox();
        let mut editor = Editor::start(&sandbox);
        let main = format!("{}{}", sample.main, sample.fault);
        editor.set(MAIN, &main);
        editor.rename((LIBRARY, "helper"), "aide").unwrap();
        editor.rename((MAIN, "visit"), "go").unwrap();
        let renamed = |text: &str| text.replace("helper", "aide").replace("visit", "go");
        assert_eq!(editor.text(MAIN), renamed(&main).replacen("aide", "helper", 1));
        assert_eq!(editor.text(LIBRARY), renamed(sample.library));
        assert!(editor.rename((LIBRARY, "aide"), "main").is_err(), "{}", sample.target);
        assert_eq!(editor.rename((LIBRARY, "aide"), "a b"), Err("`a b` is not a name".into()));
    }
}

#[test]
fn names_and_keywords_are_completed() {
    for sample in SAMPLES {
        let sandbox = sample.sandbox();
        let mut editor = Editor::start(&sandbox);
        for (start, all) in [("he", "helper"), ("vi", "visit")].iter().chain(sample.keywords) {
            editor.set(MAIN, &format!("{}  {start}", sample.main));
            editor.complete((MAIN, &format!("  {start}¦")), all);
            assert_eq!(editor.text(MAIN), format!("{}  {all}", sample.main));
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 6, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn half_typed_source_gets_answers(edits in prop::collection::vec((any::<[Index; 2]>(), "[ -~\n\ré🙂]{0,3}"), 8)) {
        for sample in SAMPLES {
            let sandbox = sample.sandbox();
            let mut editor = Editor::start(&sandbox);
            let mut text = format!("{}\n{}", sample.library, sample.main);
            for ([at, cursor], typed) in &edits {
                let at = text.floor_char_boundary(at.index(text.len()));
                text.replace_range(at..text.ceil_char_boundary(at + 2), typed);
                editor.set(MAIN, &text);
                let needle = format!("{}¦", &text[..text.floor_char_boundary(cursor.index(text.len()))]);
                for method in ["hover", "definition", "completion", "prepareRename", "documentSymbol"] {
                    editor.ask(method, (MAIN, &needle), json!({})).unwrap();
                }
                _ = editor.ask("rename", (MAIN, &needle), json!({ "newName": "other" }));
            }
        }
    }
}
