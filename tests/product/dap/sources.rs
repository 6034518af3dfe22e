//! Code whose lines are hard to find: overlays, code that is moved, repeats, and images with no source at all.

use serde_json::json;

use super::client::Client;
use crate::support::Sandbox;

#[test]
fn overlays_at_one_address_keep_their_own_lines_and_names() {
    let sandbox = Sandbox::new();
    sandbox.write("main.dasm", ":main jsr one ; #call1\n jsr two ; #call2\n set pc, pop\n");
    sandbox.write("one.dasm", ":one set a, 0 ; #one\n jsr two ; #cross\n set b, 1 ; #back\n set pc, pop\n");
    sandbox.write("two.dasm", ":two set a, 0 ; #two\n set c, 2 ; #more\n set pc, pop\n");
    let mut client = Client::debug(&sandbox, "main.dasm --overlay one.dasm --overlay two.dasm");
    client.break_at("two.dasm", "two", json!({}));
    assert_eq!(client.go("continue"), "breakpoint two");
    assert_eq!(client.stack(), ["two two", "one cross", "main call1"]);
    client.clear("two.dasm");
    let script = [
        ("next", "step more"),
        ("stepOut", "step back"),
        ("stepBack", "step cross"),
        ("next", "step back"),
        ("stepOut", "step call2"),
        ("stepIn", "step two"),
    ];
    for (command, stop) in script {
        assert_eq!(client.go(command), stop);
    }
    client.ask("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": "one" }] }));
    assert_eq!(client.go("reverseContinue"), "function breakpoint one");
}

#[test]
fn a_block_copy_is_one_step_and_what_it_moves_has_lines() {
    let source = "main: ld hl,image\n ld de,$8000\n ld bc,2\n ldir ; #copy\n call $8000 ; #call\n halt
image:\n phase $8000\nmoved: inc a ; #moved\n ret\n dephase\n";
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", source);
    for dialect in ["z88dk", "classic"] {
        let mut client = Client::debug(&sandbox, &format!("a.z80 --dialect {dialect}"));
        client.break_at("a.z80", "copy", json!({}));
        assert_eq!(client.go("continue"), "breakpoint copy");
        assert_eq!(client.go("next"), "step call");
        assert_eq!((client.go("stepBack"), client.number("bc")), ("breakpoint copy".into(), 2));
        client.break_at("a.z80", "moved", json!({}));
        client.go("continue");
        assert_eq!(client.stack(), ["moved moved", "main call"]);
    }
}

#[test]
fn a_routine_that_jumps_back_through_a_register_is_stepped_over() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "main: call skip\n halt ; #end\nskip: pop hl\n jp (hl)\n");
    let mut client = Client::debug(&sandbox, "a.z80");
    assert_eq!(client.go("next"), "step end");
}

#[test]
fn a_breakpoint_moves_to_the_next_line_with_code_or_says_why_not() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "main: nop\n ; #comment\n halt\n defb 1 ; #data\n").write("b.z80", " nop ; #other\n");
    let mut client = Client::debug(&sandbox, "a.z80");
    assert_eq!(client.break_at("a.z80", "comment", json!({}))["line"], 3);
    let refusals = [
        ("a.z80", "data", json!({}), "no code on this line"),
        ("b.z80", "other", json!({}), "comes from this file"),
        ("a.z80", "comment", json!({ "condition": "mian" }), "did you mean `main`"),
        ("a.z80", "comment", json!({ "hitCondition": "often" }), "no count of hits"),
    ];
    for (file, tag, terms, words) in refusals {
        let breakpoint = client.break_at(file, tag, terms);
        assert!(
            breakpoint["verified"] == false && breakpoint["message"].as_str().unwrap().contains(words),
            "{breakpoint}"
        );
    }
}

#[test]
fn an_image_goes_by_instruction() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bin", [0x3c, 0x3c, 0x76]);
    let mut client = Client::debug(&sandbox, "-t z80 --image a.bin");
    for (command, a) in [("next", 1), ("stepIn", 2), ("stepBack", 1)] {
        assert_eq!((client.go(command), client.number("a")), ("step ?".into(), a));
    }
    let listing =
        client.ask("disassemble", json!({ "memoryReference": "0x1", "instructionOffset": -2, "instructionCount": 4 }));
    let texts =
        Vec::from_iter(listing["instructions"].as_array().unwrap().iter().map(|row| row["instruction"].clone()));
    assert_eq!(texts, ["??", "inc a", "inc a", "halt"]);
}

#[test]
fn memory_of_words_is_read_and_written_by_the_byte() {
    let sandbox = Sandbox::new();
    sandbox.write("a.dasm", ":main set pc, pop\n:table dat 0x1122, 0x3344\n:text dat \"hello\", 0\n");
    let mut client = Client::debug(&sandbox, "a.dasm");
    assert_eq!(client.variable("Labels", "text")["value"], "\"hello\"");
    let table = client.variable("Labels", "table");
    let reference = &table["memoryReference"];
    assert_eq!(
        client.ask("readMemory", json!({ "memoryReference": reference, "offset": 1, "count": 2 }))["data"],
        "IjM="
    );
    client.ask("writeMemory", json!({ "memoryReference": reference, "offset": 1, "data": "qrs=" }));
    assert_eq!(client.variable("Labels", "table")["value"], "11aa bb44");
    let element = json!({ "variablesReference": table["variablesReference"], "name": "[1]", "value": "5" });
    client.ask("setVariable", element);
    assert_eq!(client.number("word(table + 1)"), 5);
    assert!(client.set("Registers", "a", "70000").unwrap_err().contains("does not fit"));
    assert_eq!(client.ask("readMemory", json!({ "memoryReference": "0xffff", "count": 6 }))["unreadableBytes"], 4);
}

#[test]
fn an_address_from_before_the_call_of_a_test_can_be_set_and_guarded() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "main: inc hl\n ret\nbuffer: defb 1, 2\n");
    let tests = "sources = ['a.z80']\n[[test]]\nname = 't'\ncall = 'main'\nset = { hl = 'buffer' }\nkeeps = ['a']\n";
    sandbox.write("a.test.toml", tests);
    let mut client = Client::launch(&sandbox, json!({ "testFile": "a.test.toml", "test": "t" }));
    client.go("next");
    client.ask("setExpression", json!({ "expression": "byte(old(hl))", "value": "7" }));
    assert_eq!(client.number("word(buffer)"), 0x0207);
    assert_eq!(client.ask("dataBreakpointInfo", json!({ "name": "byte(old(hl))" }))["dataId"], "0x0002..0x0003");
}

#[test]
fn ports_are_not_among_the_labels_of_the_zero_page() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tal", "|10 @Console &vector $2\n|00 @buffer $20 @last $1\n|0100 @main .buffer .last BRK\n");
    let mut client = Client::debug(&sandbox, "a.tal");
    assert!(client.variable("Labels", "Console/vector").is_null());
    assert_eq!(client.variable("Labels", "buffer")["indexedVariables"], 0x20);
    assert_eq!(client.number("Console"), 0x10);
}
