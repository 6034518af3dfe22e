//! Encoding a statement, and handing the result to an [`Emitter`].

use foldhash::HashMap;

use super::code::{Code, Hole};
use super::cpu::{Cpu, Mode, Model};
use super::emitter::{Brackets, Emitter, Growth, Operand, Usage};
use super::form::{Form, FormSet};
use super::instruction::{Instruction, Value};
use super::row::{Change, Field};
use super::statement::{Statement, is_bracketed};
use super::{refusal, routines};
use crate::object::Cycles;
use crate::source::Result;
use crate::syntax::{Keyword, Kind, Token};

/// A program uses a few hundred forms again and again, so each one's search is done once. Good for one mode.
#[derive(Default)]
pub struct Searches {
    /// By mnemonic and forms.
    indices: HashMap<(Keyword, u32), u32>,
    codes: Vec<Code>,
}

impl Searches {
    /// Sets the empty `code`, if the statement can be taken as it looks.
    #[inline(always)]
    fn first_reading(&mut self, statement: &Statement, mode: Mode, code: &mut Code) -> Option<()> {
        // Only without a prefix do the forms say all that the search depends on.
        let Some(instruction) = statement.plain_instruction() else { return first_reading(statement, mode, code) };
        let key = (instruction.mnemonic, u32::from_le_bytes(instruction.forms.map(|form| form.0)));
        if let Some(&index) = self.indices.get(&key) {
            *code = self.codes[index as usize];
        } else {
            first_reading(statement, mode, code)?;
            self.indices.insert(key, self.codes.len() as u32);
            self.codes.push(*code);
        }
        Some(())
    }
}

/// Encodes a statement of at least one token, which is macro-expanded and has lost its label.
#[inline(always)]
pub fn encode<'s>(
    mode: Mode,
    statement: &[Token<'s>],
    has_label: bool,
    out: &mut impl Emitter<'s>,
) -> Result<Option<Cycles>> {
    let respelled = if mode.cpu.model == Model::Gbz80 { as_ldh(statement, has_label) } else { None };
    let mut statement = Statement::new(respelled.as_deref().unwrap_or(statement), mode);
    statement.read()?;
    statement.names_page = respelled.is_some();
    let mut code = Code::default();
    if out.searches().first_reading(&statement, mode, &mut code).is_none() {
        code = encode_second_reading(&statement, mode, out)?;
    }
    if let Some(constant) = code.constant {
        let tokens = statement.expressions[usize::from(constant.slot)];
        let value = out.constant(tokens)?;
        code.set_constant(value).ok_or_else(|| refusal::bad_constant(&statement, tokens, value, constant.allowed))?;
    }
    emit(&statement, &code, out)?;
    Ok(code.cycles().filter(|_| mode.cpu.model == Model::Z80))
}

#[inline(never)]
fn first_reading(statement: &Statement, mode: Mode, code: &mut Code) -> Option<()> {
    statement.encode_plainly(mode, code).filter(|()| mode.has_synthetics || !code.is_synthetic)?;
    annotate(code, &statement.instruction, mode);
    Some(())
}

/// Adds to `code` what only the whole instruction shows.
fn annotate(code: &mut Code, instruction: &Instruction, mode: Mode) {
    code.set_usages(instruction);
    if !mode.prefers_speed && !code.is_synthetic {
        return;
    }
    let size_in = |mode| instruction.encode(mode).map(|code| code.size());
    let plain = if mode.prefers_speed { size_in(Mode { prefers_speed: false, ..mode }) } else { None };
    let plain = plain.unwrap_or(code.size());
    code.growth.by_option = code.size().saturating_sub(plain);
    let is_short_jump = [Keyword::of(b"jr"), Keyword::of(b"djnz")].contains(&instruction.mnemonic);
    if is_short_jump && code.is_synthetic {
        code.growth.by_cpu = size_in(Mode::new(Cpu::Z80)).map_or(0, |on_z80| plain.saturating_sub(on_z80));
    }
}

#[inline]
fn emit<'s>(statement: &Statement<'_, 's>, code: &Code, out: &mut impl Emitter<'s>) -> Result<()> {
    let (bytes, mut done) = (code.bytes(), 0);
    if code.is_synthetic || code.growth != Growth::default() {
        announce(statement, code, out);
    }
    for hole in code.holes() {
        out.bytes(&bytes[done..hole.offset.into()]);
        out.field(hole.class, operand(statement, hole, code.size()))?;
        done = hole.range().end;
    }
    if done < bytes.len() {
        out.bytes(&bytes[done..]);
    }
    Ok(())
}

