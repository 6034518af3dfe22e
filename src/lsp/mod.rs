//! The language server.
//!
//! It has no parser of its own. Each open file belongs to a [`Build`](build::Build): a run of the real assembler on the
//! editor's unsaved text. An edit costs one plain run, for its diagnostics. The first question after that costs one
//! traced run, and later ones read its [`Index`](index::Index).

mod build;
mod completion;
mod diagnostics;
mod documents;
mod hover;
mod index;
mod navigation;
mod rename;
mod server;
mod text;
mod uri;
mod workspace;

use std::io::{self, BufRead, ErrorKind, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lsp_server::Message;

use self::server::Server;

/// How soon a change on disk is noticed while the editor says nothing.
const IDLE_CHECK: Duration = Duration::from_secs(1);

/// Serves one editor. Says whether it asked for a shutdown before it left.
pub fn serve(input: impl BufRead + Send + 'static, mut output: impl Write) -> io::Result<bool> {
    let (inbox, mut server) = (read_ahead(input), Server::default());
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
