//! Each module's lines, as YAML.

use bstr::ByteSlice;
use foldhash::HashMap;

use super::subject::Subject;
use crate::machines::dcpu16::Dialect;
use crate::machines::dcpu16::asm::grammar::split_operands;
use crate::machines::dcpu16::asm::lexer::{lex_line, split_label};
use crate::object::ModuleId;
use crate::source::text::lines;
use crate::source::{ChainId, FileId, Sources, Span};
use crate::syntax::spell;

pub fn print(subject: &Subject, sources: &Sources) -> Vec<u8> {
    let files = subject.set.outlines.iter_enumerated().filter_map(|(module, outline)| Some((module, outline.file?)));
    files.map(|(module, file)| document(subject, module, file, sources)).collect::<String>().into_bytes()
}

/// The file is lexed again, since lines that were skipped or are the macro layer's have no entries.
fn document(subject: &Subject, module: ModuleId, file: FileId, sources: &Sources) -> String {
    let entries: HashMap<Span, _> =
        subject.set.outlines[module].entries.iter().map(|entry| (entry.span, entry)).collect();
    let text = sources.text(file);
    let mut yaml = String::from(if text.is_empty() { "--- []\n" } else { "---\n" });
    let mut start = 0;
    let mut tokens = Vec::new();
    for (index, line) in lines(text).enumerate() {
        tokens.clear();
        start = lex_line(Dialect::DropIn, text, start, Span::start_of(file, ChainId::ROOT), &mut tokens);
        yaml += &format!("- line: {}\n  text: {}\n", index + 1, scalar(line));
        let mut labels = Vec::new();
        let mut statement = tokens.as_slice();
        while let Some((label, rest)) = split_label(statement) {
            labels.push(label.text.to_vec());
            statement = rest;
        }
        yaml += &list("labels", &labels);
        let Some((word, operands)) = statement.split_first() else { continue };
        let entry = entries.get(&word.span);
        let word = entry.map_or(word.text, |entry| &entry.word);
        let operands: Vec<_> = match entry {
            Some(entry) => entry.operands.iter().map(|operand| subject.spelling(module, operand)).collect(),
            None => split_operands(operands).map(spell).collect(),
        };
        yaml += &format!("  statement: {}\n{}", scalar(word), list("operands", &operands));
    }
    yaml
}

fn list(key: &str, items: &[Vec<u8>]) -> String {
    let items: Vec<_> = items.iter().map(|item| scalar(item)).collect();
    if items.is_empty() { String::new() } else { format!("  {key}: [{}]\n", items.join(", ")) }
}

/// A JSON string is a YAML one, but for a few characters that YAML wants escaped as well.
fn scalar(text: &[u8]) -> String {
    let escape = |character: char| match character {
        '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}' => format!("\\u{:04x}", character as u32),
        _ => character.to_string(),
    };
    serde_json::Value::from(text.to_str_lossy()).to_string().chars().map(escape).collect()
}
