//! A name before a pointer's first colon. It is the base, though it may be meant as the size.

use super::assembler::Assembler;
use super::file_scope::behind;
use super::isa::POINTER_SIZES;
use super::{GRAMMAR, checks, lexer};
use crate::object::{Evaluator, ModuleId, Node, Quantity};
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Kind, Token, span_of, spell};

/// The name that the inside of a pointer starts with, if a colon follows it.
#[inline]
pub fn name_before_colon<'t, 's>(inside: &'t [Token<'s>]) -> Option<&'t Token<'s>> {
    let [name, colon, ..] = inside else { return None };
    (colon.kind == Kind::Colon && name.kind == Kind::Name).then_some(name)
}

impl<'s> Assembler<'s> {
    /// `rest` follows the colon. The name may be defined further on, so it is judged at the end.
    pub fn note_named_base(&mut self, name: &Token<'s>, value: Quantity, rest: &[Token<'s>]) -> Result<()> {
        let end = rest.iter().position(|token| token.kind == Kind::CloseBracket).unwrap_or(rest.len());
        let rest = &rest[..end];
        let has_second_colon = rest.iter().any(|token| token.kind == Kind::Colon);
        if !has_second_colon && rest.first().and_then(lexer::register).is_none() {
            self.named_bases.push((*name, value));
            return Ok(());
        }
        let size = match value {
            Quantity::Known(bits) if POINTER_SIZES.contains(&bits) => bits,
            _ => POINTER_SIZES[0],
        };
        let pointer = |first: &[u8], second: &[u8]| quoted([b"[", first, b":", second, b"]"].concat());
        let spelt = spell(rest);
        let mut help = format!("a size is written as a number: {}", pointer(size.to_string().as_bytes(), &spelt));
        if !has_second_colon {
            help += &format!("; an offset follows its register: {}", pointer(&spelt, name.text));
        }
        let message = format!("{} is read as the base, so {} cannot follow", quoted(name.text), quoted(&spelt));
        Err(Diagnostic::error(name.span.to(span_of(rest)), message).help(help))
    }

    pub fn check_named_bases(&mut self) {
        let module = &self.image.module;
        let mut evaluator = Evaluator::new(module.alone(), &GRAMMAR.arithmetic);
        let holds_address =
            |node: &Node| node.symbol().is_some_and(|id| self.definitions.holds_address(behind(module, id)));
        for (name, value) in &self.named_bases {
            let constant = match *value {
                Quantity::Known(number) => Some(number),
                Quantity::Later(expr) if module.exprs.nodes(expr).iter().any(holds_address) => None,
                Quantity::Later(expr) => evaluator.evaluate(ModuleId::new(0), expr, |_, _| None).ok(),
            };
            let Some(bits) = constant.filter(|bits| POINTER_SIZES.contains(bits)) else { continue };
            let message =
                format!("{} is {bits}, but only a number is a size, so it is read as the base", quoted(name.text));
            let as_base = quoted([b"[32:", name.text, b":OFFSET]"].concat());
            let help = format!("write `[{bits}:ADDRESS]` for the size, or {as_base} for the base");
            self.diagnostics.push(Diagnostic::named(&checks::NAMED_SIZE, name.span, message).help(help));
        }
    }
}
