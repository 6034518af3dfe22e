//! Operands that share a field with others, and are held to a range if the source alone gives their values.

use std::ops::RangeInclusive;

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::output::{Evaluation, Values, within};
use crate::machines::z80::checks;
use crate::machines::z80::object::ValueKind;
use crate::object::Expr;
use crate::source::{Diagnostic, Result, Span, decimal, quoted};
use crate::syntax::{Cursor, Token, span_of};

pub struct Bounds {
    pub proper: RangeInclusive<i64>,
    /// Between the two ranges a value draws a warning. Outside this one it is an error.
    pub tolerated: RangeInclusive<i64>,
    pub meaning: &'static str,
}

struct Bounded {
    expr: Expr,
    span: Span,
    bounds: &'static Bounds,
}

#[derive(Default)]
pub struct BoundedOperands(Vec<Bounded>);

impl BoundedOperands {
    /// Reads an expression, and gives its tokens.
    pub fn read<'t, 's>(
        &mut self,
        cursor: &mut Cursor<'t, 's>,
        bounds: &'static Bounds,
        values: &mut Values<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Result<&'t [Token<'s>]> {
        let tokens = values.parse(cursor, cx)?;
        self.0.push(Bounded { expr: values.store_nodes(), span: span_of(tokens), bounds });
        Ok(tokens)
    }

    /// Call at the end of the source.
    pub fn check(&self, values: &mut Values, cx: &mut Context) {
        for &Bounded { expr, span, bounds } in &self.0 {
            let evaluation = values.evaluate_stored(expr, values.sections().current());
            let Evaluation { unknown: None, kind: ValueKind::Constant, value: Ok(value), .. } = evaluation else {
                continue;
            };
            match within(value, bounds.tolerated.clone(), &quoted(cx.sources.spelling(span)), span, decimal) {
                Ok(_) if !bounds.proper.contains(&value) => {
                    let message = format!("the value is {value}, but {}", bounds.meaning);
                    cx.report(Diagnostic::named(&checks::ODD_VALUE, span, message));
                }
                Err(error) => cx.report(error.help(bounds.meaning)),
                _ => {}
            }
        }
    }
}
