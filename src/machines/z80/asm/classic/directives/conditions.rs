//! `IF` and its kin. A branch that is not taken is skipped whole, so a statement that is read is always live.

use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::expression::{self, Bits};
use crate::machines::z80::asm::classic::input::{Block, Branch, Condition, Inputs, PREDEFINED};
use crate::machines::z80::asm::classic::verbs::Test;
use crate::machines::z80::checks;
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, Kind, Token};

pub fn open<'s>(
    test: Test,
    is_dotted: bool,
    operands: &mut Cursor<'_, 's>,
    inputs: &mut Inputs<'s>,
    cx: &mut Context<'s>,
) -> Result<()> {
    let opener = operands.previous().span;
    inputs.current().conditions.push(Condition { opener, is_dotted, branch: Branch::Sought });
    try_branch(test, operands, inputs, cx)
}

pub fn else_if<'s>(operands: &mut Cursor<'_, 's>, inputs: &mut Inputs<'s>, cx: &mut Context<'s>) -> Result<()> {
    let word = operands.previous();
    if branch_before(word, inputs, cx)? == Branch::Sought {
        return try_branch(Test::Value(true), operands, inputs, cx);
    }
    operands.take_rest();
    skip(word, inputs, cx)
}

pub fn otherwise(word: &Token, inputs: &mut Inputs, cx: &mut Context) -> Result<()> {
    let before = branch_before(word, inputs, cx)?;
    innermost(word, inputs)?.branch = Branch::Last;
    if before == Branch::Sought { Ok(()) } else { skip(word, inputs, cx) }
}

pub fn close(word: &Token, inputs: &mut Inputs) -> Result<()> {
    innermost(word, inputs)?;
    inputs.current().conditions.pop();
    Ok(())
}

fn innermost<'i>(word: &Token, inputs: &'i mut Inputs) -> Result<&'i mut Condition> {
    let lacking = || Diagnostic::error(word.span, format!("this {} has no `IF`", quoted(word.text)));
    inputs.current().conditions.last_mut().ok_or_else(lacking)
}

fn branch_before(word: &Token, inputs: &mut Inputs, cx: &mut Context) -> Result<Branch> {
    let &mut Condition { opener, branch, .. } = innermost(word, inputs)?;
    if branch == Branch::Last {
        let error = Diagnostic::error(word.span, format!("{} cannot follow `ELSE`", quoted(word.text)));
        cx.report(error.note(opener, "the condition starts here"));
    }
    Ok(branch)
}

fn skip(word: &Token, inputs: &mut Inputs, cx: &mut Context) -> Result<()> {
    let is_dotted = innermost(word, inputs)?.is_dotted;
    inputs.skip(Block::Condition, word, is_dotted, cx)
}

/// After a faulty test, no branch is taken.
fn try_branch<'s>(
    test: Test,
    operands: &mut Cursor<'_, 's>,
    inputs: &mut Inputs<'s>,
    cx: &mut Context<'s>,
) -> Result<()> {
    let word = operands.previous();
    let outcome = holds(test, operands, cx).and_then(|holds| operands.finish().map(|()| holds));
    if !matches!(outcome, Ok(false)) {
        innermost(word, inputs)?.branch = Branch::Taken;
    }
    if !matches!(outcome, Ok(true)) {
        skip(word, inputs, cx)?;
    }
    outcome.map(drop)
}

fn holds<'s>(test: Test, operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<bool> {
    Ok(match test {
        Test::Value(wanted) => (expression::read(operands, Bits::Truth, cx)?.number != 0) == wanted,
        Test::Define(wanted) => is_define(operands.expect(Kind::Name, "a name")?, cx) == wanted,
        Test::Use(wanted) => cx.names.is_used(operands.expect(Kind::Name, "a name")?.text) == wanted,
    })
}

fn is_define(name: &Token, cx: &mut Context) -> bool {
    if cx.defines.note_use(name) || PREDEFINED.contains(&name.text) {
        return true;
    }
    if let Some((_, definition)) = cx.names.find_above(name.text) {
        let message = format!("{} is a symbol, and this asks only whether it is a define", quoted(name.text));
        let help = format!("for the symbol, write `IF EXIST {}`; or make it with `DEFINE`", name.text.escape_ascii());
        let error = Diagnostic::named(&checks::IFDEF_SYMBOL, name.span, message);
        cx.report(error.note(definition.span, "it is defined here").help(help));
    }
    false
}
