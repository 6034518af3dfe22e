//! A spinner for a long build, and the table of `--timings`.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::ProgressBar;

use super::host::Timeline;
use crate::host::Phase;

const QUIET_TIME: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Runs `work`, which prints nothing. On a terminal, the phase is shown once it has run for a second.
pub fn showing<T>(timeline: &Timeline, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_is_working, stopped) = mpsc::channel();
        // Without a thread, the build only goes unseen.
        _ = thread::Builder::new().spawn_scoped(scope, move || spin(timeline, &stopped));
        work()
    })
}

fn spin(timeline: &Timeline, stopped: &Receiver<()>) {
    let goes_on = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !goes_on(QUIET_TIME) {
        return;
    }
    let spinner = ProgressBar::new_spinner();
    while goes_on(TICK) {
        match timeline.current() {
            Some((phase, files @ 2..)) => spinner.set_message(format!("{}: {files} files done", name_of(phase))),
            Some((phase, _)) => spinner.set_message(name_of(phase)),
            None => {}
        }
        spinner.tick();
    }
    spinner.finish_and_clear();
}

pub fn timings(timeline: &Timeline) -> String {
    let mut times = Vec::from_iter(timeline.times().into_iter().map(|(phase, time)| (name_of(phase), time)));
    times.push(("total", times.iter().map(|&(_, time)| time).sum()));
    times.iter().map(|(step, time)| format!("{step:<10} {:>9.3} ms\n", time.as_secs_f64() * 1000.0)).collect()
}

fn name_of(phase: Phase) -> &'static str {
    match phase {
        Phase::Assemble => "assemble",
        Phase::Link => "link",
        Phase::Render => "format",
        Phase::Write => "write",
    }
}
