//! `IF` and its kin. One stack serves the whole source, so a block may close in another macro or file.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::directive::{Branch, Scope, Test};
use crate::machines::z80::asm::z88dk::input::Preprocessor;
use crate::machines::z80::asm::z88dk::lints::UndefinedInConditions;
use crate::machines::z80::asm::z88dk::output::{Purpose, Symbols, Values};
use crate::machines::z80::checks;
use crate::machines::z80::object::ARITHMETIC;
use crate::object::{BinaryOp, Node, Symbol, SymbolId, Value};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, Sources, Span, quoted};
use crate::syntax::{Cursor, Kind, span_of};

const OPEN_CONDITIONS: Limit = Limit { max: 1_000_000, unit: "open conditions" };

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Live,
    /// No branch has held yet.
    Waiting,
    /// One has, or the whole block is skipped, or a test had an error.
    Done,
}

struct Condition {
    opener: Span,
    state: State,
    is_in_else: bool,
}

#[derive(Default)]
pub struct Conditions<'s> {
    open: Vec<Condition>,
    pub undefined: UndefinedInConditions<'s>,
}

impl<'s> Conditions<'s> {
    #[inline]
    pub fn is_live(&self) -> bool {
        self.open.last().is_none_or(|condition| condition.state == State::Live)
    }

    /// Whether the lines round the innermost condition are assembled.
    pub fn is_live_outside(&self) -> bool {
        self.open.iter().nth_back(1).is_none_or(|condition| condition.state == State::Live)
    }

    pub fn unclosed(&self) -> impl Iterator<Item = Diagnostic> {
        self.open.iter().map(|condition| Diagnostic::error(condition.opener, "this condition has no `ENDIF`"))
    }

    pub fn branch(
        &mut self,
        branch: Branch,
        operands: Cursor<'_, 's>,
        input: &mut Preprocessor<'_, 's>,
        values: &mut Values<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        let word = operands.previous();
        if let Branch::If(_) = branch {
            let state = if self.is_live() { State::Waiting } else { State::Done };
            self.open.push(Condition { opener: word.span, state, is_in_else: false });
            OPEN_CONDITIONS.check(self.open.len() as u64, word.span)?;
        }
        let no_condition = || Diagnostic::error(word.span, format!("{} has no `IF` before it", quoted(word.text)));
        let mut condition = self.open.pop().ok_or_else(no_condition)?;
        let is_read = self.is_live() && !input.reader.is_exiting();
        let finished = || if is_read { operands.finish() } else { Ok(()) };
        let may_hold = is_read && condition.state == State::Waiting;
        let holds = match branch {
            Branch::End => return finished(),
            _ if condition.is_in_else => {
                let error = Diagnostic::error(word.span, format!("{} cannot follow `ELSE`", quoted(word.text)));
                Err(error.note(condition.opener, "the condition opens here"))
            }
            Branch::Else => finished().map(|()| true),
            Branch::If(test) | Branch::ElseIf(test) if may_hold => {
                run_test(test, operands, &mut self.undefined, input, values, cx)
            }
            _ => Ok(false),
        };
        condition.is_in_else |= branch == Branch::Else;
        condition.state = match holds {
            Ok(true) if may_hold => State::Live,
            Ok(false) if may_hold => State::Waiting,
            _ => State::Done,
        };
        self.open.push(condition);
        holds.map(|_| ())
    }
}

fn run_test<'s>(
    test: Test,
    operands: Cursor<'_, 's>,
    undefined: &mut UndefinedInConditions<'s>,
    input: &mut Preprocessor<'_, 's>,
    values: &mut Values<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<bool> {
    if test == Test::Value {
        let expanded = input.expanded(operands, values.sections(), cx)?;
        if cx.diagnostics().wants(&checks::UNDEFINED_CONDITION) {
            undefined.note(expanded.cursor().rest(), values.symbols());
        }
        return Ok(condition_value(expanded.cursor(), values, cx)? != 0);
    }
    Ok(is_defined(operands, input, values.symbols_mut(), cx)? == (test == Test::Defined))
}