/// What the emitter must know before the bytes of a synthetic or a longer jump.
#[inline(never)]
fn announce<'s>(statement: &Statement<'_, 's>, code: &Code, out: &mut impl Emitter<'s>) {
    if code.holes().iter().any(|hole| matches!(hole.value, Value::Offset(_))) {
        out.label_end(code.bytes().len());
    }
    if code.growth != Growth::default() {
        out.grow(code.size(), code.growth);
    }
    if code.is_narrow {
        out.report(refusal::narrow(statement));
    }
}

#[inline]
fn operand<'t, 's>(statement: &Statement<'t, 's>, hole: &Hole, size: u8) -> Operand<'t, 's> {
    match hole.value {
        Value::Written(slot, change) => {
            let tokens = statement.expressions[usize::from(slot)];
            match (hole.field, change) {
                (Field::Displacement, Change::PlusOne) => Operand::NextDisplacement(tokens),
                (_, Change::PlusOne) => Operand::NextAddress(tokens),
                (Field::High, _) if statement.names_page => Operand::Written(tokens, Usage::PageOffset),
                _ => Operand::Written(tokens, hole.usage),
            }
        }
        Value::Routine(index) => Operand::Routine(routines::name(index)),
        Value::Offset(offset) => Operand::End { back: size - offset },
        Value::Number(_) | Value::StepFromEnd(_) => unreachable!("numbers are stored at once, and jumps are settled"),
    }
}

#[cold]
fn encode_second_reading<'s>(statement: &Statement<'_, 's>, mode: Mode, out: &mut impl Emitter<'s>) -> Result<Code> {
    let found = statement.encode(mode).filter(|(_, code)| mode.has_synthetics || !code.is_synthetic);
    let (reading, mut code) = found.ok_or_else(|| refusal::explain(statement, mode, out.wants_hints()))?;
    annotate(&mut code, &reading, mode);
    for (slot, &tokens) in statement.expressions.iter().enumerate() {
        if statement.instruction.forms[slot] == Form::ADDRESS && reading.forms[slot] == Form::VALUE {
            out.bracketed(tokens, brackets(&statement.instruction));
        }
    }
    Ok(code)
}

fn brackets(written: &Instruction) -> Brackets {
    if const { FormSet::spelled("(ix+?) (iy+?)") }.has(written.forms[0]) {
        Brackets::Customary
    } else if written.encode(Mode::new(Cpu::Z80)).is_some() {
        Brackets::ReadOnZ80
    } else {
        Brackets::Misleading
    }
}

/// The Game Boy's `ld a,($FF00+n)` and `ld ($FF00+n),a`, written as `ldh`. As in z88dk, a label prevents that, unless
/// the offset is the register C.
fn as_ldh<'s>(tokens: &[Token<'s>], has_label: bool) -> Option<Vec<Token<'s>>> {
    let is_a_and_comma = |a: &Token, comma: &Token| a.is_word("a") && comma.kind == Kind::Comma;
    let (start, memory) = match tokens {
        [ld, ..] if !ld.is_word("ld") => return None,
        [_, a, comma, memory @ ..] if is_a_and_comma(a, comma) => (3, memory),
        [_, memory @ .., comma, a] if is_a_and_comma(a, comma) => (1, memory),
        _ => return None,
    };
    let [open, page, next, after @ ..] = memory else { return None };
    if (open.kind, page.kind, page.value) != (Kind::OpenParen, Kind::Number, 0xff00) || !is_bracketed(memory) {
        return None;
    }
    let offset = match (next.kind, after) {
        (Kind::Plus, [c, _]) if c.is_word("c") => None,
        _ if has_label => return None,
        (Kind::Plus, _) => None,
        (Kind::CloseParen, _) => Some([Token { value: 0, ..*page }, *next]),
        _ => return None,
    };
    let mut respelled = tokens.to_vec();
    respelled[0] = Token::name(b"ldh", tokens[0].span);
    respelled.splice(start + 1..start + 3, offset.into_iter().flatten());
    Some(respelled)
}
