//! Encoding a statement, and handing the result to an [`Emitter`].

mod emitter;
mod hint;
mod refusal;
mod searches;
mod statement;

pub use self::emitter::{Brackets, Emitter, Operand};
pub use self::hint::listed;
pub use self::searches::Searches;
use self::searches::annotate;
use self::statement::Statement;
pub use self::statement::is_bracketed;
use super::class::Usage;
use super::cpu::{Cpu, Mode, Model};
use super::form::{Form, FormSet};
use super::routines;
use super::search::{Code, Growth, Hole, Instruction, Value};
use super::tables::{Change, Field};
use crate::object::Cycles;
use crate::source::Result;
use crate::syntax::{Kind, Token};

/// The one number that changes how a statement is read: on the Game Boy, `ld a,($FF00+n)` is an `ldh`.
pub const LDH_PAGE: i64 = 0xff00;

/// Encodes a statement of at least one token, which is macro-expanded and has lost its label.
#[inline]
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
    Ok(code.cycles())
}

#[inline]
fn emit<'s>(statement: &Statement<'_, 's>, code: &Code, out: &mut impl Emitter<'s>) -> Result<()> {
    let bytes = code.bytes();
    let mut done = 0;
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
        Value::Number(_) | Value::StepFromEnd(_) => unreachable!("numbers are stored at once, and jumps are resolved"),
    }
}

#[cold]
fn encode_second_reading<'s, E: Emitter<'s>>(statement: &Statement<'_, 's>, mode: Mode, out: &mut E) -> Result<Code> {
    let found = statement.encode(mode).filter(|(_, code)| mode.has_synthetics || !code.is_synthetic);
    let (reading, mut code) =
        found.ok_or_else(|| refusal::explain(statement, mode, E::REFUSER_OF_SYNTHETICS, out.wants_hints()))?;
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
    if (open.kind, page.kind, page.value) != (Kind::OpenParen, Kind::Number, LDH_PAGE) || !is_bracketed(memory) {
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
