//! The three listings: statements alone, with addresses, and with values and words.

use bstr::{ByteSlice, ByteVec};

use super::entry::Piece;
use super::{Entry, Linked, Report, Reporter, Shown};
use crate::link::Step;
use crate::machines::dcpu16::GRAMMAR;
use crate::machines::dcpu16::isa::Instruction;
use crate::object::{Evaluator, FragmentId, FragmentRef, ModuleId};
use crate::syntax::Keyword;

const OPERAND_COLUMNS: usize = 16;

impl Reporter<'_, '_> {
    pub(super) fn listing(&self, report: Report) -> Vec<u8> {
        let (mut text, mut evaluator) = (Vec::new(), Evaluator::new(self.modules, &GRAMMAR.arithmetic));
        let mut list =
            |module, entry: &Entry, text: &mut Vec<u8>| self.list(module, entry, report, &mut evaluator, text);
        let Some(linked) = self.linked else {
            for (module, outline) in self.outlines.iter_enumerated() {
                outline.entries.iter().for_each(|entry| list(module, entry, &mut text));
            }
            return if text.is_empty() { b"\n".to_vec() } else { text };
        };
        for (number, steps) in linked.parts.iter().enumerate() {
            if number > 0 {
                text.push_str(format!("; overlay {number}\n"));
            }
            for (module, entry) in steps.iter().filter_map(|&step| self.entry_of(step)) {
                list(module, entry, &mut text);
            }
        }
        let fragment = FragmentId::new(0);
        let span = self.modules[self.end].fragments[fragment].span;
        list(self.end, &Entry { fragment, span, word: b".null_instruction".to_vec(), operands: Vec::new() }, &mut text);
        text
    }

    fn entry_of(&self, step: Step) -> Option<(ModuleId, &Entry)> {
        let (Step::Put(at) | Step::Skip(at)) = step else { return None };
        let entries = &self.outlines[at.module].entries;
        Some((at.module, &entries[entries.binary_search_by_key(&at.fragment, |entry| entry.fragment).ok()?]))
    }

    fn list(&self, module: ModuleId, entry: &Entry, report: Report, evaluator: &mut Evaluator, text: &mut Vec<u8>) {
        let (at, labels) = (FragmentRef { module, fragment: entry.fragment }, &self.outlines[module].labels);
        let labels = &labels[labels.partition_point(|label| label.fragment < entry.fragment)..];
        for label in labels.iter().take_while(|label| label.fragment == entry.fragment) {
            text.extend([b":", self.full_name(module, label.symbol), b"\n"].concat());
        }
        let values = self.linked.filter(|_| report == Report::Words);
        let operand = |shown| {
            values.and_then(|it| it.value(module, shown, evaluator)).unwrap_or_else(|| self.spelling(module, shown))
        };
        let operands = bstr::join(", ", entry.operands.iter().map(operand));
        let padding = " ".repeat(OPERAND_COLUMNS.saturating_sub(operands.chars().count()) + 1);
        text.extend([b"\t", entry.word.as_slice(), b" ", &operands, padding.as_bytes()].concat());
        if let Some(placed) = self.linked.and_then(|linked| linked.layout.get(at)) {
            text.push_str(format!("\t; [{:#x}]", placed.address.0));
        }
        text.extend(values.map(|linked| linked.words(at, entry)).unwrap_or_default().bytes());
        text.push(b'\n');
    }

    pub(super) fn spelling(&self, module: ModuleId, shown: &Shown) -> Vec<u8> {
        bstr::concat(shown.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.as_slice(),
            Piece::Name(symbol) => self.full_name(module, *symbol),
        }))
    }
}

impl Linked<'_, '_> {
    fn value(self, module: ModuleId, shown: &Shown, evaluator: &mut Evaluator) -> Option<Vec<u8>> {
        let framed = shown.value.as_ref()?;
        let value = self.layout.evaluate(evaluator, module, framed.expr).ok()?;
        let sign = if value < 0 { "-" } else { "" };
        Some(format!("{}{sign}{:#x}{}", framed.before, value.unsigned_abs(), framed.after).into_bytes())
    }

    fn words(self, mut at: FragmentRef, entry: &Entry) -> String {
        let size = |at| self.layout.get(at).and_then(|placed| placed.size);
        // A long form that was skipped has its short form next to it.
        at.fragment += usize::from(size(at).is_none());
        let words = self.patched.bytes_of(at).chunks_exact(2).map(|pair| u16::from_be_bytes([pair[0], pair[1]]));
        let words: Vec<u16> = words.cycle().take(size(at).unwrap_or(0) as usize).collect();
        let mut text = String::from(" \t ; ");
        if let (Some(_), Some(first)) = (Instruction::named(Keyword::of(&entry.word)), words.first()) {
            text += &format!("({:x}|{:x}|{:x}) ", first >> 10, first >> 5 & 0x1f, first & 0x1f);
        }
        text.extend(words.iter().map(|word| format!("{word:x} ")));
        text
    }
}
