//! Standard input as bytes. A thread of its own waits for them, so that Ctrl-C is heard meanwhile.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

const CHUNK: usize = 1 << 14;

pub struct Pipe {
    /// The thread reads only when it is asked, so that it takes no input that is meant for somebody else.
    requests: SyncSender<()>,
    chunks: Receiver<Vec<u8>>,
    is_asked: bool,
}

impl Pipe {
    pub fn new() -> Self {
        let (requests, asked) = mpsc::sync_channel(1);
        let (sender, chunks) = mpsc::channel();
        thread::spawn(move || {
            for () in asked {
                let mut chunk = vec![0; CHUNK];
                let Ok(length @ 1..) = io::stdin().read(&mut chunk) else { return };
                chunk.truncate(length);
                _ = sender.send(chunk);
            }
        });
        Self { requests, chunks, is_asked: false }
    }

    /// Waits for more bytes, and gives none once `gives_up`. Nothing at the end of the input.
    pub fn read(&mut self, gives_up: impl Fn() -> bool) -> Option<Vec<u8>> {
        if !std::mem::replace(&mut self.is_asked, true) {
            self.requests.send(()).ok()?;
        }
        loop {
            match self.chunks.recv_timeout(Duration::from_millis(10)) {
                Ok(chunk) => {
                    self.is_asked = false;
                    return Some(chunk);
                }
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) if gives_up() => return Some(Vec::new()),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}
