//! The order of a session, and clients that get it wrong.

use serde_json::json;

use super::client::Client;
use crate::support::{Sandbox, file_uri};

const ENDLESS: &str = "main: inc a\n jr main\n";

#[test]
fn a_request_that_is_malformed_or_too_early_is_refused_and_the_session_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", ENDLESS).write("typo.z80", " call nowhere\n");
    let mut client = Client::connect(&sandbox);
    for body in ["{", "[]", "7", r#"{"seq":1,"type":"request"}"#] {
        client.send_body(body);
        assert_eq!(client.response()["success"], false);
    }
    assert!(client.request("threads", json!({})).unwrap_err().contains("initialize"));
    client.ask("initialize", json!({ "adapterID": "polyasm" }));
    client.event("initialized");
    let refused = [
        ("initialize", json!({}), "only one"),
        ("continue", json!({ "threadId": 1 }), "no program"),
        ("launch", json!({ "args": "a.z80" }), "bad arguments"),
        ("launch", json!({ "args": ["--nonsense"] }), "--nonsense"),
        ("launch", json!({ "args": ["typo.z80"] }), "typo.z80:1:7: `nowhere` is not defined"),
        ("launch", json!({ "args": ["a.z80", "-o", "-"] }), "only to regular files"),
        ("launch", json!({ "args": ["-t", "z80", "-"] }), "only regular files"),
        ("launch", json!({ "args": ["a.z80"], "cwd": "missing" }), "cannot enter"),
        ("launch", json!({ "test": "x" }), "go together"),
    ];
    for (command, arguments, words) in refused {
        let refusal = client.request(command, arguments).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    client.ask("launch", json!({ "args": ["a.z80"] }));
    client.ask("configurationDone", json!({}));
    assert_eq!(client.request("stackTrace", json!({ "threadId": 1 })).unwrap_err(), "notStopped");
    assert_eq!(client.go("pause"), "pause ?");
    let refused = [
        ("next", json!({ "threadId": 2 })),
        ("scopes", json!({ "frameId": 9 })),
        ("variables", json!({ "variablesReference": 0 })),
        ("evaluate", json!({ "expression": "1 / 0" })),
        ("readMemory", json!({ "memoryReference": "here", "count": 1 })),
        ("disassemble", json!({ "memoryReference": "0", "instructionCount": 1u64 << 40 })),
        ("setBreakpoints", json!({ "breakpoints": [{ "line": -1 }] })),
        ("goto", json!({})),
    ];
    for (command, arguments) in refused {
        assert!(client.request(command, arguments).is_err(), "{command}");
    }
    client.ask("disconnect", json!({}));
    assert!(client.adapter.wait().unwrap().success());
}

#[test]
fn breakpoints_may_come_before_the_launch_and_count_from_0() {
    let sandbox = Sandbox::new();
    sandbox.write("a b.z80", ENDLESS);
    let uri = file_uri(&sandbox.path("a b.z80"));
    let mut client = Client::connect(&sandbox);
    client.ask("initialize", json!({ "linesStartAt1": false, "columnsStartAt1": false, "pathFormat": "uri" }));
    client.event("initialized");
    let set = client.ask("setBreakpoints", json!({ "source": { "path": uri }, "breakpoints": [{ "line": 1 }] }));
    let id = &set["breakpoints"][0]["id"];
    assert_eq!(set["breakpoints"][0]["verified"], false);
    client.ask("configurationDone", json!({}));
    client.ask("launch", json!({ "args": ["a b.z80"] }));
    let changed = client.event("breakpoint")["breakpoint"].clone();
    assert_eq!((&changed["id"], &changed["verified"], &changed["line"]), (id, &json!(true), &json!(1)));
    assert_eq!(client.event("stopped")["hitBreakpointIds"], json!([id]));
    let frame = client.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"][0].clone();
    assert_eq!((&frame["source"]["path"], &frame["line"], &frame["column"]), (&json!(uri), &json!(1), &json!(1)));
}

#[test]
fn a_client_that_vanishes_leaves_no_process() {
    let sandbox = Sandbox::new();
    let test = "sources = ['a.z80']\n[[test]]\nname = 'slow'\nmax-cycles = 1_000_000_000_000_000\n";
    sandbox.write("a.z80", ENDLESS).write("a.test.toml", test);
    let mut running = Client::debug(&sandbox, "a.z80");
    running.ask("continue", json!({ "threadId": 1 }));
    let mut launching = Client::connect(&sandbox);
    launching.ask("initialize", json!({}));
    let arguments = json!({ "testFile": "a.test.toml", "test": "slow" });
    launching
        .send_body(&json!({ "seq": 2, "type": "request", "command": "launch", "arguments": arguments }).to_string());
    for mut client in [running, launching] {
        drop(client.adapter.stdin.take());
        assert!(client.adapter.wait().unwrap().success());
    }
}

#[test]
fn without_debugging_a_fault_ends_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("a.z80", "main: nop ; #first\n jp $9000\n");
    let mut client = Client::connect(&sandbox);
    client.ask("initialize", json!({}));
    client.event("initialized");
    client
        .ask("launch", json!({ "args": ["a.z80", "--coverage", "lines.info"], "noDebug": true, "stopOnEntry": true }));
    client.break_at("a.z80", "first", json!({}));
    client.ask("configurationDone", json!({}));
    assert_eq!(client.event("exited")["exitCode"], 1);
    assert!(client.console.contains("runs off the program"));
    assert!(sandbox.read_text("lines.info").contains("DA:2,1"));
}
