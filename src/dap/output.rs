//! The program's output, as events. It prints bytes, and an event holds text.

use bstr::ByteSlice;
use serde_json::json;

use super::client::Client;
use crate::run::debug::{Channel, Debugger};

#[derive(Default)]
pub struct Printer {
    /// The start of a character whose other bytes have yet to be printed.
    unfinished: Option<(Channel, Vec<u8>)>,
}

impl Printer {
    pub fn pass_on(&mut self, debugger: &mut Debugger, client: &mut Client) {
        for (channel, bytes) in debugger.take_output() {
            let start = self.unfinished.take_if(|(earlier, _)| *earlier == channel).map(|(_, start)| start);
            self.flush(client);
            let mut bytes = [start.unwrap_or_default(), bytes].concat();
            let last = ByteSlice::utf8_chunks(&bytes[..]).last().filter(|chunk| chunk.incomplete());
            let unfinished = bytes.split_off(bytes.len() - last.map_or(0, |chunk| chunk.invalid().len()));
            self.unfinished = (!unfinished.is_empty()).then_some((channel, unfinished));
            send(channel, &bytes, client);
        }
    }

    pub fn flush(&mut self, client: &mut Client) {
        if let Some((channel, bytes)) = self.unfinished.take() {
            send(channel, &bytes, client);
        }
    }
}

fn send(channel: Channel, bytes: &[u8], client: &mut Client) {
    let category = match channel {
        Channel::Output => "stdout",
        Channel::Error => "stderr",
        Channel::Log => "console",
    };
    if !bytes.is_empty() {
        client.event("output", json!({ "category": category, "output": String::from_utf8_lossy(bytes) }));
    }
}
