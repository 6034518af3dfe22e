//! `polyasm lsp`: the language server on standard input and output.

use std::io::{self, BufRead, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lsp_server::Message;

use super::host::real_host;
use crate::lsp::Server;

/// How soon a change on disk is noticed while the editor says nothing.
const IDLE_CHECK: Duration = Duration::from_secs(1);

/// The protocol asks for a failure if the editor leaves without a shutdown.
pub fn run() -> ExitCode {
    let is_orderly = serve(io::BufReader::new(io::stdin()), io::stdout()).unwrap_or(false);
    if is_orderly { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Serves one editor. Says whether it asked for a shutdown before it left.
fn serve(input: impl BufRead + Send + 'static, mut output: impl Write) -> io::Result<bool> {
    let inbox = read_ahead(input);
    let mut server = Server::new(real_host());
    loop {
        // Edits that queue up during a build share the next one.
        let first = match inbox.recv_timeout(IDLE_CHECK) {
            Err(RecvTimeoutError::Disconnected) => return Ok(server.is_shut_down()),
            received => received.ok(),
        };
        for message in first.into_iter().chain(inbox.try_iter()) {
            match message {
                Message::Notification(notification) if notification.method == "exit" => {
                    return Ok(server.is_shut_down());
                }
                Message::Notification(notification) => server.take_notice(notification),
                Message::Request(request) => {
                    server.refresh().try_for_each(|message| message.write(&mut output))?;
                    Message::from(server.answer(request)).write(&mut output)?;
                }
                Message::Response(_) => {}
            }
        }
        server.refresh().try_for_each(|message| message.write(&mut output))?;
    }
}

/// What is not a message is passed over.
fn read_ahead(mut input: impl BufRead + Send + 'static) -> Receiver<Message> {
    let (sender, inbox) = mpsc::channel();
    thread::spawn(move || {
        loop {
            match Message::read(&mut input).map(|message| message.map(|message| sender.send(message))) {
                Ok(Some(Ok(()))) => {}
                Err(error) if error.kind() == ErrorKind::InvalidData => {}
                _ => return,
            }
        }
    });
    inbox
}
