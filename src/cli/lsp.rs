//! `polyasm lsp`: the language server on standard input and output.

use std::io::{self, Write};
use std::process::{self, ExitCode};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::Args;

use super::framing::{forward_frames, write_frame};
use super::host::{SavedFiles, real_host};
use crate::host::Host;
use crate::lsp::Server;

/// How soon a change on disk is noticed while the editor says nothing.
const IDLE_CHECK: Duration = Duration::from_secs(1);
const PROCESS_CHECK: Duration = Duration::from_millis(250);

#[derive(Args)]
pub struct Flags {
    /// Use standard input and output, which is the only way
    #[arg(long)]
    stdio: bool,
    /// End when the process with this id does
    #[arg(long = "clientProcessId", value_name = "N")]
    client_process: Option<u32>,
}

impl Flags {
    /// The protocol asks for a failure if the editor leaves without a shutdown.
    pub fn run(self) -> ExitCode {
        if let Some(process) = self.client_process {
            end_with(process);
        }
        let mut server = Server::new(Host { files: Arc::new(SavedFiles), ..real_host() });
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || forward_frames(sender));
        let outcome = serve(&mut server, &inbox, &mut io::stdout());
        if outcome.is_ok() && server.is_shut_down() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn serve(server: &mut Server, inbox: &Receiver<Vec<u8>>, output: &mut impl Write) -> io::Result<()> {
    let mut send = |messages: Vec<String>| messages.iter().try_for_each(|text| write_frame(output, text.as_bytes()));
    loop {
        let first = match inbox.recv_timeout(IDLE_CHECK) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            received => received.ok(),
        };
        // Edits that queue up during a build share the next one.
        for message in first.into_iter().chain(inbox.try_iter()) {
            let known_process = server.client_process();
            let replies = server.receive(&message);
            // In a container, the editor's id is that of no process that we can see.
            if let Some(process) = server.client_process().filter(|&id| known_process.is_none() && is_running(id)) {
                end_with(process);
            }
            send(replies)?;
            if server.has_exited() {
                return Ok(());
            }
        }
        send(server.refresh())?;
    }
}

/// Our input need not close when the editor ends, since another of its children may hold the pipe.
fn end_with(process: u32) {
    thread::spawn(move || {
        while is_running(process) {
            thread::sleep(PROCESS_CHECK);
        }
        process::exit(1);
    });
}

#[cfg(unix)]
fn is_running(process: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let id = i32::try_from(process).ok().and_then(Pid::from_raw);
    id.is_some_and(|id| test_kill_process(id) != Err(rustix::io::Errno::SRCH))
}

/// Here only the end of the input tells.
#[cfg(not(unix))]
fn is_running(_process: u32) -> bool {
    true
}
