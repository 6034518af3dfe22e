//! Instructions. A statement is cut into those of its list, and each is respelt or expanded for the shared tables.

mod emitter;
mod fakes;
mod lists;
mod memo;
mod operand;
mod spellings;
mod steps;

use self::emitter::{MemoryEmitter, Notes};
use self::lists::Cut;
use self::memo::{Key, Memo};
use super::context::Context;
use super::memory::{Family, Fill};
use super::options::Options;
use super::verbs::Verb;
use crate::machines::z80::isa::{self, Cpu, Mode, Searches};
use crate::object::{Content, Cycles};
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, Keyword, KeywordMap, Kind, Token, span_of, spell};

/// Each with whether it needs an operand.
#[rustfmt::skip]
pub static NEXT_MNEMONICS: KeywordMap<bool, 64> = KeywordMap::new(&[
    ("brlc", true), ("bsla", true), ("bsra", true), ("bsrf", true), ("bsrl", true), ("nextreg", true), ("test", true),
    ("lddrx", false), ("lddx", false), ("ldirx", false), ("ldix", false), ("ldpirx", false), ("ldws", false),
    ("mirror", false), ("mul", false), ("outinb", false), ("pixelad", false), ("pixeldn", false), ("setae", false),
    ("swapnib", false),
]);

/// Prefixes that no Z80 heeds, and that the emulator CSpect does.
pub static CSPECT_MNEMONICS: KeywordMap<[u8; 2], 4> = KeywordMap::new(&[("break", [0xfd, 0]), ("exit", [0xdd, 0])]);

pub struct Instructions<'s> {
    /// That of `--cpu`.
    chosen_cpu: Cpu,
    /// For that CPU, and for the Next's.
    searches: [Searches; 2],
    /// The Next's has been on in this pass.
    has_used_next: bool,
    memo: Memo,
    piece: Vec<Token<'s>>,
}

impl<'s> Instructions<'s> {
    pub fn new(cpu: Cpu) -> Self {
        Self {
            chosen_cpu: cpu,
            searches: Default::default(),
            has_used_next: false,
            memo: Memo::default(),
            piece: Vec::new(),
        }
    }

    pub fn for_next_pass(self) -> Self {
        Self { has_used_next: false, ..self }
    }

    /// The CPU that the program needs.
    pub fn final_cpu(&self) -> Cpu {
        if self.has_used_next { Cpu::Z80N } else { self.chosen_cpu }
    }

    #[inline]
    fn cpu(&self, options: Options, cx: &Context) -> Cpu {
        let is_next =
            options.has_next || cx.memory.device().is_some_and(|device| device.model().family == Family::Next);
        if is_next { Cpu::Z80N } else { self.chosen_cpu }
    }

    /// For a word that is none of the Z80's own mnemonics.
    #[inline]
    pub fn relative_mnemonic(&self, word: &Token, options: Options, cx: &Context) -> Option<Verb> {
        let cpu = self.cpu(options, cx);
        let keyword = mnemonic_of(word).keyword();
        let needs_operand = match cpu.is_z80n() {
            true if options.has_cspect && CSPECT_MNEMONICS.get(keyword).is_some() => Some(false),
            true => NEXT_MNEMONICS.get(keyword),
            false => is_added_by(cpu, keyword).then(|| !isa::needs_no_operand(keyword, Mode::new(cpu))),
        };
        needs_operand.map(|needs_operand| Verb::RelativeMnemonic { needs_operand })
    }

