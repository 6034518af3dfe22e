//! What the server reads from the text of each dialect: tokens, hints, folds, highlights and calls.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::editor::{Editor, items, start};
use crate::support::Sandbox;

const MAIN: &str = "main.s";

/// Each has the constant `SIZE`, and the routine `main`, which calls `helper`. So does the macro `visit`, if there are
/// macros, and a branch that is not taken, if there are conditions.
struct Sample {
    keys: &'static str,
    text: &'static str,
    /// Some lines of [`Editor::tokens`].
    tokens: &'static [&'static str],
    /// Each as `LINE:COLUMN LABEL`.
    hints: &'static [&'static str],
    /// First and last lines, counted from 1.
    folds: &'static [(u64, u64)],
    /// The words that are highlighted together with the first of them.
    block: &'static [&'static str],
}

const SAMPLES: [Sample; 8] = [
    Sample {
        keys: "target = 'uxn'",
        text: "\
\\3 \\@SIZE ( how many )
%visit {
  helper
}
( Starts here,
  and stays. )
@main .SIZE INC
  visit ?{
  helper
  } BRK
@helper
  #01 JMP2r \"é
",
        tokens: &[
            "\\3:macro.defaultLibrary \\@SIZE:variable.definition.readonly ( how many ):comment",
            "%visit:macro.definition",
            "  and stays. ):comment",
            "@main:function.definition .SIZE:variable.readonly INC:keyword",
            "#01:number JMP2r:keyword \"é:string",
        ],
        hints: &["7:6 13 bytes", "7:16 80 03 01", "8:11 60 00 07 20 00 03", "11:8 5 bytes"],
        folds: &[(2, 3), (5, 6), (7, 10), (8, 9), (11, 12)],
        block: &["?{", "}"],
    },
    Sample {
        keys: "target = 'dcpu16'\nloader = 'none'",
        text: "\
.equ SIZE, 3 ; how many
.macro visit()
  jsr helper
.endmacro
; Starts here,
; and stays.
:main set a, SIZE
  visit()
.if 0
  set pc, helper
.else
  jsr helper
.endif
:helper
  set pc, pop
",
        tokens: &[
            ".equ:macro.defaultLibrary SIZE:variable.definition.readonly 3:number ; how many:comment",
            "main:function.definition set:keyword a:variable.defaultLibrary SIZE:variable.readonly",
            "visit:macro",
            "set pc, helper:comment",
            ".else:macro.defaultLibrary",
        ],
        hints: &["7:6 6 words, 13 cycles", "8:10 7c20 0006, 4 cycles", "15:14 6381, 1 cycle"],
        folds: &[(2, 3), (5, 6), (7, 13), (9, 10), (11, 12), (14, 15)],
        block: &[".if", ".else", ".endif"],
    },
    Sample {
        keys: "target = 'dcpu16'\ndialect = 'community'",
        text: "\
define SIZE 3 ; how many
#macro visit() {
  jsr helper
}
; Starts here,
; and stays.
:main SET A, SIZE
  visit()
#ifdef NEVER
  set pc, helper
#end
  jsr helper
:helper
  hcf 0
  dw 1_000
",
        tokens: &[
            "define:macro.defaultLibrary SIZE:variable.definition.readonly 3:number ; how many:comment",
            "set pc, helper:comment",
            "hcf:keyword 0:number",
            "dw:macro.defaultLibrary 1_000:number",
        ],
        hints: &["7:6 3 words", "7:18 9001, 1 cycle", "15:11 03e8"],
        folds: &[(2, 3), (5, 6), (7, 12), (9, 10), (13, 15)],
        block: &["#ifdef", "#end"],
    },
    Sample {
        keys: "target = 'nova'\ndialect = 'dgnasm'",
        text: "\
.equ SIZE, 3 ; how many
.macro visit()
  JSR helper
.endmacro
; Starts here,
; and stays.
main: LDA 0, SIZE
  visit()
.if 0
  JMP helper
.endif
  JSR helper
helper:
  MOVZL# 0, 0, SZC
  JMP 0, 3
",
        tokens: &[
            "main:function.definition LDA:keyword 0:number SIZE:variable.readonly",
            "visit:macro",
            "JMP helper:comment",
            "MOVZL#:keyword 0:number 0:number SZC:variable.defaultLibrary",
        ],
        hints: &["7:6 3 words", "7:18 020003", "14:19 101132"],
        folds: &[(2, 3), (5, 6), (7, 12), (9, 10), (13, 15)],
        block: &[".macro", ".endmacro"],
    },
    Sample {
        keys: "target = 'nova'\ndialect = 'dg'",
        text: "\
SIZE= 3 ; how many
.NREL
; Starts here,
; and stays.
main: LDA 0,SIZE
.IFN 0
  JMP helper
.ENDC
  JSR helper
helper:
  MOVZL# 0,0,SZC
  .TXT /a;b/
.END main
left over
",
        tokens: &[
            "main:function.definition LDA:keyword 0:number SIZE:variable.readonly",
            "JMP helper:comment",
            "MOVZL#:keyword 0:number 0:number SZC:variable.defaultLibrary",
            ".TXT:macro.defaultLibrary /a;b/:string",
            "left over:comment",
        ],
        hints: &["5:6 2 words", "5:17 020003", "11:17 101132"],
        folds: &[(3, 4), (5, 9), (6, 7), (10, 14)],
        block: &[".IFN", ".ENDC"],
    },
    Sample {
        keys: "target = 'audr32'",
        text: "\
#define SIZE 3 ; how many
.macro visit()
  call helper
.endmacro
; Starts here,
; and stays.
main: mov ax, SIZE
  visit
.if 0
  jmp helper
.endif
  call helper
helper:
  ret
  .ascii \"some more text\"
",
        tokens: &[
            "#define:macro.defaultLibrary SIZE:variable.definition.readonly 3:number ; how many:comment",
            "main:function.definition mov:keyword ax:variable.defaultLibrary SIZE:variable.readonly",
            "jmp helper:comment",
            ".ascii:macro.defaultLibrary \"some more text\":string",
        ],
        hints: &["7:6 19 bytes", "14:6 08 00", "15:26 73 6f 6d 65 20 6d 6f 72 ... (14 bytes)"],
        folds: &[(2, 3), (5, 6), (7, 12), (9, 10), (13, 15)],
        block: &[".if", ".endif"],
    },
    Sample {
        keys: "target = 'z80'",
        text: "\
SIZE equ 3 ; how many
visit macro
  call helper
  endm
; Starts here,
// and stays.
main: ld a,SIZE : inc a
  visit
#if 0
  jp helper
#else
  call nz,helper
#endif
.helper
  ret
  public helper
",
        tokens: &[
            "SIZE:variable.definition.readonly equ:macro.defaultLibrary 3:number ; how many:comment",
            "visit:macro.definition macro:macro.defaultLibrary",
            "// and stays.:comment",
            "jp helper:comment",
            "call:keyword nz:variable.defaultLibrary helper:function",
        ],
        hints: &[
            "7:24 3e 03 3c, 11 cycles",
            "8:8 cd 09 00, 17 cycles",
            "12:17 c4 09 00, 17/10 cycles",
            "14:8 1 byte, 10 cycles",
        ],
        folds: &[(2, 3), (5, 6), (7, 13), (9, 10), (11, 12), (14, 16)],
        block: &["if", "else", "endif"],
    },
    Sample {
        keys: "target = 'z80'\ndialect = 'classic'",
        text: "\
SIZE equ 3 ; how many
  macro visit
  call helper
  endm
/* Starts here,
   and stays. */
main ld a,SIZE
  visit
  ifdef NEVER
  jp helper
  endif
.again call helper
helper
  ret
  end
left over
",
        tokens: &[
            "/* Starts here,:comment",
            "main:function.definition ld:keyword a:variable.defaultLibrary SIZE:variable.readonly",
            "jp helper:comment",
            ".again:function.definition call:keyword helper:function",
            "left over:comment",
        ],
        hints: &["7:15 3e 03, 7 cycles", "8:8 cd 08 00, 17 cycles", "13:7 1 byte, 10 cycles"],
        folds: &[(2, 3), (5, 6), (7, 12), (9, 10), (13, 16)],
        block: &["ifdef", "endif"],
    },
];

