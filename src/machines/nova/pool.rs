//! Literals: `=item` is the address of a word that holds the item, and waits for the next pool of its segment.

use foldhash::HashMap;

use super::assembler::Assembler;
use super::assembly::Work;
use super::directive::Word;
use super::foresight::Forgotten;
use super::instruction::REACH;
use super::isa::RELATIVE;
use super::item::Prefix;
use super::memory::Segment;
use crate::object::{Content, Location, Node, Quantity};
use crate::source::{Diagnostic, Result, Span, counted, quoted};
use crate::syntax::{CallId, Cursor, Token, spell};

#[derive(Default)]
pub struct Pool {
    words: Vec<PoolWord>,
    uses: Vec<Use>,
    /// These two find a word by its first literal.
    by_value: HashMap<u16, usize>,
    by_spelling: HashMap<Vec<u8>, usize>,
}

struct PoolWord {
    value: u16,
    /// The task that gives the value, if that is not known yet.
    task: Option<usize>,
    span: Span,
}

struct Use {
    instruction: Location,
    word: usize,
    text: Vec<u8>,
    span: Span,
}

/// The tokens, if they would mean the same at any other instruction. After `#undef`, a name is another name.
fn shared_spelling(tokens: &[Token], forgotten: &Forgotten) -> Option<Vec<u8>> {
    let depends_on_place = |token: &Token| token.text[0] == b'.' || token.call != CallId::NONE;
    if tokens.iter().any(depends_on_place) {
        return None;
    }
    let mut spelling = Vec::new();
    for token in tokens {
        spelling.extend_from_slice(token.text);
        spelling.extend(forgotten.times(token.text).to_be_bytes());
    }
    Some(spelling)
}

impl<'s> Assembler<'_, 's> {
    /// Reads what follows the `=` of the instruction at `instruction`.
    pub fn literal(&mut self, instruction: Location, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let start = *cursor;
        let Word { prefix, value, span } = self.word(cursor)?;
        let tokens = cursor.since(start);
        let known = self.number_if_known(value, span).filter(|_| prefix == Prefix::None);
        let (known, spelling) = (known.map(|number| number as u16), shared_spelling(tokens, &self.forgotten));

        let pool = &self.pools[self.segment as usize];
        let same_value = known.and_then(|value| pool.by_value.get(&value));
        let same_spelling = spelling.as_ref().and_then(|spelling| pool.by_spelling.get(spelling));
        let shared = same_value.into_iter().chain(same_spelling).min().copied();
        let needs_task = shared.is_none() && known.is_none();
        let task = needs_task.then(|| self.defer(instruction, span, Work::Words { prefix, value, count: 1 }));

        let pool = &mut self.pools[self.segment as usize];
        let word = shared.unwrap_or(pool.words.len());
        if shared.is_none() {
            pool.by_value.extend(known.map(|value| (value, word)));
            pool.by_spelling.extend(spelling.map(|spelling| (spelling, word)));
            pool.words.push(PoolWord { value: known.unwrap_or(0), task, span });
        }
        pool.uses.push(Use { instruction, word, text: [b"=", &*spell(tokens)].concat(), span });
        Ok(())
    }

    /// Writes a segment's literals for the `.pool` at `directive`, or else at the end of the input.
    pub fn place_pool(&mut self, segment: Segment, directive: Option<Span>) {
        let Pool { words, uses, .. } = std::mem::take(&mut self.pools[segment as usize]);
        let (memory, tasks) = (&mut self.assembly.memory, &mut self.assembly.tasks);
        let start = memory.end_of(segment);
        match self.assembly.flow.check_pool(start, words.len(), directive) {
            Some(error) if directive.is_some() => self.assembly.diagnostics.push(error),
            Some(error) if segment == Segment::Text => {
                self.assembly.open_ends.push((start.offset + words.len() as u32, error));
            }
            _ => {}
        }
        for word in words {
            let at = memory.end_of(segment);
            if let Some(task) = word.task {
                tasks[task].at = at;
            }
            memory.emit(segment, word.value);
            if directive.is_none() {
                memory.claim(at, word.span, Some(Content::Data));
            }
        }
        if let Some(span) = directive {
            memory.claim(start, span, Some(Content::Data));
        }
        for literal in uses {
            let aimed = self.aim(&literal, segment.at(start.offset + literal.word as u32));
            self.assembly.diagnostics.report(aimed);
        }
    }

    /// Makes an instruction address the word of its literal.
    fn aim(&mut self, literal: &Use, word: Location) -> Result<()> {
        let (memory, distance) = (&mut self.assembly.memory, word.offset - literal.instruction.offset);
        if Segment::of(word) == Segment::Zero {
            let value = Quantity::Later(memory.module.exprs.add(&[Node::Here(word)]));
            self.defer(literal.instruction, literal.span, Work::Address { value, mode: None });
        } else if REACH.contains(&distance.into()) {
            memory.change(literal.instruction, |instruction| instruction | RELATIVE | distance as u16);
        } else {
            let (text, excess) = (quoted(&literal.text), counted(u64::from(distance) - *REACH.end() as u64, "word"));
            let message = format!("the literal {text} is {distance} words ahead, which is {excess} too far");
            return Err(Diagnostic::error(literal.span, message)
                .help("add a `.pool` nearer to this line, where execution cannot reach it"));
        }
        Ok(())
    }
}
