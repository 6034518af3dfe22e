//! `.assert E [, "TEXT"]`.

use super::lexing::double_quoted_token;
use super::{Cursor, Kind, span_of};
use crate::object::{Assertion, Expr};
use crate::source::Result;

/// `expression` reads the condition at the cursor.
pub fn read_assertion<'t, 's>(
    mut operands: Cursor<'t, 's>,
    expression: impl FnOnce(&mut Cursor<'t, 's>) -> Result<Expr>,
) -> Result<Assertion<'s>> {
    let start = operands;
    let condition = expression(&mut operands)?;
    let span = span_of(operands.since(start));
    let text = match operands.eat(Kind::Comma) {
        Some(_) => Some(double_quoted_token(operands)?.between_quotes()),
        None => operands.finish().map(|()| None)?,
    };
    Ok(Assertion { condition, text, span })
}
