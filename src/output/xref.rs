//! The cross-reference: each name, with its definition and its uses.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::Write;

use bstr::ByteSlice;

use super::place::file_and_line;
use crate::object::Address;
use crate::program::{DebugInfo, NameKind, Notation};
use crate::source::{Place, Result, Sources, Span, limits};

pub fn xref(debug_info: &DebugInfo, sources: &Sources) -> Result<Vec<u8>> {
    let notation = Notation::of(debug_info);
    let mut text = Vec::new();
    for (Definition { name, mention, kind, value, .. }, uses) in definitions(debug_info, sources) {
        let show =
            |value| if kind == NameKind::Label { notation.address(Address(value)) } else { notation.value(value) };
        let value = value.map(|value| format!(" = {}", show(value))).unwrap_or_default();
        _ = writeln!(text, "{}  {}{value}", name.as_bstr(), kind.noun());
        _ = writeln!(text, "    defined  {mention}");
        for mention in uses {
            _ = writeln!(text, "    used     {mention}");
            limits::REPORT_SIZE.check(text.len() as u64, Place::Nowhere)?;
        }
        limits::REPORT_SIZE.check(text.len() as u64, Place::Nowhere)?;
    }
    Ok(text)
}

/// The fields are in the order of sorting.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Definition<'a> {
    lower_case: Vec<u8>,
    name: &'a [u8],
    mention: Mention<'a>,
    kind: NameKind,
    value: Option<i64>,
}

/// A header that several modules include defines its names in each, and they are listed once.
fn definitions<'a>(debug_info: &'a DebugInfo, sources: &'a Sources) -> BTreeMap<Definition<'a>, BTreeSet<Mention<'a>>> {
    let mut definitions: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for name in &debug_info.names {
        // Nobody has written such a name, as with the bounds of a section.
        let is_built_in = name.kind == NameKind::Constant && !sources.has_text(name.definition);
        if is_built_in && name.uses.is_empty() {
            continue;
        }
        let definition = Definition {
            lower_case: name.name.to_ascii_lowercase(),
            name: &name.name,
            mention: Mention::at(name.definition, sources),
            kind: name.kind,
            value: name.value,
        };
        definitions.entry(definition).or_default().extend(name.uses.iter().map(|&span| Mention::at(span, sources)));
    }
    definitions
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Mention<'a> {
    /// In a macro, that of the outermost call, since the name may be an argument.
    line: Line<'a>,
    in_macro: Option<Line<'a>>,
}

impl<'a> Mention<'a> {
    fn at(span: Span, sources: &'a Sources) -> Self {
        let own = Line::at(span, sources);
        match sources.chains.outermost_call(span) {
            Some(call) => Self { line: Line::at(call, sources), in_macro: Some(own) },
            None => Self { line: own, in_macro: None },
        }
    }
}

impl fmt::Display for Mention<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.line)?;
        self.in_macro.as_ref().map_or(Ok(()), |line| write!(f, ", in a macro at {line}"))
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line<'a> {
    file: Cow<'a, [u8]>,
    /// Absent in an object that keeps no lines.
    number: Option<i64>,
}

impl<'a> Line<'a> {
    fn at(span: Span, sources: &'a Sources) -> Self {
        let (file, number) = file_and_line(span, sources);
        Self { file, number: (number != 0).then_some(number) }
    }
}

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.file.as_bstr())?;
        self.number.map_or(Ok(()), |number| write!(f, ":{number}"))
    }
}
