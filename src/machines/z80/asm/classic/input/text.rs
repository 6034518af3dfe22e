//! A file as statements.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::lexer::Lexer;
use crate::source::limits::Limit;
use crate::source::{ChainId, Diagnostic, FileId, Result, Sources, Span};
use crate::syntax::lexing::check_length;
use crate::syntax::{Kind, Token};

const TOKENS: Limit = Limit { max: 8_000_000, unit: "tokens in the sources" };

/// Where a statement stands on its line, which decides whether its first word may be a label.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub starts_line: bool,
    pub is_in_column_1: bool,
    /// A colon ends it.
    pub has_colon: bool,
}

pub struct Statement {
    tokens: Range<u32>,
    pub layout: Layout,
    /// It may change even if there is no define and no argument.
    pub has_builtin_text: bool,
    /// If it opens a block: the index of the statement that continues or closes it, once that has been sought.
    pub partner: Cell<Option<u32>>,
}

#[derive(Default)]
pub struct Text<'s> {
    tokens: Vec<Token<'s>>,
    pub statements: Vec<Statement>,
}

impl<'s> Text<'s> {
    /// One statement, with no label.
    pub fn of_statement(tokens: &[Token<'s>]) -> Self {
        let mut text = Self::default();
        text.add(tokens, Layout::default());
        text
    }

    pub fn of_line(line: &[Token<'s>], is_in_column_1: bool) -> Self {
        let mut text = Self::default();
        text.add_line(line, is_in_column_1);
        text
    }

    /// There is at least one.
    #[inline]
    pub fn tokens(&self, statement: &Statement) -> &[Token<'s>] {
        &self.tokens[statement.tokens.start as usize..statement.tokens.end as usize]
    }

    /// Cuts a line at each colon that answers no `?`.
    fn add_line(&mut self, line: &[Token<'s>], is_in_column_1: bool) {
        let mut layout = Layout { starts_line: true, is_in_column_1, has_colon: true };
        let mut questions = 0;
        let mut start = 0;
        for (index, token) in line.iter().enumerate() {
            match token.kind {
                Kind::Question if is_followed_by_value(&line[index..]) => questions += 1,
                Kind::Colon if questions > 0 => questions -= 1,
                Kind::Colon => {
                    self.add(&line[start..index], layout);
                    layout = Layout { has_colon: true, ..Layout::default() };
                    start = index + 1;
                }
                _ => {}
            }
        }
        self.add(&line[start..], Layout { has_colon: false, ..layout });
    }

    fn add(&mut self, tokens: &[Token<'s>], layout: Layout) {
        if tokens.is_empty() {
            return;
        }
        let start = self.tokens.len() as u32;
        self.tokens.extend_from_slice(tokens);
        let has_builtin_text = tokens.iter().any(|token| token.kind == Kind::HashHash || token.text[0] == b'_');
        let tokens = start..self.tokens.len() as u32;
        self.statements.push(Statement { tokens, layout, has_builtin_text, partner: Cell::new(None) });
    }
}

fn is_followed_by_value(tokens: &[Token]) -> bool {
    tokens.get(1).is_some_and(|next| !matches!(next.kind, Kind::Colon | Kind::Comma))
}

/// The files that have been read.
#[derive(Default)]
pub struct Texts<'s> {
    texts: HashMap<FileId, Result<Rc<Text<'s>>>>,
    token_count: u64,
}

impl<'s> Texts<'s> {
    pub fn get(&mut self, file: FileId, sources: &'s Sources) -> Result<Rc<Text<'s>>> {
        self.texts.entry(file).or_insert_with(|| read(file, sources, &mut self.token_count).map(Rc::new)).clone()
    }
}

fn read<'s>(file: FileId, sources: &'s Sources, token_count: &mut u64) -> Result<Text<'s>> {
    let file_start = Span::start_of(file, ChainId::ROOT);
    let mut lexer = Lexer::new(sources.source_text(file)?, file_start, Some(sources));
    let mut text = Text::default();
    let mut line = Vec::new();
    let mut start = 0;
    while start < lexer.length() {
        line.clear();
        start = lexer.line(start, &mut line);
        let Some(first) = line.first() else { continue };
        check_length(&line)?;
        TOKENS.spend(token_count, line.len() as u64, first.span)?;
        text.add_line(&line, lexer.is_in_column_1(first.span.start as usize));
    }
    match lexer.endless_comment {
        Some(start) => Err(Diagnostic::fatal(file_start.at(start..start + 2), "this comment is never closed")
            .help("`/* */` nests, so each `/*` inside needs its own `*/`")),
        None => Ok(text),
    }
}
