//! Encoding a statement, and handing the result to an [`Emitter`].

use foldhash::HashMap;

use super::code::{Code, Hole};
use super::cpu::{Mode, Model};
use super::emitter::{Emitter, Operand};
use super::form::{Form, FormSet};
use super::instruction::{Instruction, Value};
use super::row::{Change, Field};
use super::statement::{Statement, is_bracketed};
use super::{refusal, routines};
use crate::machines::z80::checks;
use crate::object::Cycles;
use crate::source::{Diagnostic, Result};
use crate::syntax::{Keyword, Kind, Token, span_of};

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
    statement.encode_plainly(mode, code).filter(|()| mode.has_synthetics || !code.is_synthetic)
}

#[inline]
fn emit<'s>(statement: &Statement<'_, 's>, code: &Code, out: &mut impl Emitter<'s>) -> Result<()> {
    let (bytes, mut done) = (code.bytes(), 0);
    if code.is_synthetic && code.holes().iter().any(|hole| matches!(hole.value, Value::Offset(_))) {
        out.label_end(bytes.len());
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

#[inline]
fn operand<'t, 's>(statement: &Statement<'t, 's>, hole: &Hole, size: u8) -> Operand<'t, 's> {
    match hole.value {
        Value::Written(slot, change) => {
            let tokens = statement.expressions[usize::from(slot)];
            match (hole.field, change) {
                (Field::Displacement, Change::PlusOne) => Operand::NextDisplacement(tokens),
                (_, Change::PlusOne) => Operand::NextAddress(tokens),
                (Field::Forward, _) => Operand::Forward(tokens),
                (Field::Signed, _) => Operand::Signed(tokens),
                _ => Operand::Written(tokens),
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
    let (reading, code) = found.ok_or_else(|| refusal::explain(statement, mode, out.wants_hints()))?;
    warn_of_brackets(statement, &reading, out);
    Ok(code)
}

fn warn_of_brackets<'s>(statement: &Statement<'_, 's>, reading: &Instruction, out: &mut impl Emitter<'s>) {
    let written = &statement.instruction;
    // Nobody takes `ld (ix+1),(2)` for a move from memory to memory.
    if const { FormSet::spelled("(ix+?) (iy+?)") }.has(reading.forms[0]) {
        return;
    }
    for (slot, &tokens) in statement.expressions.iter().enumerate() {
        if (written.forms[slot], reading.forms[slot]) == (Form::ADDRESS, Form::VALUE) {
            let message = "this instruction cannot read memory here, so the operand is taken as a value";
            out.warn(
                Diagnostic::named(&checks::BRACKETED_VALUE, span_of(tokens), message).help("remove the outer brackets"),
            );
        }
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
