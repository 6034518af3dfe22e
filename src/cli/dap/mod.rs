//! `polyasm dap`: the debug adapter on standard input and output.

mod launch;

use std::io;
use std::process::{self, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::framing::{forward_frames, write_frame};
use super::host::write_with_folders;
use crate::dap::{Adapter, Demand, Pace};
use crate::run::debug::Debugger;
use crate::source::{Diagnostics, Sources};

/// How long a launch may go on once the client has gone. To find the run of a test that fails can take hours.
const GRACE: Duration = Duration::from_secs(2);

struct Connection {
    adapter: Adapter,
    inbox: Receiver<Vec<u8>>,
    is_open: bool,
    /// A program is loaded, and has files to write before the process may end.
    has_program: Arc<AtomicBool>,
}

pub fn run() -> ExitCode {
    let mut connection = Connection::open();
    while connection.is_open {
        match connection.receive(Duration::MAX, None) {
            Some(Demand::Launch(launch)) => {
                if let Err(refusal) = launch::carry_out(&launch, &mut connection) {
                    connection.adapter.refuse_launch(refusal);
                }
            }
            Some(Demand::Quit) => connection.is_open = false,
            Some(Demand::Finish) | None => {}
        }
        connection.send();
    }
    ExitCode::SUCCESS
}

impl Connection {
    fn open() -> Self {
        let has_program = Arc::new(AtomicBool::new(false));
        let is_at_work = has_program.clone();
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            forward_frames(sender);
            thread::sleep(GRACE);
            if !is_at_work.load(Ordering::SeqCst) {
                process::exit(0);
            }
        });
        Self { adapter: Adapter::default(), inbox, is_open: true, has_program }
    }

    /// Sees to one message, if one comes in time.
    fn receive(&mut self, patience: Duration, debugger: Option<&mut Debugger>) -> Option<Demand> {
        let received = self.inbox.recv_timeout(patience);
        self.is_open &= received != Err(RecvTimeoutError::Disconnected);
        self.adapter.receive(&received.ok()?, debugger)
    }

    fn send(&mut self) {
        for message in self.adapter.take_messages() {
            self.is_open &= write_frame(&mut io::stdout(), message.to_string().as_bytes()).is_ok();
        }
    }

    /// Until the program ends or the client has had enough. Either way, its disks and reports are written.
    fn debug(&mut self, mut debugger: Debugger, sources: &Sources) {
        self.has_program.store(true, Ordering::SeqCst);
        let has_ended = loop {
            let pace = self.adapter.proceed(&mut debugger);
            self.send();
            let patience = match pace {
                Pace::Busy => Duration::ZERO,
                Pace::Slow => Duration::from_secs(1) / 60,
                Pace::Idle => Duration::MAX,
                Pace::Over => break true,
            };
            if self.receive(patience, Some(&mut debugger)).is_some() || !self.is_open {
                break false;
            }
        };
        let ran = debugger.finish();
        let mut diagnostics = Diagnostics::new(sources);
        diagnostics.report(write_with_folders(&ran.outputs));
        let status = if diagnostics.has_errors() { 1 } else { ran.status };
        let messages = diagnostics.to_text() + &ran.statistics.unwrap_or_default();
        self.is_open &= self.adapter.conclude(&mut debugger, &messages, has_ended.then_some(status));
    }
}