    /// Gives the address of the first immediate operand, if it is wanted.
    pub fn assemble(
        &mut self,
        statement: &mut [Token<'s>],
        wants_immediate: bool,
        options: Options,
        cx: &mut Context<'s>,
    ) -> Result<Option<i32>> {
        let cpu = self.cpu(options, cx);
        self.has_used_next |= cpu.is_z80n();
        let key = Key::of(statement).filter(|_| !wants_immediate);
        if let Some(known) = key.and_then(|key| self.memo.get(key, cpu, options)) {
            cx.memory.push(known.bytes());
            cx.memory.commit(Fill::Bytes, Content::Code(known.cycles), span_of(statement), &mut cx.diagnostics)?;
            return Ok(None);
        }
        let messages_before = cx.diagnostics.count();
        spellings::normalise(statement, cpu);
        let (word, rest) = statement.split_first().expect("a statement has its mnemonic");
        let mnemonic = mnemonic_of(word);
        let mut few = [&[][..]; 4];
        let mut many = Vec::new();
        let mut operands = split_operands(rest, &mut few, &mut many);
        if options.reverses_pop && mnemonic.is_word("pop") {
            operands.reverse();
        }
        let mut notes = Notes { is_variable: lists::depends_on_style(&mnemonic, operands), ..Notes::default() };
        let mut start = word.span;
        loop {
            let Cut { length, next } = lists::first_cut(&mnemonic, operands, options, cx);
            let own = &operands[..length];
            if own.iter().any(|operand| operand.is_empty()) {
                return Err(missing_operand(statement));
            }
            let uses_before = cx.names.uses.as_ref().map_or(0, Vec::len);
            let cycles = self.assemble_one(word, own, cpu, options, &mut notes, cx)?;
            if let Some(uses) = &cx.names.uses {
                cx.memory.note_operands(uses[uses_before..].iter().map(|&(name, _)| name));
            }
            notes.is_variable |= length < operands.len() || cx.diagnostics.count() > messages_before;
            if let Some(key) = key.filter(|_| !notes.is_variable) {
                self.memo.add(key, cx.memory.pending_bytes(), cycles);
            }
            let span = own.last().map_or(start, |last| start.to(span_of(last)));
            cx.memory.commit(Fill::Bytes, Content::Code(cycles), span, &mut cx.diagnostics)?;
            operands = &mut operands[next..];
            match operands.first() {
                Some(operand) => start = operand.first().map_or(start, |first| first.span),
                None => return Ok(notes.immediate),
            }
        }
    }

    #[inline]
    fn assemble_one(
        &mut self,
        word: &Token<'s>,
        operands: &[&[Token<'s>]],
        cpu: Cpu,
        options: Options,
        notes: &mut Notes,
        cx: &mut Context<'s>,
    ) -> Result<Option<Cycles>> {
        let mnemonic = &mnemonic_of(word);
        let Self { searches, piece, chosen_cpu, .. } = self;
        spell_out(word, operands, piece);
        if let (Some(bytes), [_]) = (CSPECT_MNEMONICS.get(mnemonic.keyword()), &piece[..]) {
            cx.memory.push(&bytes);
            return Ok(None);
        }
        let refuse = |why: &str| Err(Diagnostic::error(span_of(piece), format!("{} {why}", quoted(spell(piece)))));
        if spellings::is_intel_form(mnemonic, operands) {
            return refuse("is Intel's spelling, and this dialect has only Zilog's");
        }
        let steps = match spellings::respelled(mnemonic, operands, options) {
            None if spellings::is_like_z80(cpu) => match fakes::steps_of(mnemonic, operands) {
                Some(_) if options.refuses_fakes => {
                    return refuse("is a fake instruction, and `OPT` has turned those off");
                }
                steps => steps,
            },
            steps => steps,
        };
        let searches = &mut searches[usize::from(cpu != *chosen_cpu)];
        let mut emitter = MemoryEmitter { mnemonic, options, searches, notes, bracketed: None, cx };
        let mode = Mode { has_synthetics: false, ..Mode::new(cpu) };
        let Some(mut steps) = steps else { return isa::encode(mode, piece, false, &mut emitter) };
        if let Some(suffix) = suffix_of(word) {
            steps.add_suffix(suffix);
        }
        let mut total = Some(Cycles::fixed(0));
        for step in &steps.list {
            let cycles = isa::encode(mode, step, false, &mut emitter)?;
            total = total.zip(cycles).map(|(total, cycles)| Cycles {
                taken: total.taken + cycles.taken,
                not_taken: total.not_taken + cycles.not_taken,
            });
        }
        Ok(total)
    }
}

/// Without the `@` that passes a macro by, and without an eZ80's suffix.
#[inline]
pub fn mnemonic_of<'s>(word: &Token<'s>) -> Token<'s> {
    if word.text.iter().all(u8::is_ascii_alphanumeric) {
        return *word;
    }
    let bare = word.text.strip_prefix(b"@").unwrap_or(word.text);
    Token::name(bare.split(|&byte| byte == b'.').next().filter(|stem| !stem.is_empty()).unwrap_or(word.text), word.span)
}

/// The dot and the word of an eZ80's suffix.
#[inline]
fn suffix_of<'s>(word: &Token<'s>) -> Option<[Token<'s>; 2]> {
    let dot = word.text.iter().position(|&byte| byte == b'.')?;
    Some([Token::new(Kind::Dot, b".", word.span, 0), Token::name(&word.text[dot + 1..], word.span)])
}

/// Whether a relative other than the Next lets this dialect use the mnemonic.
pub fn is_added_by(cpu: Cpu, mnemonic: Keyword) -> bool {
    !cpu.is_same_model(Cpu::Z80) && !cpu.is_z80n() && !cpu.is_intel() && isa::is_native_mnemonic(mnemonic, cpu)
}

/// The tokens of one instruction of a list.
#[inline]
fn spell_out<'s>(word: &Token<'s>, operands: &[&[Token<'s>]], tokens: &mut Vec<Token<'s>>) {
    tokens.clear();
    tokens.push(mnemonic_of(word));
    if let Some(suffix) = suffix_of(word) {
        tokens.extend(suffix);
    }
    for (index, operand) in operands.iter().enumerate() {
        if index > 0 {
            let before = tokens[tokens.len() - 1].span;
            tokens.push(Token::new(Kind::Comma, b",", before.at(before.end as usize..before.end as usize + 1), 0));
        }
        tokens.extend_from_slice(operand);
    }
}

/// Nearly every statement's operands fit in `few`, which costs no allocation.
#[inline]
fn split_operands<'b, 't, 's>(
    tokens: &'t [Token<'s>],
    few: &'b mut [&'t [Token<'s>]],
    many: &'b mut Vec<&'t [Token<'s>]>,
) -> &'b mut [&'t [Token<'s>]] {
    let operands = || tokens.split(|token| token.kind == Kind::Comma).skip(usize::from(tokens.is_empty()));
    let count = operands().count();
    if count > few.len() {
        many.extend(operands());
        return many;
    }
    few.iter_mut().zip(operands()).for_each(|(slot, operand)| *slot = operand);
    &mut few[..count]
}

#[cold]
fn missing_operand(statement: &[Token]) -> Diagnostic {
    let is_before_nothing = |&index: &usize| {
        let starts_operand = index == 0 || statement[index].kind == Kind::Comma;
        starts_operand && statement.get(index + 1).is_none_or(|next| next.kind == Kind::Comma)
    };
    let index = (0..statement.len()).find(is_before_nothing).unwrap_or(0);
    Cursor::after(&statement[index], &statement[index + 1..]).expected("an operand")
}
