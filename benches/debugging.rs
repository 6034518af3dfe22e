//! Times the debugger through `polyasm dap`: a run with breakpoints and history beside a plain one, and then steps back.

#[path = "../tests/product/dap/client.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod client;
#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::time::{Duration, Instant};

use client::Client;
use serde_json::json;
use support::{Sandbox, in_checkout};

const ROUNDS: usize = 3;
const STEPS_BACK: usize = 5;

/// Each runs for over 100 million instructions. The label is near its end, and the address is one that it never writes.
const PROGRAMS: [(&str, &str, &str, &str); 5] = [
    ("sieve.z80", "-D ROUNDS=300 --console-port 17", "hex", "0x3000"),
    ("sieve.nova", "-t nova -D ROUNDS=600", "digit", "0x7000"),
    ("sieve.tal", "", "print-byte", "0xf0"),
    ("fill.dasm", "", "done", "0x3000"),
    ("fill.audr32", "-t audr32", "done", "0x900000"),
];

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// In MiB. Only Linux tells.
fn peak_memory(client: &Client) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{}/status", client.adapter.id())).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    line.trim_end_matches("kB").trim().parse().ok().map(|kibibytes: u64| kibibytes >> 10)
}

fn main() {
    println!("program         plain, s  continue, s  ratio  slowest step back, ms  peak, MiB");
    for (source, flags, label, address) in PROGRAMS {
        let sandbox = Sandbox::new();
        sandbox.write(source, fs::read(in_checkout("benches/running").join(source)).expect("it is in the checkout"));
        let line = format!("{flags} {source}");
        let mut plain = Duration::MAX;
        let mut debugged = Duration::MAX;
        let mut step_back = Duration::MAX;
        let mut peak = None;
        for _ in 0..ROUNDS {
            plain = plain.min(timed(|| drop(sandbox.succeed(&format!("run {line}")))));
            let mut client = Client::debug(&sandbox, &line);
            client.ask("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": label }] }));
            let data = client.ask("dataBreakpointInfo", json!({ "name": address }));
            client.ask("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": data["dataId"] }] }));
            debugged = debugged.min(timed(|| assert_eq!(client.go("continue"), "function breakpoint ?")));
            assert!(client.number("cycles") > 100_000_000);
            let steps = (0..STEPS_BACK).map(|_| timed(|| assert_eq!(client.go("stepBack"), "step ?")));
            step_back = step_back.min(steps.max().unwrap_or_default());
            peak = peak.max(peak_memory(&client));
        }
        println!(
            "{source:<14}{:>10.3}{:>13.3}{:>7.2}{:>23.1}{:>11}",
            plain.as_secs_f64(),
            debugged.as_secs_f64(),
            debugged.div_duration_f64(plain),
            step_back.as_secs_f64() * 1000.0,
            peak.map_or("?".to_owned(), |peak| peak.to_string()),
        );
    }
}
