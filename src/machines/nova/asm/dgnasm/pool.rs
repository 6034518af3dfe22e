//! Literals: `=ITEM` is the address of a word that holds the item. The word waits for the next pool of its section.

use foldhash::HashMap;

use super::assembly::task::SourceWork;
use super::emitter::Emitter;
use super::expression::{Expressions, Word};
use super::faults::flow::Flow;
use super::symbols::Symbols;
use super::value::Prefix;
use crate::machines::nova::asm::fields::REACH;
use crate::machines::nova::isa::RELATIVE;
use crate::machines::nova::isa::memory_map::Section;
use crate::object::{Content, Location, Node, Quantity};
use crate::source::{Diagnostic, Diagnostics, Result, Span, counted, quoted};
use crate::syntax::{CallId, Cursor, Token, spell};

/// Two literals share a word if they have the same number, or the same spelling.
pub struct Literal {
    word: Word,
    /// Absent if the value has to wait for the linker.
    number: Option<u16>,
    /// Absent if the tokens could mean something else at another instruction.
    spelling: Option<Vec<u8>>,
    /// As a message shows it.
    text: Vec<u8>,
}

impl Literal {
    /// Reads what follows the `=`.
    pub fn read<'s>(
        cursor: &mut Cursor<'_, 's>,
        expressions: &mut Expressions<'_, 's>,
        emitter: &mut Emitter<'_, 's>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self> {
        let start = *cursor;
        let word = expressions.word(cursor, emitter, diagnostics)?;
        let tokens = cursor.since(start);
        let number = expressions.number_if_known(word.value, word.span, &emitter.memory.module);
        Ok(Self {
            word,
            number: number.filter(|_| word.prefix == Prefix::None).map(|number| number as u16),
            spelling: shared_spelling(tokens, &expressions.symbols),
            text: [b"=", &*spell(tokens)].concat(),
        })
    }
}

/// After `#undef` a name is another name, so the spelling says how often each has been freed.
fn shared_spelling(tokens: &[Token], symbols: &Symbols) -> Option<Vec<u8>> {
    let depends_on_place = |token: &Token| token.text[0] == b'.' || token.call != CallId::NONE;
    if tokens.iter().any(depends_on_place) {
        return None;
    }
    let mut spelling = Vec::new();
    for token in tokens {
        spelling.extend_from_slice(token.text);
        spelling.extend(symbols.times_forgotten(token.text).to_be_bytes());
    }
    Some(spelling)
}

/// The literals that wait, for each section.
#[derive(Default)]
pub struct Pools([Pool; 4]);

#[derive(Default)]
struct Pool {
    words: Vec<PoolWord>,
    uses: Vec<Use>,
    /// The index of each word, by the number of its first literal.
    by_number: HashMap<u16, usize>,
    /// The index of each word, by the spelling of its first literal.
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
    /// An index into the words of the pool.
    word: usize,
    text: Vec<u8>,
    span: Span,
}

impl Pools {
    pub fn add(&mut self, literal: Literal, instruction: Location, emitter: &mut Emitter) {
        let Literal { word: Word { prefix, value, span }, number, spelling, text } = literal;
        let pool = &mut self.0[Section::of(instruction) as usize];
        let same_number = number.and_then(|number| pool.by_number.get(&number));
        let same_spelling = spelling.as_ref().and_then(|spelling| pool.by_spelling.get(spelling));
        let shared = same_number.into_iter().chain(same_spelling).min().copied();
        let word = shared.unwrap_or(pool.words.len());
        if shared.is_none() {
            // The task is made now, so that its messages keep the order of the source.
            let task = match number {
                Some(_) => None,
                None => Some(emitter.defer(instruction, span, SourceWork::Words { prefix, value, count: 1 })),
            };
            pool.by_number.extend(number.map(|number| (number, word)));
            pool.by_spelling.extend(spelling.map(|spelling| (spelling, word)));
            pool.words.push(PoolWord { value: number.unwrap_or(0), task, span });
        }
        pool.uses.push(Use { instruction, word, text, span });
    }

    /// Writes the literals of the emitter's section for the `.pool` at `directive`, or else at the end of the source.
    pub fn place(
        &mut self,
        directive: Option<Span>,
        emitter: &mut Emitter,
        flow: &mut Flow,
        diagnostics: &mut Diagnostics,
    ) {
        let Pool { words, uses, .. } = std::mem::take(&mut self.0[emitter.section() as usize]);
        let start = emitter.here();
        flow.check_pool(start, words.len(), directive, diagnostics);
        for word in words {
            let at = emitter.here();
            if let Some(task) = word.task {
                emitter.move_task(task, at);
            }
            emitter.emit(word.value);
            // With no directive to show in a listing, each word goes by its literal.
            if directive.is_none() {
                emitter.memory.claim(at, word.span, Some(Content::Data));
            }
        }
        if let Some(span) = directive {
            emitter.note_data(span);
        }
        for literal in uses {
            let word = Location { offset: start.offset + literal.word as u32, ..start };
            diagnostics.report(point_at(word, &literal, emitter));
        }
    }
}

/// Makes an instruction address the word of its literal.
fn point_at(word: Location, literal: &Use, emitter: &mut Emitter) -> Result<()> {
    let distance = word.offset - literal.instruction.offset;
    if Section::of(word) == Section::Zero {
        let value = Quantity::Later(emitter.memory.module.exprs.add(&[Node::Here(word)]));
        emitter.defer(literal.instruction, literal.span, SourceWork::Address { value, mode: None });
    } else if REACH.contains(&distance.into()) {
        emitter.memory.change(literal.instruction, |instruction| instruction | RELATIVE | distance as u16);
    } else {
        let text = quoted(&literal.text);
        let excess = counted(u64::from(distance) - *REACH.end() as u64, "word");
        let message = format!("the literal {text} is {distance} words ahead, which is {excess} too far");
        return Err(Diagnostic::error(literal.span, message)
            .help("add a `.pool` nearer to this line, where execution cannot reach it"));
    }
    Ok(())
}