/// A text macro counts as defined, unless it expands to one name. Then that name decides.
fn is_defined<'s>(
    operands: Cursor<'_, 's>,
    input: &mut Preprocessor<'_, 's>,
    symbols: &mut Symbols<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<bool> {
    let mut is_text_macro = false;
    if let [name] = operands.rest() {
        if input.text_macros.get(name.text).is_some_and(|found| found.body.parameter_count() > 0) {
            return Ok(true);
        }
        is_text_macro = input.text_macros.is_due(name);
    }
    let expanded = input.expanded(operands, symbols.sections(), cx)?;
    let mut operands = expanded.cursor();
    if is_text_macro && !matches!(operands.rest(), [name] if name.kind == Kind::Name) {
        return Ok(true);
    }
    let name = operands.expect(Kind::Name, "a name")?;
    operands.finish()?;
    Ok(symbols.test_defined(name) || input.macros.contains(name.text) || input.text_macros.contains(name.text))
}

/// A name that is not known counts as 0.
fn condition_value<'s>(mut operands: Cursor<'_, 's>, values: &mut Values<'s>, cx: &mut Context<'_, 's>) -> Result<i64> {
    values.sections_mut().start_statement();
    let tokens = values.parse_now(&mut operands, cx)?;
    operands.finish()?;
    let evaluation = values.evaluate();
    if evaluation.unknown.is_some()
        && let Partial::Awaits(symbol) = partial_value(values.nodes(), values.symbols())
    {
        cx.report(unknown_in_condition(values.symbols().get(symbol), span_of(tokens), cx.sources));
    }
    values.value_now(&evaluation, tokens, Purpose::Condition, cx)
}

#[derive(Clone, Copy)]
enum Partial {
    Known(i64),
    /// It depends on this name, which will have a value after the link. `0 && name` does not.
    Awaits(SymbolId),
}

fn partial_value(nodes: &[Node], symbols: &Symbols) -> Partial {
    use Partial::{Awaits, Known};
    let mut stack = Vec::new();
    for &node in nodes {
        let mut pop = || stack.pop().expect("the parser gives every operator its operands");
        let value = match node {
            Node::Number(value) => Known(value),
            Node::Here(at) => Known(at.offset.into()),
            Node::Symbol(symbol) => match symbols.get(symbol).value {
                Value::Constant(value) => Known(value),
                Value::At(at) => Known(at.offset.into()),
                Value::Computed(_) => Awaits(symbol),
                Value::Undefined if symbols.state(symbol).scope == Scope::Extern => Awaits(symbol),
                _ => Known(0),
            },
            Node::Unary(op) => match pop() {
                Known(value) => Known(ARITHMETIC.unary(op, value).unwrap_or(0)),
                awaited => awaited,
            },
            Node::Binary(op) => {
                let right = pop();
                apply(op, pop(), right)
            }
            Node::Choose => {
                let otherwise = pop();
                let then = pop();
                match pop() {
                    Known(0) => otherwise,
                    Known(_) => then,
                    awaited => awaited,
                }
            }
        };
        stack.push(value);
    }
    stack[0]
}

fn apply(op: BinaryOp, left: Partial, right: Partial) -> Partial {
    use Partial::{Awaits, Known};
    match (left, right) {
        (Known(left), Known(right)) => Known(ARITHMETIC.binary(op, left, right).unwrap_or(0)),
        (Known(0), _) | (_, Known(0)) if matches!(op, BinaryOp::And | BinaryOp::BitAnd | BinaryOp::Multiply) => {
            Known(0)
        }
        (Known(value), _) | (_, Known(value)) if op == BinaryOp::Or && value != 0 => Known(1),
        (Awaits(name), _) | (_, Awaits(name)) => Awaits(name),
    }
}

#[cold]
fn unknown_in_condition(symbol: &Symbol, span: Span, sources: &Sources) -> Diagnostic {
    let message = format!("{} has no value until the link, and would count as 0 here", quoted(symbol.name));
    let why = match symbol.value {
        Value::Undefined => "it is declared `EXTERN` here",
        _ => "it is defined by an address, or by a name that was not known there",
    };
    Diagnostic::named(&checks::UNKNOWN_IN_CONDITION, sources.narrow(span, symbol.name), message)
        .note(symbol.span, why)
        .help("to test its value, define it from constants above; to test that it exists, use `IFDEF`")
}
