//! Expressions that the user types. They have no place in a file, so an error is only its words.

use crate::run::expression::{Expression, Outcome, Parser, State};
use crate::run::source_map::SourceMap;
use crate::run::testing::Case;
use crate::source::{ChainId, Diagnostic, FileId, Span};
use crate::target::system::System;

/// Why something that the user has asked for cannot be done.
pub type Refusal = String;

pub struct Query {
    pub expression: Expression,
    /// The value of each `old(...)` in it.
    olds: Vec<Outcome>,
}

/// What an expression can name, beside the system.
pub struct Scope<'a> {
    pub map: &'a SourceMap,
    pub test: Option<Case<'a>>,
}

impl Scope<'_> {
    /// A symbol's exact name will do too, whatever its spelling.
    pub fn read(&self, text: &str, system: &dyn System) -> Result<Query, Refusal> {
        let mut parser = Parser::new(self.map, system);
        if let Some(case) = &self.test {
            parser.variables.clone_from(&case.stage.test.combinations.names);
            parser.olds = Some(Vec::new());
        }
        let nowhere = Span::start_of(FileId::new(0), ChainId::ROOT);
        let expression = parser.expression(text, nowhere).or_else(|error| {
            self.map.value_of(text.trim().as_bytes()).map(Expression::Number).ok_or_else(|| wording(&error))
        })?;
        let before = self.test.iter().map(|case| self.state_with(&[], &*case.before));
        let olds = before.flat_map(|before| parser.olds.iter().flatten().map(move |old| old.value(&before)));
        Ok(Query { olds: olds.collect(), expression })
    }

    pub fn value(&self, query: &Query, system: &dyn System) -> Result<i64, Refusal> {
        query.expression.value(&self.state(query, system)).map_err(|problem| problem.to_string())
    }

    pub fn evaluate(&self, text: &str, system: &dyn System) -> Result<i64, Refusal> {
        self.value(&self.read(text, system)?, system)
    }

    /// All that `query` can see.
    pub fn state<'s>(&'s self, query: &'s Query, system: &'s dyn System) -> State<'s> {
        self.state_with(&query.olds, system)
    }

    fn state_with<'s>(&'s self, olds: &'s [Outcome], system: &'s dyn System) -> State<'s> {
        match &self.test {
            Some(Case { trial, .. }) => {
                State { variables: &trial.variables, olds, start: trial.start, ..State::of(system) }
            }
            None => State::of(system),
        }
    }
}

/// A message and its hint, on one line.
pub fn wording(error: &Diagnostic) -> String {
    match &error.help {
        Some(help) => format!("{}; {help}", error.message),
        None => error.message.clone(),
    }
}
