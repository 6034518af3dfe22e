//! JSON with a line for each item of an array, so that `grep` and `diff` work on it.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::Formatter;

use crate::source::limits::Limit;
use crate::source::{Diagnostic, Place, Result};

/// With a line end after it. `limit` bounds the bytes of the text.
pub fn to_text(value: &impl Serialize, limit: &Limit) -> Result<Vec<u8>> {
    let mut text = Bounded { bytes: Vec::new(), limit };
    let mut serializer = Serializer::with_formatter(&mut text, ItemPerLine { has_items: false });
    value.serialize(&mut serializer).map_err(|error| Diagnostic::fatal(Place::Nowhere, error.to_string()))?;
    text.bytes.push(b'\n');
    Ok(text.bytes)
}

struct ItemPerLine {
    /// Of the array that was written to last.
    has_items: bool,
}

impl Formatter for ItemPerLine {
    fn begin_array<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.has_items = false;
        writer.write_all(b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, writer: &mut W, is_first: bool) -> io::Result<()> {
        writer.write_all(if is_first { b"\n  " } else { b",\n  " })
    }

    fn end_array_value<W: Write + ?Sized>(&mut self, _writer: &mut W) -> io::Result<()> {
        self.has_items = true;
        Ok(())
    }

    fn end_array<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(if self.has_items { b"\n]" } else { b"]" })
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, writer: &mut W, is_first: bool) -> io::Result<()> {
        writer.write_all(if is_first { b"" } else { b", " })
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}

struct Bounded<'a> {
    bytes: Vec<u8>,
    limit: &'a Limit,
}

impl Write for Bounded<'_> {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if !self.limit.allows((self.bytes.len() + more.len()) as u64) {
            return Err(io::Error::other(self.limit.to_string()));
        }
        self.bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
