//! Each module's lines, as YAML.

use bstr::ByteSlice;
use foldhash::HashMap;

use super::Reporter;
use crate::machines::dcpu16::lexer::{lex_line, split_label};
use crate::machines::dcpu16::operand::split_operands;
use crate::object::ModuleId;
use crate::source::{ChainId, FileId, Span};
use crate::syntax::spell;

impl Reporter<'_, '_> {
    pub(super) fn tree(&self) -> Vec<u8> {
        let files = self.outlines.iter_enumerated().filter_map(|(module, outline)| Some((module, outline.file?)));
        files.map(|(module, file)| self.document(module, file)).collect::<String>().into_bytes()
    }

    fn document(&self, module: ModuleId, file: FileId) -> String {
        let entries: HashMap<Span, _> = self.outlines[module].entries.iter().map(|entry| (entry.span, entry)).collect();
        let (text, mut start, mut tokens) = (self.sources.text(file), 0, Vec::new());
        let mut yaml = String::from(if text.is_empty() { "--- []\n" } else { "---\n" });
        for (index, line) in text.lines().enumerate() {
            tokens.clear();
            start = lex_line(text, start, Span::start_of(file, ChainId::ROOT), &mut tokens);
            yaml += &format!("- line: {}\n  text: {}\n", index + 1, scalar(line));
            let (mut labels, mut statement) = (Vec::new(), tokens.as_slice());
            while let Some((label, rest)) = split_label(statement) {
                labels.push(label.text.to_vec());
                statement = rest;
            }
            yaml += &list("labels", &labels);
            let Some((word, operands)) = statement.split_first() else { continue };
            let (word, operands): (_, Vec<_>) = match entries.get(&word.span) {
                Some(entry) => {
                    (entry.word.clone(), entry.operands.iter().map(|it| self.spelling(module, it)).collect())
                }
                None => (word.text.to_vec(), split_operands(operands).map(spell).collect()),
            };
            yaml += &format!("  statement: {}\n{}", scalar(&word), list("operands", &operands));
        }
        yaml
    }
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
