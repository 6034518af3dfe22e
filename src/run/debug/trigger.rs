//! What a breakpoint does when the run comes to it: its condition, its count of hits and its message.

use super::query::{Query, Refusal, Scope};
use crate::run::expression::both_ways;
use crate::source::quoted;
use crate::target::system::System;

/// As the user has typed them. One that is blank is not given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    pub condition: String,
    pub hits: String,
    /// With expressions between braces. A breakpoint that has one never stops.
    pub message: String,
}

pub struct Trigger {
    condition: Option<Query>,
    /// A comparison, and the number with which it compares the count.
    hits: Option<(Comparison, u64)>,
    message: Vec<Piece>,
}

type Comparison = fn(u64, u64) -> bool;

/// Those that start with another come first.
const COMPARISONS: [(&str, Comparison); 8] = [
    ("==", |count, number| count == number),
    (">=", |count, number| count >= number),
    ("<=", |count, number| count <= number),
    ("=", |count, number| count == number),
    (">", |count, number| count > number),
    ("<", |count, number| count < number),
    ("%", |count, number| count.is_multiple_of(number)),
    ("", |count, number| count == number),
];

enum Piece {
    Text(String),
    Value(Query),
}

impl Trigger {
    pub fn new(terms: &Terms, scope: &Scope, system: &dyn System) -> Result<Self, Refusal> {
        let given = |text: &'_ String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        Ok(Self {
            condition: given(&terms.condition).map(|text| scope.read(&text, system)).transpose()?,
            hits: given(&terms.hits).map(|text| read_hits(&text)).transpose()?,
            message: read_message(&terms.message, scope, system)?,
        })
    }

    /// Whether this is a hit. A condition that has no value holds, so that the user gets to look at why.
    pub fn holds(&self, scope: &Scope, system: &dyn System) -> bool {
        self.condition.as_ref().is_none_or(|condition| scope.value(condition, system) != Ok(0))
    }

    /// Hits count from 1.
    pub fn acts_at(&self, hit: u64) -> bool {
        self.hits.is_none_or(|(comparison, number)| comparison(hit, number))
    }

    pub fn stops(&self) -> bool {
        self.message.is_empty()
    }

    /// With its line end.
    pub fn message(&self, scope: &Scope, system: &dyn System) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Value(query) => scope.value(query, system).map_or_else(|problem| format!("<{problem}>"), both_ways),
        };
        self.message.iter().map(text).chain(["\n".to_owned()]).collect()
    }
}

fn read_hits(text: &str) -> Result<(Comparison, u64), Refusal> {
    let read = |&(sign, comparison): &(&str, _)| Some((comparison, text.strip_prefix(sign)?.trim().parse().ok()?));
    let refusal = || format!("{} is no count of hits; write one such as `5`, `>= 5` or `% 5`", quoted(text));
    COMPARISONS.iter().find_map(read).ok_or_else(refusal)
}

fn read_message(mut text: &str, scope: &Scope, system: &dyn System) -> Result<Vec<Piece>, Refusal> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = text.split_once('{')
        && let Some((expression, after)) = rest.split_once('}')
    {
        pieces.extend([Piece::Text(before.to_owned()), Piece::Value(scope.read(expression, system)?)]);
        text = after;
    }
    if !text.is_empty() {
        pieces.push(Piece::Text(text.to_owned()));
    }
    Ok(pieces)
}
