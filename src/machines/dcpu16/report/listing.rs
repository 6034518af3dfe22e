//! The three listings: statements alone, with addresses, and with values and words.

use bstr::{ByteSlice, ByteVec};

use super::entry::Piece;
use super::{Entry, Linked, Report, Reporter, Shown};
use crate::machines::dcpu16::GRAMMAR;
use crate::machines::dcpu16::isa::Instruction;
use crate::object::{Evaluator, FragmentId, FragmentRef, ModuleId};
use crate::syntax::Keyword;

const OPERAND_COLUMNS: usize = 16;

impl Reporter<'_, '_> {
    pub(super) fn listing(&self, report: Report) -> Vec<u8> {
        let (mut text, mut evaluator) = (Vec::new(), Evaluator::new(self.modules, &GRAMMAR.arithmetic));
        let last = self.modules.last_idx();
        let fragment = FragmentId::new(0);
        let span = self.modules[last].fragments[fragment].span;
        let end = Entry { fragment, span, word: b".null_instruction".to_vec(), operands: Vec::new() };
        let entries =
            self.outlines.iter_enumerated().flat_map(|(module, it)| it.entries.iter().map(move |it| (module, it)));
        for (module, entry) in entries.chain(self.linked.map(|_| (last, &end))) {
            let at = FragmentRef { module, fragment: entry.fragment };
            let placed = self.linked.map(|linked| linked.layout.get(at));
            if let Some(None) = placed {
                continue;
            }
            let labels = &self.outlines[module].labels;
            let labels = &labels[labels.partition_point(|label| label.fragment < entry.fragment)..];
            for label in labels.iter().take_while(|label| label.fragment == entry.fragment) {
                text.extend([b":", self.full_name(module, label.symbol), b"\n"].concat());
            }
            let values = self.linked.filter(|_| report == Report::Words);
            let operand = |shown| {
                values
                    .and_then(|it| it.value(module, shown, &mut evaluator))
                    .unwrap_or_else(|| self.spelling(module, shown))
            };
            let operands = bstr::join(", ", entry.operands.iter().map(operand));
            let padding = " ".repeat(OPERAND_COLUMNS.saturating_sub(operands.chars().count()) + 1);
            text.extend([b"\t", entry.word.as_slice(), b" ", &operands, padding.as_bytes()].concat());
            if let Some(placed) = placed.flatten() {
                text.push_str(format!("\t; [{:#x}]", placed.address.0));
            }
            text.extend(values.map(|linked| linked.words(at, entry)).unwrap_or_default().bytes());
            text.push(b'\n');
        }
        if text.is_empty() { b"\n".to_vec() } else { text }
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