fn for_each_sample(check: impl Fn(&Sample, &mut Editor)) {
    for sample in &SAMPLES {
        println!("{}", sample.keys);
        let sandbox = Sandbox::new();
        sandbox.write("polyasm.toml", format!("sources = ['{MAIN}']\n{}", sample.keys));
        let mut editor = Editor::start(&sandbox);
        editor.set(MAIN, sample.text);
        assert_eq!(editor.diagnostics(), [""; 0]);
        check(sample, &mut editor);
    }
}

#[track_caller]
fn assert_has_all(found: &[String], wanted: &[&str]) {
    for line in wanted {
        assert!(found.iter().any(|other| other == line), "{line:?} is not in {found:#?}");
    }
}

#[test]
fn tokens_come_from_the_lexer_and_the_build() {
    for_each_sample(|sample, editor| {
        let tokens = editor.tokens(MAIN);
        assert_has_all(&tokens, sample.tokens);
        assert_eq!(editor.ask_of("semanticTokens/range", MAIN), editor.ask_of("semanticTokens/full", MAIN));
        editor.set(MAIN, &format!("\u{feff}\r\n{}", sample.text.replace('\n', "\r\n")));
        assert_eq!(editor.tokens(MAIN), tokens);
    });
}

#[test]
fn hints_give_bytes_cycles_and_the_sizes_of_routines() {
    for_each_sample(|sample, editor| {
        let hints = editor.ask_of("inlayHint", MAIN);
        let shown = |hint: &Value| {
            format!("{} {}", start(&json!({ "start": hint["position"] })), hint["label"].as_str().unwrap().trim_start())
        };
        assert_has_all(&Vec::from_iter(items(&hints).map(shown)), sample.hints);
    });
}

