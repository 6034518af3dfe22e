//! Which source line made each address, as JSON for debuggers.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize, Serializer};

use super::json;
use super::place::file_and_line;
use crate::object::{Content, Unit};
use crate::program::{DebugInfo, Emitted};
use crate::source::{Result, Sources, limits};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct LineMap<'a> {
    version: u32,
    unit_bits: usize,
    lines: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    address: i64,
    size: u64,
    #[serde(flatten)]
    origin: Origin<'a>,
}

#[derive(PartialEq, Serialize)]
struct Origin<'a> {
    kind: &'static str,
    /// Two overlays may have sections of one name.
    #[serde(skip)]
    section_index: usize,
    #[serde(serialize_with = "as_text")]
    section: &'a [u8],
    #[serde(serialize_with = "as_text")]
    file: Cow<'a, [u8]>,
    line: i64,
}

fn as_text<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&bytes.to_str_lossy())
}

pub fn line_map(debug_info: &DebugInfo, sources: &Sources) -> Result<Vec<u8>> {
    let lines = if debug_info.is_final { entries(debug_info, sources) } else { Vec::new() };
    json::to_text(&LineMap { version: VERSION, unit_bits: 8 * debug_info.unit.bytes(), lines }, &limits::REPORT_SIZE)
}

/// By address, with the neighbouring statements of one line joined.
fn entries<'a>(debug_info: &'a DebugInfo, sources: &'a Sources) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::new();
    for statement in &debug_info.lines {
        let address = statement.address.0;
        let size = statement.size(debug_info.unit);
        let origin = origin_of(statement, debug_info, sources);
        match entries.last_mut() {
            Some(last) if last.address.saturating_add_unsigned(last.size) == address && last.origin == origin => {
                last.size += size;
            }
            _ => entries.push(Entry { address, size, origin }),
        }
    }
    entries.sort_by_key(|entry| entry.address);
    entries
}

/// The bytes of a macro belong to the line that calls it.
fn origin_of<'a>(statement: &Emitted, debug_info: &'a DebugInfo, sources: &'a Sources) -> Origin<'a> {
    let call = sources.chains.outermost_call(statement.span).unwrap_or(statement.span);
    let (file, line) = file_and_line(call, sources);
    Origin {
        kind: if statement.content == Content::Data { "data" } else { "code" },
        section_index: statement.section,
        section: &debug_info.sections[statement.section].name,
        file,
        line,
    }
}

/// What a line map says of some addresses.
pub struct LineMapEntry {
    pub addresses: Range<i64>,
    pub content: Content,
}

/// An error is a line of the file, or 0, and what is wrong.
pub fn read_line_map(text: &[u8], unit: Unit) -> Result<Vec<LineMapEntry>, (usize, String)> {
    #[derive(Deserialize)]
    struct File {
        version: u32,
        unit_bits: usize,
        lines: Vec<Line>,
    }
    #[derive(Deserialize)]
    struct Line {
        address: i64,
        size: u64,
        kind: String,
    }
    let file: File =
        serde_json::from_slice(text).map_err(|error| (error.line(), format!("this is no line map: {error}")))?;
    if file.version != VERSION {
        return Err((0, format!("this line map has version {}, and polyasm reads {VERSION}", file.version)));
    }
    if file.unit_bits != 8 * unit.bytes() {
        return Err((0, format!("this line map is for a machine whose addresses name {} bits", file.unit_bits)));
    }
    let entry = |Line { address, size, kind }| LineMapEntry {
        addresses: address..address.saturating_add_unsigned(size),
        content: if kind == "code" { Content::Code(None) } else { Content::Data },
    };
    Ok(file.lines.into_iter().map(entry).collect())
}
