//! One program in each language: `main` calls `outer` three times, that calls `bump` in an included file, and a macro
//! there adds 1 to `counter`.

use serde_json::json;

use super::client::Client;
use crate::support::Sandbox;

struct Program {
    flags: &'static str,
    main: &'static str,
    included: &'static str,
    /// An expression for the value of `counter`.
    counter: &'static str,
}

const Z80_MAIN: &str = r#"
main:   call outer ; #call1
        call outer ; #call2
        call outer ; #call3
        halt ; #end
outer:  call bump ; #inner
        ret ; #leave
        include "bump.inc"
counter: defb 0
"#;
const Z80_INCLUDED: &str = "
tally:  macro
        ld a,(counter) ; #load
        inc a ; #add
        ld (counter),a ; #store
        endm
bump:   nop ; #first
        tally ; #use
        ret ; #return
";

const Z80: Program = Program { flags: "-t z80", main: Z80_MAIN, included: Z80_INCLUDED, counter: "byte(counter)" };
const CLASSIC: Program = Program { flags: "-t z80 --dialect classic", ..Z80 };

const UXN: Program = Program {
    flags: "-t uxn",
    main: "
|00 @counter $2
|0100
@main outer ( #call1 )
    outer ( #call2 )
    outer ( #call3 )
    BRK ( #end )
~bump.inc
@outer bump ( #inner )
    JMP2r ( #leave )
",
    included: "
%tally {
    .counter LDZ2 ( #load )
    INC2 ( #add )
    .counter STZ2 ( #store )
}
@bump POPk ( #first )
    tally ( #use )
    JMP2r ( #return )
",
    counter: "word(counter)",
};

const DCPU16: Program = Program {
    flags: "-t dcpu16",
    main: r#"
:main   jsr outer ; #call1
        jsr outer ; #call2
        jsr outer ; #call3
        set pc, pop ; #end
:outer  jsr bump ; #inner
        set pc, pop ; #leave
#include "bump.inc"
:counter dat 0
"#,
    included: "
.macro tally
        set a, [counter] ; #load
        add a, 1 ; #add
        set [counter], a ; #store
.endmacro
:bump   set b, 0 ; #first
        tally ; #use
        set pc, pop ; #return
",
    counter: "word(counter)",
};

const NOVA: Program = Program {
    flags: "-t nova",
    main: r#"
        .ent main
main:   JSR outer ; #call1
        JSR outer ; #call2
        JSR outer ; #call3
        HALT ; #end
outer:  MOV 3, 2
        JSR bump ; #inner
        JMP 0, 2 ; #leave
#include "bump.inc"
counter: 0
"#,
    included: "
.macro tally
        LDA 0, counter ; #load
        INC 0, 0 ; #add
        STA 0, counter ; #store
.endmacro
bump:   SUB 1, 1 ; #first
        tally ; #use
        JMP 0, 3 ; #return
",
    counter: "word(counter)",
};

const AUDR32: Program = Program {
    flags: "-t audr32 --origin 0x330000",
    main: r#"
main:   call outer ; #call1
        call outer ; #call2
        call outer ; #call3
        jmp $ ; #end
outer:  call bump ; #inner
        ret ; #leave
#include "bump.inc"
counter: .dword 0
"#,
    included: "
.macro tally
        mov bx, [32:counter] ; #load
        add bx, 1 ; #add
        mov [32:counter], bx ; #store
.endmacro
bump:   mov cx, 0 ; #first
        tally ; #use
        ret ; #return
",
    counter: "long(counter)",
};

impl Program {
    fn sandbox(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("main.s", self.main).write("bump.inc", self.included);
        sandbox
    }

    fn debug<'a>(&self, sandbox: &'a Sandbox) -> Client<'a> {
        Client::debug(sandbox, &format!("{} main.s", self.flags))
    }
}

fn steps(program: &Program) {
    let sandbox = program.sandbox();
    let mut client = program.debug(&sandbox);
    assert_eq!(client.stack(), ["main call1"]);
    assert_eq!(client.go("next"), "step call2");
    while client.go("stepIn") != "step first" {}
    assert_eq!(client.stack(), ["bump first", "outer inner", "main call2"]);
    let script = [
        ("next", "step use"),
        ("next", "step return"),
        ("stepBack", "step use"),
        ("stepIn", "step load"),
        ("next", "step add"),
        ("next instruction", "step store"),
        ("stepBack instruction", "step add"),
        ("stepBack", "step load"),
        ("stepOut", "step return"),
        ("stepOut", "step leave"),
        ("stepBack", "step inner"),
        ("stepOut", "step call3"),
        ("stepBack", "step call2"),
        ("stepBack", "step call1"),
        ("stepBack", "entry call1"),
    ];
    for (index, (command, stop)) in script.into_iter().enumerate() {
        assert_eq!(client.go(command), stop, "at step {index}");
    }
    assert_eq!(client.number(program.counter), 0);
    assert_eq!(client.finish(), 0);
}

fn breakpoints(program: &Program) {
    let sandbox = program.sandbox();
    let mut client = program.debug(&sandbox);
    assert_eq!(client.break_at("bump.inc", "add", json!({ "hitCondition": "2" }))["verified"], true);
    assert_eq!(client.go("continue"), "breakpoint add");
    assert_eq!(client.stack(), ["bump, in the macro tally add", "bump use", "outer inner", "main call2"]);
    assert_eq!(client.go("reverseContinue"), "entry call1");
    assert_eq!(client.go("continue"), "breakpoint add");
    assert_eq!(client.number(program.counter), 1);

    client.break_at("bump.inc", "use", json!({ "condition": format!("{} == 2", program.counter) }));
    assert_eq!(client.go("continue"), "breakpoint use");
    assert_eq!(client.stack()[2], "main call3");

    client.break_at("bump.inc", "return", json!({ "logMessage": format!("now {{{}}}!", program.counter) }));
    client.ask("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": "bump" }] }));
    assert_eq!(client.go("reverseContinue"), "function breakpoint first");
    client.ask("setFunctionBreakpoints", json!({ "breakpoints": [] }));
    let address =
        client.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"][0]["instructionPointerReference"].clone();
    client.ask("setInstructionBreakpoints", json!({ "breakpoints": [{ "instructionReference": address }] }));
    assert_eq!(client.go("reverseContinue"), "instruction breakpoint first");
    client.ask("setInstructionBreakpoints", json!({ "breakpoints": [] }));
    assert_eq!(client.finish(), 0);
    assert_eq!(client.console, "now 2 (0x2)!\nnow 3 (0x3)!\n");
}

fn data(program: &Program) {
    let sandbox = program.sandbox();
    let mut client = program.debug(&sandbox);
    client.break_at("main.s", "end", json!({}));
    assert_eq!(client.go("continue"), "breakpoint end");
    assert_eq!(client.variable("Labels", "counter")["value"], "3 (0x3)");
    assert!(client.variable("Labels", "outer").is_null());

    client.guard("counter", "write");
    assert_eq!(client.go("reverseContinue"), "data breakpoint store");
    assert_eq!(client.number(program.counter), 2);
    assert_eq!(client.go("continue"), "data breakpoint return");
    assert_eq!(client.number(program.counter), 3);
    client.guard("counter", "read");
    assert_eq!(client.go("reverseContinue"), "data breakpoint load");

    assert_eq!(client.set("Labels", "counter", "40 + 1").unwrap()["value"], "41 (0x29)");
    client.ask("setDataBreakpoints", json!({ "breakpoints": [] }));
    assert_eq!(client.go("continue"), "breakpoint end");
    assert_eq!(client.number(program.counter), 42);
    assert_eq!(client.go("stepBack"), "step call3");
    assert_eq!(client.number(program.counter), 2);
    assert_eq!(client.go("next"), "breakpoint end");
    assert_eq!(client.number(program.counter), 42);

    let here =
        client.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"][0]["instructionPointerReference"].clone();
    let listing =
        client.ask("disassemble", json!({ "memoryReference": here, "instructionOffset": -3, "instructionCount": 4 }));
    let rows = listing["instructions"].as_array().unwrap();
    assert_eq!((&rows[0]["symbol"], &rows[3]["address"]), (&json!("main"), &here));
    assert!(rows[..3].iter().all(|row| row["instruction"].as_str().unwrap().contains("outer")), "{listing}");
}

fn test(program: &Program) {
    let sandbox = program.sandbox();
    let flags = shlex::split(program.flags).unwrap();
    let more = flags.get(2).map(|flag| format!("{} = \"{}\"", &flag[2..], flags[3])).unwrap_or_default();
    let Program { counter, .. } = program;
    let text = format!(
        "target = \"{}\"\nsources = [\"main.s\"]\n{more}\n[[test]]\nname = \"adds\"\ncall = \"bump\"\nfor = {{ n = \"0..100\" }}\n\
         set = {{ \"{counter}\" = \"n\" }}\nexpect = [\"{counter} == n + 1 + (n == 70)\"]\n",
        flags[1]
    );
    sandbox.write("main.test.toml", text);
    let mut client = Client::launch(&sandbox, json!({ "testFile": "main.test.toml", "test": "adds" }));
    assert_eq!(client.stack(), ["bump first"]);
    assert_eq!(client.variable("Test", "n")["value"], "70 (0x46)");
    client.go("next");
    client.go("next");
    assert_eq!(client.evaluate(&format!("{counter} - old({counter})")), "1 (0x1)");
    assert_eq!(client.finish(), 1);
    assert!(
        client.console.contains("FAILED  adds") && client.console.contains("the left side is 71"),
        "{}",
        client.console
    );
}

macro_rules! machines {
    ($($name:ident: $program:ident),*) => {$(
        mod $name {
            #[test]
            fn steps_go_by_line_through_calls_and_macros_both_ways() {
                super::steps(&super::$program);
            }

            #[test]
            fn breakpoints_have_conditions_counts_and_messages() {
                super::breakpoints(&super::$program);
            }

            #[test]
            fn going_back_to_a_data_breakpoint_finds_the_writer() {
                super::data(&super::$program);
            }

            #[test]
            fn a_test_starts_at_its_first_failing_combination() {
                super::test(&super::$program);
            }
        }
    )*};
}

machines!(uxn: UXN, dcpu16: DCPU16, nova: NOVA, audr32: AUDR32, z80: Z80, classic: CLASSIC);