#[test]
fn a_line_with_an_error_shows_no_bytes() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.z80", " call nowhere\n nop");
    assert_eq!(
        Vec::from_iter(items(&editor.ask_of("inlayHint", "a.z80")).map(|hint| hint["position"]["line"].clone())),
        [1]
    );
}

#[test]
fn a_default_target_gives_way_to_the_ending() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start_with(&sandbox, json!({ "initializationOptions": { "defaultTarget": "nova" } }));
    editor.set("a.z80", " djnz $");
    editor.set("b.asm", " JMP .");
    assert!(editor.diagnostics().is_empty());
}

#[test]
fn routines_macros_branches_and_comments_fold() {
    for_each_sample(|sample, editor| {
        let folds = editor.ask_of("foldingRange", MAIN);
        let lines = |fold: &Value| (fold["startLine"].as_u64().unwrap() + 1, fold["endLine"].as_u64().unwrap() + 1);
        assert_eq!(Vec::from_iter(items(&folds).map(lines)), sample.folds);
    });
}

#[test]
fn a_routine_folds_within_the_branch_that_holds_its_label() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.z80", "one:\n nop\n if 1\n nop\ntwo:\n nop\n endif\n nop");
    let folds = [(0, 1), (2, 5), (4, 5)].map(|(first, last)| json!({ "startLine": first, "endLine": last }));
    assert_eq!(editor.ask_of("foldingRange", "a.z80"), json!(folds));
}

#[test]
fn a_name_is_highlighted_with_its_mentions_and_a_block_with_its_ends() {
    for_each_sample(|sample, editor| {
        let mut highlights = |needle| {
            let found = editor.ask("documentHighlight", (MAIN, needle), json!({})).unwrap();
            Vec::from_iter(items(&found).map(|mark| (editor.spelling(MAIN, &mark["range"]), mark["kind"].clone())))
        };
        assert_eq!(highlights("SIZE"), [("SIZE".to_owned(), json!(3)), ("SIZE".to_owned(), json!(2))]);
        assert_eq!(Vec::from_iter(highlights(sample.block[0]).into_iter().map(|(word, _)| word)), sample.block);
    });
}

