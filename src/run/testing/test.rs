//! A test with its values read and its names looked up.

use super::combinations::{Combinations, MOST_COMBINATIONS, Values};
use super::expectation::{Expectation, located};
use super::file::WrittenTest;
use super::toml_value::{Text, Value};
use crate::object::Address;
use crate::run::expression::{Expression, Parser, State};
use crate::run::subject::Subject;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::target::system::System;

pub const USUAL_MAX_CYCLES: u64 = 100_000_000;

pub struct Test {
    pub name: String,
    /// That of its name.
    pub span: Span,
    pub call: Option<Placed>,
    pub setup: Vec<Placed>,
    pub stubs: Vec<Placed>,
    pub combinations: Combinations,
    /// Each register or number in memory, with its value.
    pub set: Vec<(Placed, Placed)>,
    pub memory: Vec<Block>,
    pub stack: Vec<Placed>,
    pub arguments: Vec<Vec<u8>>,
    pub input: Vec<u8>,
    pub expectations: Vec<(Expectation, Span)>,
    /// The operand of each `old(...)` among the expectations.
    pub olds: Vec<Expression>,
    pub status: Setting<u8>,
    pub max_cycles: Setting<u64>,
}

/// A number that has a default.
pub struct Setting<T> {
    pub value: T,
    /// Where it is written, if the test gives it.
    pub span: Option<Span>,
}

/// An expression, and where it is written.
#[derive(Clone)]
pub struct Placed {
    pub expression: Expression,
    pub span: Span,
}

/// A value for each address from a place on.
pub struct Block {
    pub address: Placed,
    pub data: Vec<Placed>,
}

impl Placed {
    pub fn value(&self, state: &State) -> Result<i64> {
        located(self.expression.value(state), self.span)
    }

    /// As the address of a routine, with its cell.
    pub fn routine(&self, state: &State) -> Result<(Address, u32)> {
        let address = Address(self.value(state)?);
        let cell = state.system.cell_of(address).filter(|&cell| cell < state.system.reach());
        cell.map(|cell| (address, cell))
            .ok_or_else(|| Diagnostic::error(self.span, format!("the CPU cannot reach {address}")))
    }
}

impl Test {
    /// `system` has the program loaded.
    pub fn resolve(written: &WrittenTest, subject: &Subject, system: &dyn System) -> Result<Self> {
        let mut reader = Reader { parser: Parser::new(&subject.map, system), system };
        // These come once, before any variable has a value.
        let setup = reader.places(written.items("setup"))?;
        let stubs = reader.places(written.items("stubs"))?;
        let combinations = reader.combinations(written)?;
        reader.parser.variables.clone_from(&combinations.names);

        let call = written.get("call").map(|place| reader.place(place)).transpose()?;
        let set = written
            .entries("set")?
            .into_iter()
            .map(|(target, value)| Ok((reader.target(target)?, reader.value(value)?)));
        let set = set.collect::<Result<_>>()?;
        let memory = reader.blocks(written.entries("memory")?)?;
        let stack = reader.values(written.items("stack"))?;
        let status = setting(written.get("status"), 0, |value| reader.byte(value))?;
        let usual_cycles = subject.settings.max_cycles.unwrap_or(USUAL_MAX_CYCLES);
        let max_cycles = setting(written.get("max-cycles"), usual_cycles, |value| reader.bounded(value, i64::MAX))?;

        reader.parser.olds = Some(Vec::new());
        Ok(Self {
            name: written.name.text.to_owned(),
            span: written.name.span,
            call,
            setup,
            stubs,
            combinations,
            set,
            memory,
            stack,
            arguments: written.items("args").into_iter().map(bytes_of).collect::<Result<_>>()?,
            input: written.get("stdin").map(|value| reader.bytes(value)).transpose()?.unwrap_or_default(),
            expectations: reader.expectations(written)?,
            status,
            max_cycles,
            olds: reader.parser.olds.unwrap_or_default(),
        })
    }
}

fn setting<T>(written: Option<Value>, default: T, read: impl FnOnce(Value) -> Result<T>) -> Result<Setting<T>> {
    Ok(Setting { value: written.map_or(Ok(default), read)?, span: written.map(|value| value.span) })
}

fn bytes_of(value: Value) -> Result<Vec<u8>> {
    Ok(value.text()?.text.into())
}

struct Reader<'a> {
    parser: Parser<'a>,
    system: &'a dyn System,
}

