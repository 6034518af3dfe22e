//! A name before a pointer's first colon. It is the base, though it may be meant as the size: `[BYTE:cell]`.

use crate::machines::audr32::asm::file_scope::definition;
use crate::machines::audr32::asm::grammar::GRAMMAR;
use crate::machines::audr32::asm::keywords;
use crate::machines::audr32::asm::symbols::Symbols;
use crate::machines::audr32::checks;
use crate::machines::audr32::isa::POINTER_SIZES;
use crate::object::{Evaluator, Module, ModuleId, Node, Quantity};
use crate::source::{Diagnostic, Diagnostics, Result, quoted};
use crate::syntax::{Kind, Token, span_of, spell};

/// Each such name with its value. It may be defined further on, so it is judged at the end.
#[derive(Default)]
pub struct NamedBases<'s>(Vec<(Token<'s>, Quantity)>);

impl<'s> NamedBases<'s> {
    /// `inside` follows the `[` of a pointer whose base has this value.
    #[inline]
    pub fn note_pointer(&mut self, inside: &[Token<'s>], base: Quantity) -> Result<()> {
        match inside {
            [name, colon, rest @ ..] if name.kind == Kind::Name && colon.kind == Kind::Colon => {
                self.note_name(name, base, rest)
            }
            _ => Ok(()),
        }
    }

    /// `rest` follows the colon. If it cannot be an offset, the name was surely not meant as the base.
    fn note_name(&mut self, name: &Token<'s>, value: Quantity, rest: &[Token<'s>]) -> Result<()> {
        let end = rest.iter().position(|token| token.kind == Kind::CloseBracket).unwrap_or(rest.len());
        let rest = &rest[..end];
        if has_colon(rest) || rest.first().and_then(keywords::register).is_some() {
            return Err(no_offset(name, value, rest));
        }
        self.0.push((*name, value));
        Ok(())
    }

    /// Reports the names that have the value of a size.
    pub fn check(&self, symbols: &Symbols, module: &Module, diagnostics: &mut Diagnostics) {
        let mut evaluator = Evaluator::new(module.alone(), &GRAMMAR.arithmetic);
        let holds_address = |node: &Node| node.symbol().is_some_and(|id| symbols.holds_address(definition(module, id)));
        for (name, value) in &self.0 {
            let constant = match *value {
                Quantity::Known(number) => Some(number),
                Quantity::Later(expr) if module.exprs.nodes(expr).iter().any(holds_address) => None,
                Quantity::Later(expr) => evaluator.evaluate(ModuleId::new(0), expr, |_, _| None).ok(),
            };
            if let Some(bits) = constant.filter(|bits| POINTER_SIZES.contains(bits)) {
                diagnostics.push(named_size(name, bits));
            }
        }
    }
}

fn has_colon(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.kind == Kind::Colon)
}

#[cold]
fn no_offset(name: &Token, value: Quantity, rest: &[Token]) -> Diagnostic {
    let size = match value {
        Quantity::Known(bits) if POINTER_SIZES.contains(&bits) => bits,
        _ => POINTER_SIZES[0],
    };
    let pointer = |first: &[u8], second: &[u8]| quoted([b"[", first, b":", second, b"]"].concat());
    let spelt = spell(rest);
    let mut help = format!("a size is written as a number: {}", pointer(size.to_string().as_bytes(), &spelt));
    if !has_colon(rest) {
        help += &format!("; an offset follows its register: {}", pointer(&spelt, name.text));
    }
    let message = format!("{} is read as the base, so {} cannot follow", quoted(name.text), quoted(&spelt));
    Diagnostic::error(name.span.to(span_of(rest)), message).help(help)
}

fn named_size(name: &Token, bits: i64) -> Diagnostic {
    let message = format!("{} is {bits}, but only a number is a size, so it is read as the base", quoted(name.text));
    let as_base = quoted([b"[32:", name.text, b":OFFSET]"].concat());
    let help = format!("write `[{bits}:ADDRESS]` for the size, or {as_base} for the base");
    Diagnostic::named(&checks::NAMED_SIZE, name.span, message).help(help)
}
