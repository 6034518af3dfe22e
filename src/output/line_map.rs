//! Which source line made each address, as JSON for debuggers.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value;

use crate::link::{Trace, TracedLine};
use crate::object::{Address, Content};
use crate::source::{Place, Result, Sources, limits};

const VERSION: u32 = 1;

struct Entry<'s> {
    address: Address,
    size: u64,
    origin: Origin<'s>,
}

#[derive(PartialEq)]
struct Origin<'s> {
    is_code: bool,
    section: usize,
    path: Cow<'s, [u8]>,
    line: i64,
}

pub fn line_map(trace: &Trace, sources: &Sources) -> Result<Vec<u8>> {
    let unit_bits = 8 * trace.unit.bytes();
    let mut text = format!(r#"{{"version": {VERSION}, "unit_bits": {unit_bits}, "lines": ["#);
    for (index, Entry { address, size, origin }) in entries(trace, sources).into_iter().enumerate() {
        let (comma, address, line) = (if index == 0 { "" } else { "," }, address.0, origin.line);
        let kind = if origin.is_code { "code" } else { "data" };
        let section = Value::from(String::from_utf8_lossy(&trace.sections[origin.section].name));
        let file = Value::from(String::from_utf8_lossy(&origin.path));
        _ = write!(text, "{comma}\n  {{\"address\": {address}, \"size\": {size}, \"kind\": \"{kind}\", ");
        _ = write!(text, r#""section": {section}, "file": {file}, "line": {line}}}"#);
        limits::REPORT_SIZE.check(text.len() as u64, Place::Nowhere)?;
    }
    Ok((text + "\n]}\n").into_bytes())
}

/// By address, with the neighbouring statements of one line joined.
fn entries<'s>(trace: &Trace, sources: &'s Sources) -> Vec<Entry<'s>> {
    let mut entries: Vec<Entry> = Vec::new();
    for traced @ TracedLine { span, address, content, section, .. } in trace.lines.iter().filter(|_| trace.is_final) {
        let call = sources.chains.outermost_call(*span).unwrap_or(*span);
        let (marked, line) = sources.marked_line(call);
        let is_real = marked.as_os_str() == sources.path(call.file);
        let path =
            if is_real { sources.name_in_outputs(call.file) } else { marked.as_os_str().as_encoded_bytes().into() };
        let origin = Origin { is_code: *content != Content::Data, section: *section, path, line };
        let size = traced.size(trace.unit);
        match entries.last_mut() {
            Some(last) if last.address + last.size == *address && last.origin == origin => last.size += size,
            _ => entries.push(Entry { address: *address, size, origin }),
        }
    }
    entries.sort_by_key(|entry| entry.address);
    entries
}
