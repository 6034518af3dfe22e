//! `polyasm inspect`: a description as text or as JSON.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use bstr::ByteSlice;
use clap::Args;

use super::console;
use crate::description::{Description, Table, Topic, Value};
use crate::machines::TARGETS;
use crate::output::{self, Output, STANDARD_OUTPUT};
use crate::source::{Diagnostic, Diagnostics, MessageFormat, Result, Sources};

/// One long name does not push every row's later columns aside.
const WIDEST_COLUMN: usize = 40;

#[derive(Args)]
pub struct Flags {
    /// A z88dk object or library, a Nova a.out or tape, an Audr32 mf file or a DCPU-16 overlay disk
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(flags: &Flags) -> ExitCode {
    let sources = Sources::default();
    let mut diagnostics = Diagnostics::new(&sources);
    diagnostics.report(inspect(flags, &sources));
    console::conclude(&diagnostics, MessageFormat::Human)
}

/// Prints what can be read before it gives any fault.
fn inspect(flags: &Flags, sources: &Sources) -> Result<()> {
    let (path, file) = (flags.file.as_path(), sources.bytes(sources.read_input(&flags.file)?));
    let Some((target, description)) = TARGETS.iter().find_map(|it| Some((it.name, it.describe?(file)?))) else {
        return Err(Diagnostic::error(
            path,
            "this is no z88dk object or library, Nova a.out or tape, Audr32 mf file or overlay disk",
        )
        .help("a raw image has no header; `polyasm dis` shows its instructions"));
    };
    let shown = if flags.json { json(&description, target) + "\n" } else { text(&description, description.kind) };
    output::write_all(&[Output::new(STANDARD_OUTPUT, shown.into_bytes())])?;
    let damaged = |fault| Diagnostic::error(path, format!("cannot read all of this {}: {fault}", description.kind));
    description.fault.as_ref().map(damaged).map_or(Ok(()), Err)
}

fn text(description: &Description, title: &str) -> String {
    let header = description.header.iter().map(|(key, value)| vec![key.replace('_', " "), cell(value)]);
    let mut shown = format!("{title}\n{}", aligned(&header.collect::<Vec<_>>()));
    for (topic, table) in Topic::NAMES.iter().zip(&description.tables).filter(|(_, table)| !table.rows.is_empty()) {
        let heading = table.columns.iter().map(|column| column.replace('_', " ").to_uppercase()).collect();
        let rows = table.rows.iter().map(|row| row.iter().map(cell).collect());
        _ = write!(shown, "\n{topic}\n{}", aligned(&[heading].into_iter().chain(rows).collect::<Vec<_>>()));
    }
    for (member, number) in description.members.iter().zip(1..) {
        _ = write!(shown, "\n{}", text(member, &format!("member {number}: {}", member.kind)));
    }
    shown
}

fn cell(value: &Value) -> String {
    let visible = |it: char| if it.is_control() { it.escape_default().to_string() } else { it.to_string() };
    match value {
        Value::Absent => "-".into(),
        Value::Flag(flag) => if *flag { "yes" } else { "no" }.into(),
        Value::Address(number @ 0..) => format!("{number:#06x}"),
        Value::Address(number) | Value::Count(number) => number.to_string(),
        Value::Text(text) if text.is_empty() => "\"\"".into(),
        Value::Text(text) => text.chars().map(visible).collect(),
    }
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count().min(WIDEST_COLUMN)).max();
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).filter_map(width_of).collect();
    let line = |row: &Vec<String>| {
        let padded: String = row.iter().zip(&widths).map(|(cell, &width)| format!("  {cell:width$}")).collect();
        format!("{}\n", padded.trim_end())
    };
    rows.iter().map(line).collect()
}

/// Written here, so that the keys keep their order and each row has a line.
fn json(description: &Description, target: &str) -> String {
    let Description { format, header, tables, members, fault, .. } = description;
    let rows = |table: &Table| array(table.rows.iter().map(|row| object(table.columns.iter().copied().zip(row))));
    let mut shown = format!("{{\"version\": 1, \"target\": \"{target}\", \"format\": \"{format}\",\n");
    _ = writeln!(shown, "\"header\": {},", object(header.iter().map(|(key, value)| (*key, value))));
    for (topic, table) in Topic::NAMES.iter().zip(tables) {
        _ = writeln!(shown, "\"{topic}\": {},", rows(table));
    }
    _ = writeln!(shown, "\"members\": {},", array(members.iter().map(|member| json(member, target))));
    format!("{shown}\"error\": {}}}", serde_json::Value::from(fault.clone()))
}

fn array(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() { "[]".into() } else { format!("[\n  {}\n]", items.join(",\n  ")) }
}

fn object<'v>(fields: impl Iterator<Item = (&'v str, &'v Value<'v>)>) -> String {
    let field = |(key, value): (&str, &Value)| {
        let value: serde_json::Value = match value {
            Value::Absent => ().into(),
            Value::Flag(flag) => (*flag).into(),
            Value::Address(number) | Value::Count(number) => (*number).into(),
            Value::Text(text) => text.to_str_lossy().into(),
        };
        format!("\"{key}\": {value}")
    };
    format!("{{{}}}", fields.map(field).collect::<Vec<_>>().join(", "))
}
