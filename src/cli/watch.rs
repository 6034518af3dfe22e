//! `--watch`: doing a command again whenever a file that it has read changes.

use std::process::ExitCode;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::console;
use super::host::Disk;
use crate::host::{Files, Recorder};
use crate::source::MessageFormat;

/// Ends only if the command line is bad from the start. A person gets a line after each round.
pub fn repeat(format: MessageFormat, mut command: impl FnMut(Arc<dyn Files>) -> ExitCode) -> ExitCode {
    let mut is_first = true;
    loop {
        let recorder = Arc::new(Recorder::new(Arc::new(Disk)));
        let status = command(recorder.clone());
        if is_first && status == ExitCode::from(console::BAD_COMMAND_LINE) {
            return status;
        }
        if format == MessageFormat::Human {
            let verdict = if status == ExitCode::SUCCESS { "finished" } else { "failed" };
            console::print_error(format!("{verdict}; waiting for a change\n"));
        }
        wait_for_change(&recorder);
        is_first = false;
    }
}

/// Prints how full the memory areas are, unless a program reads the messages as JSON.
pub fn show_areas(summary: Option<String>, format: MessageFormat) {
    if let Some(line) = summary.filter(|_| format != MessageFormat::Json) {
        console::print_error(line + "\n");
    }
}

/// Polls, which unlike the system's notices works alike for a file that is renamed into place, one whose folder does
/// not exist yet, and one on a network drive. Looking takes at most a twentieth of the time.
fn wait_for_change(recorder: &Recorder) {
    const PAUSE: Duration = Duration::from_millis(50);
    const MOST_WAITS_FOR_REST: usize = 20;
    let mut started = Instant::now();
    while recorder.agrees_with(&Disk) {
        thread::sleep(PAUSE.max(started.elapsed() * 20));
        started = Instant::now();
    }
    // A save may take several steps, but a file that never rests must not hold up the build.
    for _ in 0..MOST_WAITS_FOR_REST {
        let now = recorder.retaken();
        thread::sleep(PAUSE / 2);
        if now.agrees_with(&Disk) {
            break;
        }
    }
}
