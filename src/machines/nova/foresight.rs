//! What a line means can depend on lines below it.
//!
//! The original's programs must keep their words, so a name that we gave a meaning stays a label wherever they could
//! have made it one: `ret` in a file with the label `ret:`, `.pool` in an input that has no modern line. Such questions
//! about one file's text are answered by a look ahead, when first asked. The others need all inputs assembled: whether a
//! name is global somewhere, whether `.name` is defined twice. For those the assembler assumes the common answer and
//! notes any [`Fact`] against it, and the driver starts again if there is a new one.

use foldhash::{HashMap, HashSet};

use super::directive::{self, Directive};
use super::isa::{MNEMONICS, Operand};
use super::lexer::{self, is_string};
use crate::source::{ChainId, FileId, Sources, Span};
use crate::syntax::lexing::statement_of;
use crate::syntax::{Kind, Token, split_at_commas};

/// The numbers count inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fact<'s> {
    /// The name starts with `.` and is defined more than once.
    Local(usize, &'s [u8]),
    /// A constant is spelt like a device, a skip or an earlier input's global, after so many `#undef`s of that name.
    Constant(usize, &'s [u8], u32),
    /// A global is spelt like an extended instruction or a modern directive.
    Global(&'s [u8]),
}

pub type Facts<'s> = HashSet<Fact<'s>>;
pub type NameSet<'s> = HashSet<&'s [u8]>;

/// How often an input has forgotten each constant so far.
#[derive(Default)]
pub struct Forgotten<'s>(HashMap<&'s [u8], u32>);

impl<'s> Forgotten<'s> {
    pub fn add(&mut self, name: &'s [u8]) {
        *self.0.entry(name).or_default() += 1;
    }

    pub fn times(&self, name: &[u8]) -> u32 {
        self.0.get(name).copied().unwrap_or(0)
    }

    /// The fact that the name is a constant's, from its last `#undef` to its next.
    pub fn constant(&self, input: usize, name: &'s [u8]) -> Fact<'s> {
        Fact::Constant(input, name, self.times(name))
    }
}

/// Gives each line's labels and statement to `visit`, for as long as that agrees.
fn all_lines<'s>(
    sources: &'s Sources,
    file: FileId,
    mut visit: impl FnMut(&[Token<'s>], &[Token<'s>]) -> bool,
) -> bool {
    let (text, mut at, mut line) = (sources.text(file), 0, Vec::new());
    while at < text.len() {
        line.clear();
        at = lexer::lex_line(text, at, Span::start_of(file, ChainId::ROOT), &mut line);
        let statement = statement_of(&line);
        if !visit(&line[..line.len() - statement.len()], statement) {
            return false;
        }
    }
    true
}

/// The labels that are spelt like instructions, in skipped text and macro bodies too.
pub fn labels_like_instructions(sources: &Sources, file: FileId) -> NameSet<'_> {
    let mut names = NameSet::default();
    all_lines(sources, file, |labels, _| {
        names.extend(labels.iter().filter(|label| MNEMONICS.get(label.keyword()).is_some()).map(|label| label.text));
        true
    });
    names
}

/// The labels and globals that are spelt like directives, if every line fits the original's grammar.
pub fn names_like_directives(sources: &Sources, file: FileId) -> Option<NameSet<'_>> {
    let mut names = NameSet::default();
    let is_plain = all_lines(sources, file, |labels, statement| {
        let has_globals = matches!(statement.first().and_then(directive::named), Some(Directive::Global));
        let globals = if has_globals { &statement[1..] } else { &[] };
        names.extend(labels.iter().chain(globals).filter(|it| directive::named(it).is_some()).map(|it| it.text));
        is_plain_statement(statement)
    });
    is_plain.then_some(names)
}

fn is_plain_statement(statement: &[Token]) -> bool {
    let Some((word, rest)) = statement.split_first() else { return true };
    let operands: Vec<&[Token]> = split_at_commas(rest).collect();
    match (directive::named(word), operands.as_slice()) {
        (Some(Directive::Segment(_)), []) => true,
        (Some(Directive::Global | Directive::Entry), [_, ..]) => operands.iter().all(|it| is_lone(it, Kind::Name)),
        (Some(Directive::WideString), [[string]]) => is_string(string),
        (Some(Directive::Fill | Directive::Locate), [count]) => is_lone(count, Kind::Number),
        (Some(Directive::Fill), [count, value]) => is_lone(count, Kind::Number) && is_sum(value),
        _ if matches!(word.kind, Kind::At | Kind::Less | Kind::Greater) => is_reference(rest),
        _ if is_reference(statement) || is_sum(statement) || (is_string(word) && rest.is_empty()) => true,
        _ => MNEMONICS.get(word.keyword()).is_some_and(|it| are_plain_operands(it.instruction().operands, &operands)),
    }
}

fn are_plain_operands(wanted: &[Operand], given: &[&[Token]]) -> bool {
    match (wanted, given) {
        ([] | [Operand::Skip], []) => true,
        ([Operand::OptionalAccumulator, device @ ..], [_]) => are_plain_operands(device, given),
        ([Operand::Address], [address, mode @ ..]) => {
            let address = if let [Token { kind: Kind::At, .. }, rest @ ..] = address { rest } else { address };
            match mode {
                [] => is_sum(address) || is_reference(address),
                [mode] => is_sum(address) && is_lone(mode, Kind::Number),
                _ => false,
            }
        }
        ([Operand::Device | Operand::Skip], [word]) if is_lone(word, Kind::Name) => true,
        ([_, wanted @ ..], [number, given @ ..]) => is_lone(number, Kind::Number) && are_plain_operands(wanted, given),
        _ => false,
    }
}

fn is_lone(tokens: &[Token], kind: Kind) -> bool {
    matches!(tokens, [token] if token.kind == kind)
}

fn are_signed_numbers(tokens: &[Token]) -> bool {
    tokens.chunks(2).all(|pair| matches!(pair[0].kind, Kind::Plus | Kind::Minus) && is_lone(&pair[1..], Kind::Number))
}

fn is_sum(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| are_signed_numbers(&tokens[usize::from(first.kind == Kind::Number)..]))
}

/// A label or `.`, with numbers added and taken away.
pub fn is_reference(tokens: &[Token]) -> bool {
    matches!(tokens, [first, rest @ ..] if matches!(first.kind, Kind::Name | Kind::Dot) && are_signed_numbers(rest))
}