impl Reader<'_> {
    /// An integer, or a string that holds an expression.
    fn value(&mut self, value: Value) -> Result<Placed> {
        match value.text() {
            Ok(Text { text, span }) => Ok(Placed { expression: self.parser.expression(text, span)?, span }),
            Err(_) => {
                let number = value.integer("a number, or an expression in quotes")?;
                Ok(Placed { expression: Expression::Number(number), span: value.span })
            }
        }
    }

    fn values(&mut self, values: Vec<Value>) -> Result<Vec<Placed>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    /// A value that is the same in every run.
    fn constant(&mut self, value: Value) -> Result<i64> {
        let variables = std::mem::take(&mut self.parser.variables);
        let olds = self.parser.olds.take();
        let placed = self.value(value);
        self.parser.variables = variables;
        self.parser.olds = olds;
        placed?.value(&State::of(self.system))
    }

    fn bounded(&mut self, value: Value, most: i64) -> Result<u64> {
        match self.constant(value)? {
            number if (0..=most).contains(&number) => Ok(number as u64),
            ..0 => Err(Diagnostic::error(value.span, "this cannot be negative")),
            _ => Err(Diagnostic::error(value.span, format!("this can be at most {most}"))),
        }
    }

    fn byte(&mut self, value: Value) -> Result<u8> {
        Ok(self.bounded(value, u8::MAX.into())? as u8)
    }

    /// A string, or a list of bytes.
    fn bytes(&mut self, value: Value) -> Result<Vec<u8>> {
        if value.is_text() {
            return bytes_of(value);
        }
        value.items().into_iter().map(|item| self.byte(item)).collect()
    }

    fn named_place(&mut self, Text { text, span }: Text) -> Result<Placed> {
        Ok(Placed { expression: self.parser.place(text, span)?, span })
    }

    fn place(&mut self, value: Value) -> Result<Placed> {
        if value.is_text() { self.named_place(value.text()?) } else { self.value(value) }
    }

    fn places(&mut self, values: Vec<Value>) -> Result<Vec<Placed>> {
        values.into_iter().map(|value| self.place(value)).collect()
    }

    /// A key of `set`. Here a register is never hidden by a variable.
    fn target(&mut self, Text { text, span }: Text) -> Result<Placed> {
        let expression = if text.contains('(') {
            self.parser.expression(text, span)?
        } else {
            Expression::Register(self.parser.register(text, span)?)
        };
        if !expression.is_settable() {
            return Err(Diagnostic::error(span, "only a register, `byte(...)`, `word(...)` or `long(...)` can be set"));
        }
        Ok(Placed { expression, span })
    }

    fn data(&mut self, value: Value) -> Result<Vec<Placed>> {
        let Ok(Text { text, span }) = value.text() else { return self.values(value.items()) };
        Ok(text.bytes().map(|byte| Placed { expression: Expression::Number(byte.into()), span }).collect())
    }

    fn blocks(&mut self, entries: Vec<(Text, Value)>) -> Result<Vec<Block>> {
        entries
            .into_iter()
            .map(|(place, data)| Ok(Block { address: self.named_place(place)?, data: self.data(data)? }))
            .collect()
    }

    fn combinations(&mut self, written: &WrittenTest) -> Result<Combinations> {
        let mut combinations = Combinations::default();
        for (name, value) in written.entries("for")? {
            let is_word = name.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if !is_word || !name.text.starts_with(|first: char| !first.is_ascii_digit()) {
                return Err(Diagnostic::error(
                    name.span,
                    format!("an expression could not name the variable {}", quoted(name.text)),
                ));
            }
            combinations.names.push(name.text.to_owned());
            combinations.values.push(self.values_of_variable(value)?);
        }
        if let Some(samples) = written.get("samples") {
            match self.bounded(samples, i64::MAX)? {
                0 => return Err(Diagnostic::error(samples.span, "with no samples, the test could not fail")),
                count => combinations.sample(count),
            }
        } else if let Some(variables) = written.get("for")
            && combinations.count() > MOST_COMBINATIONS
        {
            let message = format!("these variables have more than {MOST_COMBINATIONS} combinations");
            return Err(Diagnostic::error(variables.span, message).help("`samples = N` runs only so many"));
        }
        Ok(combinations)
    }

    fn values_of_variable(&mut self, value: Value) -> Result<Values> {
        let empty = || Diagnostic::error(value.span, "the variable has no value, so the test could not fail");
        let Ok(Text { text, span }) = value.text() else {
            let values: Vec<i64> = value.items().into_iter().map(|item| self.constant(item)).collect::<Result<_>>()?;
            return if values.is_empty() { Err(empty()) } else { Ok(Values::List(values)) };
        };
        let no_range = || Diagnostic::error(span, "expected a range such as \"0..256\" or \"-128..=127\", or a list");
        let (first, rest) = text.split_once("..").ok_or_else(no_range)?;
        let mut bound =
            |text| Placed { expression: self.parser.expression(text, span)?, span }.value(&State::of(self.system));
        let first = bound(first)?;
        let last = match rest.strip_prefix('=') {
            Some(last) => bound(last)?,
            None => bound(rest)?.checked_sub(1).ok_or_else(empty)?,
        };
        if first <= last { Ok(Values::Range(first..=last)) } else { Err(empty()) }
    }

    fn expectations(&mut self, written: &WrittenTest) -> Result<Vec<(Expectation, Span)>> {
        let mut expectations = Vec::new();
        for value in written.items("expect") {
            let Placed { expression, span } = self.value(value)?;
            expectations.push((Expectation::Holds(expression), span));
        }
        for block in self.blocks(written.entries("expect-memory")?)? {
            let span = block.address.span;
            expectations.push((Expectation::Memory(block), span));
        }
        if let Some(value) = written.get("expect-stack") {
            if self.system.stacks().is_none() {
                let error =
                    Diagnostic::error(value.span, "`expect-stack` is for Uxn; this machine's stack is in memory");
                return Err(error.help("`expect-memory` takes `sp` as a place"));
            }
            expectations.push((Expectation::Stack(self.data(value)?), value.span));
        }
        for value in written.items("keeps") {
            let Text { text, span } = value.text()?;
            let register = self.parser.register(text, span)?;
            let olds = self.parser.olds.get_or_insert_default();
            expectations.push((Expectation::Keeps { register, old: olds.len() }, span));
            olds.push(Expression::Register(register));
        }
        if let Some(value) = written.get("stdout") {
            expectations.push((Expectation::Output(self.bytes(value)?), value.span));
        }
        Ok(expectations)
    }
}
