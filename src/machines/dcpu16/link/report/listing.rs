//! The three listings: statements alone, with addresses, and with values and words.

use bstr::{ByteSlice, ByteVec};

use super::subject::{LaidOut, Subject};
use crate::link::Step;
use crate::machines::dcpu16::asm::outline::entry::{Entry, Shown};
use crate::machines::dcpu16::asm::outline::short_form_of;
use crate::machines::dcpu16::isa::{Instruction, words_in};
use crate::object::{Evaluator, FragmentId, FragmentRef, ModuleId};
use crate::syntax::Keyword;

const OPERAND_COLUMNS: usize = 16;

pub struct Listing<'a, 's> {
    subject: &'a Subject<'a, 's>,
    /// Present if values and words are shown.
    values: Option<LaidOut<'a, 's>>,
    evaluator: Evaluator<'a, 's>,
    text: Vec<u8>,
}

impl<'a, 's> Listing<'a, 's> {
    pub fn new(subject: &'a Subject<'a, 's>, shows_words: bool) -> Self {
        let values = subject.laid_out.filter(|_| shows_words);
        Self { subject, values, evaluator: subject.set.linker().evaluator(), text: Vec::new() }
    }

    pub fn print(mut self) -> Vec<u8> {
        match self.subject.laid_out {
            Some(laid_out) => self.add_parts(laid_out.parts),
            None => self.add_modules(),
        }
        if self.text.is_empty() { b"\n".to_vec() } else { self.text }
    }

    /// Every statement, in the order of the source.
    fn add_modules(&mut self) {
        for (module, outline) in self.subject.set.outlines.iter_enumerated() {
            for entry in &outline.entries {
                self.add(module, entry);
            }
        }
    }

    /// The statements that are in the program, and then an empty one that holds `_end`.
    fn add_parts(&mut self, parts: &[&[Step]]) {
        for (number, steps) in parts.iter().enumerate() {
            if number > 0 {
                self.text.push_str(format!("; overlay {number}\n"));
            }
            for &step in *steps {
                if let Some((module, entry)) = self.entry_of(step) {
                    self.add(module, entry);
                }
            }
        }
        let set = self.subject.set;
        let fragment = FragmentId::new(0);
        let span = set.modules[set.end].fragments[fragment].span;
        self.add(set.end, &Entry { fragment, span, word: b".null_instruction".to_vec(), operands: Vec::new() });
    }

    fn entry_of(&self, step: Step) -> Option<(ModuleId, &'a Entry)> {
        let (Step::Put(at) | Step::Skip(at)) = step else { return None };
        let entries = &self.subject.set.outlines[at.module].entries;
        let index = entries.binary_search_by_key(&at.fragment, |entry| entry.fragment).ok()?;
        Some((at.module, &entries[index]))
    }

    fn add(&mut self, module: ModuleId, entry: &Entry) {
        let subject = self.subject;
        let labels = &subject.set.outlines[module].labels;
        let from_here = &labels[labels.partition_point(|label| label.fragment < entry.fragment)..];
        for label in from_here.iter().take_while(|label| label.fragment == entry.fragment) {
            self.text.extend([b":", subject.full_name(module, label.symbol), b"\n"].concat());
        }
        let show = |operand| self.value(module, operand).unwrap_or_else(|| subject.spelling(module, operand));
        let operands = bstr::join(", ", entry.operands.iter().map(show));
        let padding = " ".repeat(OPERAND_COLUMNS.saturating_sub(operands.chars().count()) + 1);
        self.text.extend([b"\t", entry.word.as_slice(), b" ", &operands, padding.as_bytes()].concat());
        let at = FragmentRef { module, fragment: entry.fragment };
        if let Some(placed) = subject.laid_out.and_then(|laid_out| laid_out.layout.get(at)) {
            self.text.push_str(format!("\t; [{:#x}]", placed.address.0));
        }
        if let Some(laid_out) = self.values {
            self.text.push_str(words(laid_out, at, entry));
        }
        self.text.push(b'\n');
    }

    /// An operand with its value in place of its expression, if values are shown and it has one.
    fn value(&mut self, module: ModuleId, operand: &Shown) -> Option<Vec<u8>> {
        let framed = operand.value.as_ref()?;
        let value = self.values?.layout.evaluate(&mut self.evaluator, module, framed.expr).ok()?;
        let sign = if value < 0 { "-" } else { "" };
        Some(format!("{}{sign}{:#x}{}", framed.before, value.unsigned_abs(), framed.after).into_bytes())
    }
}

/// A statement's words, after the fields of the first if it is an instruction.
fn words(laid_out: LaidOut, at: FragmentRef, entry: &Entry) -> String {
    let size = |at| laid_out.layout.get(at).and_then(|placed| placed.size);
    let is_skipped = size(at).is_none();
    let at = if is_skipped { short_form_of(at) } else { at };
    let words = Vec::from_iter(words_in(laid_out.patched.bytes_of(at)));
    let words: Vec<u16> = words.into_iter().cycle().take(size(at).unwrap_or(0) as usize).collect();
    let mut text = String::from(" \t ; ");
    if Instruction::named(Keyword::of(&entry.word)).is_some()
        && let Some(first) = words.first()
    {
        text += &format!("({:x}|{:x}|{:x}) ", first >> 10, first >> 5 & 0x1f, first & 0x1f);
    }
    text.extend(words.iter().map(|word| format!("{word:x} ")));
    text
}
