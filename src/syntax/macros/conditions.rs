//! `.if` and its branches. A branch that is not taken is skipped at once, so the main loop never sees its lines.

use super::blocks::{Block, OPEN_BLOCKS, scan};
use super::definitions::Definitions;
use super::directive::{Directive, nothing_to_close};
use super::host::{MacroHost, Parts, reported};
use super::inputs::{Inputs, OpenCondition};
use crate::source::{Diagnostic, Result};
use crate::syntax::{Cursor, Kind};

pub fn open<'s>(
    test: Directive,
    operands: Cursor<'_, 's>,
    inputs: &mut Inputs<'s>,
    definitions: &mut Definitions<'s>,
    host: &mut impl MacroHost<'s>,
) -> Result<()> {
    let condition = OpenCondition { opener: operands.previous().span, is_in_else: false };
    OPEN_BLOCKS.check(inputs.conditions().len() as u64 + 1, condition.opener)?;
    match reported(holds(test, operands, definitions, host), host)? {
        Some(true) => {
            inputs.conditions().push(condition);
            Ok(())
        }
        Some(false) => skip_branches(condition, true, inputs, definitions, host),
        // After an error no branch is taken, since any might be the wrong one.
        None => skip_branches(condition, false, inputs, definitions, host),
    }
}

/// The next branch starts, after one that was assembled.
pub fn leave_branch<'s>(
    next: Directive,
    operands: Cursor<'_, 's>,
    inputs: &mut Inputs<'s>,
    definitions: &mut Definitions<'s>,
    host: &mut impl MacroHost<'s>,
) -> Result<()> {
    let mut condition = inputs.conditions().pop().ok_or_else(|| nothing_to_close(operands.previous()))?;
    reported(start_branch(&mut condition, next, operands), host)?;
    skip_branches(condition, false, inputs, definitions, host)
}

pub fn close(operands: Cursor, inputs: &mut Inputs) -> Result<()> {
    inputs.conditions().pop().ok_or_else(|| nothing_to_close(operands.previous()))?;
    operands.finish()
}

fn holds<'s>(
    test: Directive,
    mut operands: Cursor<'_, 's>,
    definitions: &Definitions<'s>,
    host: &mut impl MacroHost<'s>,
) -> Result<bool> {
    match test {
        Directive::Else => operands.finish().map(|()| true),
        Directive::IfDef | Directive::IfNotDef => {
            let name = operands.expect(Kind::Name, "a name")?;
            operands.finish()?;
            Ok(definitions.is_defined(name, host) == (test == Directive::IfDef))
        }
        _ => Ok(host.evaluate_now(operands)? != 0),
    }
}

/// Skips to the end of the condition, or, if `may_take`, to the first branch that holds.
fn skip_branches<'s>(
    mut condition: OpenCondition,
    mut may_take: bool,
    inputs: &mut Inputs<'s>,
    definitions: &mut Definitions<'s>,
    host: &mut impl MacroHost<'s>,
) -> Result<()> {
    loop {
        let mut statement = scan(Block::Condition, condition.opener, None, inputs, host)?;
        definitions.replace_aliases_in_operands(&mut statement)?;
        let Some((next, operands)) = Parts::of(&statement, host).directive else { return Ok(()) };
        if !matches!(next, Directive::ElseIf | Directive::Else) {
            return operands.finish();
        }
        let is_taken = match start_branch(&mut condition, next, operands) {
            Ok(()) if may_take => holds(next, operands, definitions, host),
            Ok(()) => Ok(false),
            Err(error) => Err(error),
        };
        match reported(is_taken, host)? {
            Some(true) => break,
            Some(false) => {}
            None => may_take = false,
        }
    }
    inputs.conditions().push(condition);
    Ok(())
}

fn start_branch(condition: &mut OpenCondition, directive: Directive, operands: Cursor) -> Result<()> {
    if condition.is_in_else {
        let error = Diagnostic::error(operands.previous().span, "no branch can follow the `else` of a condition");
        return Err(error.note(condition.opener, "the condition opens here"));
    }
    condition.is_in_else = directive == Directive::Else;
    if condition.is_in_else { operands.finish() } else { Ok(()) }
}
