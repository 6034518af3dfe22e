//! `offset-as-address`: a value that is needed at once takes an address for its offset in the section.
//!
//! Sources rely on that, as in `defs 8-$` under any origin. Others mean the address, as in `defs $208-$` under
//! `org $200`. So the expression is worked out both ways, after looking for the signs that its writer knew.

use super::sections::Sections;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::expression::GRAMMAR;
use crate::machines::z80::asm::z88dk::lexer::literal;
use crate::machines::z80::checks;
use crate::machines::z80::object::{ARITHMETIC, hex, is_comparison, operand_count, section_of};
use crate::object::{BinaryOp, Node, SymbolId, UnaryOp, Value};
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, ExprParser, Kind, Token, span_of};

/// What a value is needed for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Value,
    /// It cannot be negative.
    Size,
    /// Only whether it is 0 counts.
    Condition,
    Assertion,
    /// Of a repeat, which refuses an address anyway.
    Count,
}

/// A term, or an operator with its operands.
#[derive(Clone, Copy, Default)]
struct Part {
    /// With offsets for addresses.
    value: i64,
    has_address: bool,
    /// Present if it is a bare address, in a section whose origin is known.
    origin: Option<i64>,
    /// It is subtracted from the whole, or stands on the right of a comparison.
    is_subtracted: bool,
}

/// For the expression `tokens`, which has these `names`, holds an address, and has given `with_offsets`.
#[cold]
pub fn check_offsets(
    tokens: &[Token],
    names: &[SymbolId],
    with_offsets: i64,
    purpose: Purpose,
    sections: &Sections,
    cx: &mut Context,
) -> Result<()> {
    // `IF label` asks whether the label is defined above, and not where it is.
    let is_bare_label = purpose == Purpose::Condition && matches!(tokens, [name] if name.kind == Kind::Name);
    if purpose == Purpose::Count || is_bare_label || !cx.diagnostics().wants(&checks::OFFSET_AS_ADDRESS) {
        return Ok(());
    }
    let (nodes, terms) = unfolded(tokens, names, sections);
    let Some((with_addresses, origin)) = value_with_addresses(&nodes, &terms) else { return Ok(()) };
    let truth = |value: i64| if value == 0 { "false" } else { "true" };
    let [offsets, addresses] = [with_offsets, with_addresses].map(|value| match purpose {
        Purpose::Condition | Purpose::Assertion => truth(value).to_owned(),
        _ => value.to_string(),
    });
    if offsets == addresses || (purpose == Purpose::Size && with_addresses < 0) {
        return Ok(());
    }
    let span = span_of(tokens);
    let text = quoted(cx.sources.spelling(span));
    let message =
        format!("{text} is {offsets} with offsets in the section, as it is read here, and {addresses} with addresses");
    let origin = hex(origin);
    let help = format!(
        "for an address write `({origin}+$)`, or the same with a label; for an offset write `($-start)`, with a label at the section's start"
    );
    cx.report(Diagnostic::named(&checks::OFFSET_AS_ADDRESS, span, message).help(help));
    // The assertion may fail for this reason alone.
    if purpose == Purpose::Assertion { Err(Diagnostic::already_reported()) } else { Ok(()) }
}

/// The expression with no numbers added up. Each term is a symbol, which is an index into the parts.
fn unfolded(tokens: &[Token], names: &[SymbolId], sections: &Sections) -> (Vec<Node>, Vec<Part>) {
    let mut names = names.iter();
    let mut terms = Vec::new();
    let term = |token: &Token| {
        let value = match token.kind {
            Kind::Number | Kind::Character => Value::Constant(literal(token)),
            Kind::Name if !token.is_word("asmpc") => {
                names.next().map_or(Value::Undefined, |&name| sections.object().module.symbols[name].value)
            }
            _ => match sections.here() {
                Node::Here(at) => Value::At(at),
                _ => Value::Constant(sections.phased_address(sections.statement_start()).unwrap_or(0)),
            },
        };
        terms.push(match value {
            Value::At(at) => {
                let origin = sections.known_origin(section_of(at)).map(i64::from);
                Part { value: at.offset.into(), has_address: true, origin, ..Part::default() }
            }
            Value::Constant(value) => Part { value, ..Part::default() },
            _ => Part::default(),
        });
        Ok(Node::Symbol(SymbolId::new(terms.len() - 1)))
    };
    let nodes = ExprParser::default().parse(&GRAMMAR, &mut Cursor::over(tokens), term).map(<[Node]>::to_vec);
    (nodes.expect("the tokens have been read once already"), terms)
}

/// The value if the writer may have meant addresses, and one of the origins that go into it.
fn value_with_addresses(nodes: &[Node], terms: &[Part]) -> Option<(i64, i64)> {
    let mut parts = parts_of(nodes, terms)?;
    mark_subtracted(nodes, &mut parts);
    let first = parts.iter().find(|part| part.origin.is_some_and(|origin| origin != 0))?;
    // `$2000-$100-$` has turned the offset into an address itself. `$2000-($-$100)` has not.
    let adds_origin = |part: &Part| {
        !part.has_address && Some(part.value) == first.origin && part.is_subtracted == first.is_subtracted
    };
    if parts.iter().any(adds_origin) {
        return None;
    }
    let mut stack = Vec::new();
    for (&node, part) in nodes.iter().zip(&parts) {
        match node {
            Node::Symbol(_) => stack.push(part.value + part.origin.unwrap_or(0)),
            operator => ARITHMETIC.apply(operator, &mut stack).ok()?,
        }
    }
    Some((stack[0], first.origin?))
}

/// One for each node. An address that meets a number below its origin is meant as an offset, and loses the origin.
fn parts_of(nodes: &[Node], terms: &[Part]) -> Option<Vec<Part>> {
    let mut parts: Vec<Part> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for &node in nodes {
        let operands = open.split_off(open.len() - operand_count(node));
        open.push(parts.len());
        if let Node::Symbol(index) = node {
            parts.push(terms[index.index()]);
            continue;
        }
        let mut values = Vec::from_iter(operands.iter().map(|&operand| parts[operand].value));
        ARITHMETIC.apply(node, &mut values).ok()?;
        let pairs = match (node, operands.as_slice()) {
            (Node::Binary(BinaryOp::Subtract), &[left, right]) => vec![(right, left)],
            (Node::Binary(op), &[left, right]) if is_comparison(op) => vec![(right, left), (left, right)],
            _ => Vec::new(),
        };
        for (address, number) in pairs {
            let Part { value, has_address, .. } = parts[number];
            if !has_address && parts[address].origin.is_some_and(|origin| value < origin) {
                parts[address].origin = None;
            }
        }
        let has_address = operands.iter().any(|&operand| parts[operand].has_address);
        parts.push(Part { value: values[0], has_address, ..Part::default() });
    }
    Some(parts)
}

/// From the whole down to its terms, which is postfix read backward.
fn mark_subtracted(nodes: &[Node], parts: &mut [Part]) {
    let mut signs = vec![false];
    for (&node, part) in nodes.iter().zip(parts).rev() {
        let sign = signs.pop().unwrap_or_default();
        part.is_subtracted = sign;
        match node {
            Node::Unary(UnaryOp::Negate) => signs.push(!sign),
            Node::Binary(op) if op == BinaryOp::Subtract || is_comparison(op) => signs.extend([sign, !sign]),
            _ => signs.extend(std::iter::repeat_n(sign, operand_count(node))),
        }
    }
}
