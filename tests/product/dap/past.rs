//! Going back, and what that must not undo or repeat.

use serde_json::json;

use super::client::Client;
use crate::support::Sandbox;

fn with_source(name: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, text);
    sandbox
}

#[test]
fn a_replay_takes_the_same_input_and_prints_nothing_again() {
    let sandbox = with_source("a.z80", "main: in a,(1) ; #read\n out (1),a\n cp 10\n jr nz,main\n halt ; #end\n");
    let mut client = Client::debug(&sandbox, "a.z80");
    client.break_at("a.z80", "end", json!({}));
    client.ask("continue", json!({ "threadId": 1 }));
    client.await_console("waits for input");
    client.evaluate(">é!");
    assert_eq!(client.event("stopped")["reason"], "breakpoint");
    let refreshes = client.number("r");
    assert_eq!(client.go("reverseContinue"), "entry read");
    assert_eq!(client.go("continue"), "breakpoint end");
    assert_eq!(client.number("r"), refreshes);
    assert_eq!(client.finish(), 0);
    assert_eq!(client.stdout, "é!\n");
}

#[test]
fn a_program_that_polls_gets_its_key_at_the_same_cycle_again() {
    let source = " .ent main\nmain: SKPDN TTI ; #poll\n JMP main\n DIAS 0, TTI\n HALT ; #end\n";
    let sandbox = with_source("a.s", source);
    let mut client = Client::debug(&sandbox, "-t nova a.s");
    client.break_at("a.s", "end", json!({}));
    client.ask("continue", json!({ "threadId": 1 }));
    client.await_console("waits for input");
    client.evaluate(">A");
    client.event("stopped");
    let cycles = client.number("cycles");
    assert_eq!(client.go("reverseContinue"), "entry poll");
    assert_eq!(client.go("continue"), "breakpoint end");
    assert_eq!((client.number("ac0"), client.number("cycles")), (65, cycles));
}

#[test]
fn a_file_is_written_once_and_read_as_it_was() {
    let source =
        "|a0 @File &vector $2 &success $2 &stat $2 &delete $1 &append $1 &name $2 &length $2 &read $2 &write $2
|0100 @main ;name .File/name DEO2 #0001 .File/length DEO2 ;got .File/read DEO2 ( #read )
    ;name .File/name DEO2 #01 .File/append DEO ;name .File/write DEO2
    BRK ( #end )
@name \"log 00 @got $1";
    let sandbox = with_source("a.tal", source);
    sandbox.write("log", "A");
    let mut client = Client::debug(&sandbox, "a.tal --dir .");
    client.break_at("a.tal", "end", json!({}));
    client.go("continue");
    assert_eq!(sandbox.read_text("log"), "Al");
    sandbox.write("log", "changed");
    client.guard("got", "write");
    assert_eq!(client.go("reverseContinue"), "data breakpoint read");
    assert_eq!(client.number("byte(got)"), 0);
    client.go("continue");
    assert_eq!(client.go("continue"), "breakpoint end");
    assert_eq!((client.number("byte(got)"), sandbox.read_text("log")), (65, "changed".into()));
}

#[test]
fn a_tape_keeps_what_a_dropped_future_has_punched() {
    let source = " .ent main\nmain: SUBZL 0, 0\n DOAS 0, PTP ; #punch\n HALT ; #end\n";
    let sandbox = with_source("a.s", source);
    let mut client = Client::debug(&sandbox, "-t nova a.s --punch tape");
    client.break_at("a.s", "end", json!({}));
    client.go("continue");
    assert_eq!(client.go("stepBack"), "step punch");
    client.set("Registers", "ac0", "7 (0x1)").unwrap();
    client.go("continue");
    client.ask("disconnect", json!({}));
    assert_eq!(sandbox.read("tape"), [1, 7]);
}

#[test]
fn the_writer_is_found_millions_of_instructions_later() {
    let source = "main: ld a,7\n ld (victim),a ; #culprit\n ld c,12\nwait: dec de\n ld a,d\n or e\n jr nz,wait\n dec c\n jr nz,wait
 jp $9000 ; #crash\nvictim: defb 0\n";
    let sandbox = with_source("a.z80", source);
    let mut client = Client::debug(&sandbox, "a.z80");
    assert_eq!(client.go("continue"), "exception crash");
    assert!(
        client.ask("exceptionInfo", json!({ "threadId": 1 }))["description"].as_str().unwrap().contains("runs off")
    );
    assert_eq!(client.go("next"), "exception crash");
    assert_eq!(client.go("stepBack"), "step crash");
    client.guard("victim", "write");
    assert_eq!(client.go("reverseContinue"), "data breakpoint culprit");
    assert_eq!((client.number("a"), client.number("cycles")), (7, 7));
    client.ask("setDataBreakpoints", json!({ "breakpoints": [] }));
    assert_eq!(client.go("continue"), "exception crash");
    assert_eq!(client.finish(), 1);
}
