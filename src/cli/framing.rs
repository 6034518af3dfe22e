//! Messages on a pipe, as the language server and the debug adapter both send them: headers, an empty line, and a body.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::Sender;

use bstr::ByteSlice;

const LENGTH: &str = "content-length:";
const LONGEST_HEADER: u64 = 1 << 12;
/// An editor sends a whole source in one message.
const LONGEST_BODY: u64 = 1 << 28;

/// The next body, or nothing at the end of the input. A frame with no length, or with too great a one, gives an empty
/// body. That is no JSON, so it is answered as any other message that cannot be read.
fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    let mut has_header = false;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        match line.trim_ascii() {
            b"" if has_header => break,
            b"" => {}
            header => {
                has_header = true;
                length = length_in(header).or(length);
            }
        }
    }
    let length = length.filter(|&length| length <= LONGEST_BODY).unwrap_or(0);
    let mut body = Vec::new();
    let received = input.take(length).read_to_end(&mut body)?;
    Ok((received as u64 == length).then_some(body))
}

/// After a wrong length, the rest of that body stands before the next header, on its line.
fn length_in(header: &[u8]) -> Option<u64> {
    let header = header.to_ascii_lowercase();
    let (_, digits) = header.rsplit_once_str(LENGTH)?;
    digits.trim_ascii().to_str().ok()?.parse().ok()
}

pub fn write_frame(output: &mut impl Write, body: &[u8]) -> io::Result<()> {
    let header = format!("Content-Length: {}\r\n\r\n", body.len());
    output.write_all(&[header.as_bytes(), body].concat())?;
    output.flush()
}

/// Sends on each body, and closes the channel at the end of standard input. It is for a thread of its own, so that the
/// receiver can work and still see what has come.
pub fn forward_frames(sender: Sender<Vec<u8>>) {
    let mut input = io::stdin().lock();
    while let Ok(Some(body)) = read_frame(&mut input) {
        if sender.send(body).is_err() {
            return;
        }
    }
}
