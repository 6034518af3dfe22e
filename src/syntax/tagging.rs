//! What each token of a text is, for an editor. Only the lexer and the first word of each statement decide that, so it
//! works on text that is faulty or never assembled.

use bstr::ByteSlice;

use super::{Kind, Token};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Mnemonic,
    /// Or another operand that is built in, such as a condition.
    Register,
    Directive,
    Name,
    Number,
    Text,
    Comment,
    /// A comment that says what a routine takes from the stack, and what it leaves there.
    StackEffect,
    Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Condition,
    /// Of a macro or a repeat.
    Body,
    /// Any other, such as a structure.
    Group,
}

/// What a token does to the nesting of blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Opens(BlockKind),
    StartsBranch,
    /// Without a kind, it closes any.
    Closes(Option<BlockKind>),
    /// The rest of the file is not read.
    EndsSource,
}

#[derive(Clone, Copy, Debug)]
pub struct Tagged {
    pub span: Span,
    pub role: Role,
    pub edge: Option<Edge>,
}

impl Tagged {
    pub fn new(span: Span, role: Role) -> Self {
        Self { span, role, edge: None }
    }

    pub fn is_comment(&self) -> bool {
        matches!(self.role, Role::Comment | Role::StackEffect)
    }
}

/// The tags of one line. At first they go by the kinds of its tokens alone.
pub struct LineTags<'a>(&'a mut [Tagged]);

impl LineTags<'_> {
    fn of(&mut self, token: &Token) -> &mut Tagged {
        let index = self.0.partition_point(|tagged| tagged.span.start < token.span.start);
        &mut self.0[index]
    }

    pub fn mnemonic(&mut self, word: &Token) {
        self.of(word).role = Role::Mnemonic;
    }

    pub fn directive(&mut self, word: &Token, edge: Option<Edge>) {
        *self.of(word) = Tagged { edge, ..Tagged::new(word.span, Role::Directive) };
    }

    pub fn registers(&mut self, operands: &[Token], is_register: impl Fn(&Token) -> bool) {
        for operand in operands.iter().filter(|operand| operand.kind == Kind::Name && is_register(operand)) {
            self.of(operand).role = Role::Register;
        }
    }

    /// In the macro layer, a statement that is only `}` ends a macro.
    pub fn closing_brace(&mut self, statement: &[Token]) {
        if let [brace @ Token { kind: Kind::CloseBrace, .. }] = statement {
            self.of(brace).edge = Some(Edge::Closes(Some(BlockKind::Body)));
        }
    }
}

/// Every token and comment of `text`, in order. `lex_line` adds the tokens of the line at an offset, and gives the
/// start of the next. `tag_line` then finds the keywords among them.
pub fn tag_lines<'s>(
    text: &'s [u8],
    file: Span,
    mut lex_line: impl FnMut(usize, &mut Vec<Token<'s>>) -> usize,
    mut tag_line: impl FnMut(&[Token<'s>], &mut LineTags),
) -> Vec<Tagged> {
    let mut all = Vec::new();
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < text.len() {
        tokens.clear();
        let next_line = lex_line(start, &mut tokens);
        let first = all.len();
        for token in &tokens {
            all.extend(comment_in(text, file.at(start..token.span.start as usize)));
            all.push(Tagged::new(token.span, role_of(token.kind)));
            start = token.span.end as usize;
        }
        all.extend(comment_in(text, file.at(start..next_line)));
        if !tokens.is_empty() {
            tag_line(&tokens, &mut LineTags(&mut all[first..]));
        }
        start = next_line;
    }
    all
}

/// The lexers give no token for a comment. It is what they have passed over, from the first mark that can start one.
fn comment_in(text: &[u8], gap: Span) -> Option<Tagged> {
    let passed = text.get(gap.range())?.trim_ascii_end();
    let start = gap.start as usize;
    Some(Tagged::new(gap.at(start + passed.find_byteset(";/*")?..start + passed.len()), Role::Comment))
}

fn role_of(kind: Kind) -> Role {
    match kind {
        Kind::Name => Role::Name,
        Kind::Number | Kind::Real => Role::Number,
        Kind::String | Kind::Character => Role::Text,
        _ => Role::Mark,
    }
}