#[test]
fn a_name_has_its_value_and_its_comment() {
    for_each_sample(|_, editor| {
        let size = editor.hover((MAIN, "SIZE"));
        assert!(size.starts_with("constant SIZE = 0") && size.ends_with("03 (3, 0b00000011)\nhow many"), "{size}");
        let main = editor.hover((MAIN, "main"));
        assert!(main.contains("\nStarts here,\nand stays."), "{main}");
    });
}

#[test]
fn calls_lead_to_routines_and_macros_and_back() {
    for_each_sample(|sample, editor| {
        let mut calls = |needle, method, end| {
            let item = editor.ask("prepareCallHierarchy", (MAIN, needle), json!({})).unwrap()[0].take();
            let found = editor.request(method, json!({ "item": item })).unwrap();
            let shown =
                |call: &Value| (call[end]["name"].as_str().unwrap().to_lowercase(), items(&call["fromRanges"]).count());
            Vec::from_iter(items(&found).map(shown))
        };
        let with_macro = |routine: &str| {
            let names = sample.text.contains("visit").then_some("visit").into_iter().chain([routine]);
            Vec::from_iter(names.map(|name| (name.to_owned(), 1)))
        };
        assert_eq!(calls("helper", "callHierarchy/incomingCalls", "from"), with_macro("main"));
        assert_eq!(calls("main", "callHierarchy/outgoingCalls", "to"), with_macro("helper"));
        assert_eq!(editor.ask("prepareCallHierarchy", (MAIN, "SIZE"), json!({})), Ok(Value::Null));
    });
}

#[test]
fn code_before_the_first_label_calls_as_its_file() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.set("a.tal", ";text print BRK\n@print POP2 JMP2r\n@text \"hi");
    let print = editor.ask("prepareCallHierarchy", ("a.tal", "print"), json!({})).unwrap()[0].take();
    let file = editor.request("callHierarchy/incomingCalls", json!({ "item": print })).unwrap()[0]["from"].take();
    assert_eq!(file["name"], "a.tal");
    let calls = editor.request("callHierarchy/outgoingCalls", json!({ "item": file })).unwrap();
    assert_eq!(Vec::from_iter(items(&calls).map(|call| &call["to"])), [&print]);
}

#[test]
fn a_near_name_is_mended() {
    for_each_sample(|sample, editor| {
        editor
            .set(MAIN, &sample.text.replace("SIZE\n", "SIZF\n").replace("SIZE :", "SIZF :").replace(".SIZE", ".SIZF"));
        assert_eq!(editor.fix(MAIN, 0).as_deref(), Some("Change `SIZF` to `SIZE`"));
        assert_eq!(editor.text(MAIN), sample.text);
    });
}

proptest! {
    #![proptest_config(Config {
        cases: 4,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn half_typed_source_gets_answers(
        edits in prop::collection::vec((any::<[Index; 2]>(), "[ -~\n\ré🙂]{0,3}"), 12),
    ) {
        for_each_sample(|sample, editor| {
            let mut text = sample.text.to_owned();
            for ([at, cursor], typed) in &edits {
                let at = text.floor_char_boundary(at.index(text.len()));
                text.replace_range(at..text.ceil_char_boundary(at + 2), typed);
                editor.set(MAIN, &text);
                for method in ["semanticTokens/full", "inlayHint", "foldingRange", "codeAction"] {
                    editor.ask_of(method, MAIN);
                }
                let needle = format!("{}¦", &text[..text.floor_char_boundary(cursor.index(text.len()))]);
                for method in ["hover", "documentHighlight", "prepareCallHierarchy"] {
                    editor.ask(method, (MAIN, &needle), json!({})).unwrap();
                }
            }
        });
    }
}
