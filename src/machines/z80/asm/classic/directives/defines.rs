//! `DEFINE`, `DEFARRAY` and `UNDEFINE`.

use std::rc::Rc;

use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::input::{Define, Inputs, split_arguments};
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, Kind, Token};

/// The name, and whether a `+` before it lets it be a define already.
fn read_name<'t, 's>(operands: &mut Cursor<'t, 's>, cx: &Context) -> Result<(&'t Token<'s>, bool)> {
    let word = operands.previous();
    let has_plus = operands.eat(Kind::Plus).is_some();
    let name = operands.expect(Kind::Name, "a name")?;
    match cx.defines.place_of(name.text).filter(|_| !has_plus) {
        Some(first) => {
            let help = format!("{} may change a define", quoted([word.text, b"+"].concat()));
            Err(Diagnostic::defined_twice(&quoted(name.text), name.span, first).help(help))
        }
        None => Ok((name, has_plus)),
    }
}

pub fn define<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    let (name, _) = read_name(operands, cx)?;
    cx.defines.set(name, Define::Text(operands.take_rest().into()));
    Ok(())
}

/// With a `+`, it adds to the array.
pub fn define_array<'s>(operands: &mut Cursor<'_, 's>, inputs: &mut Inputs<'s>, cx: &mut Context<'s>) -> Result<()> {
    let (name, adds) = read_name(operands, cx)?;
    if operands.is_at_end() {
        return Err(operands.expected("the elements"));
    }
    let tokens = inputs.expand_defines(operands.take_rest(), cx)?;
    let mut elements = match cx.defines.get(name.text) {
        Some(Define::Array(earlier)) if adds => Vec::clone(earlier),
        _ => Vec::new(),
    };
    elements.extend(split_arguments(&tokens, cx)?);
    cx.spend(elements.iter().map(|element| 1 + element.len()).sum(), name.span)?;
    cx.defines.set(name, Define::Array(Rc::new(elements)));
    Ok(())
}

pub fn undefine(operands: &mut Cursor, cx: &mut Context) -> Result<()> {
    if operands.eat(Kind::Star).is_some() {
        cx.defines.clear();
    } else {
        cx.defines.remove(operands.expect(Kind::Name, "a name")?);
    }
    Ok(())
}
