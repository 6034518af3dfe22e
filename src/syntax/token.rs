//! Tokens that borrow from the source.

use super::Keyword;
use crate::source::{Diagnostic, Edit, Span, quoted};

/// With a plain tag, a comparison is one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Kind {
    Name,
    Number,
    /// A number with a point.
    Real,
    /// Text in single quotes. The token's text has the quotes, as a string's has.
    Character,
    String,
    /// Reported only if it is read, since skipped text need not be valid.
    Invalid(Flaw),
    Plus,
    Minus,
    Star,
    StarStar,
    Slash,
    Percent,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    EqualEqual,
    NotEqual,
    Amp,
    AmpAmp,
    Caret,
    Pipe,
    PipePipe,
    Tilde,
    Bang,
    Question,
    Colon,
    Comma,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Dollar,
    Dot,
    Hash,
    HashHash,
    At,
    Backslash,
    /// Between the statements of a stored body.
    LineEnd,
}

impl Kind {
    /// How the token changes the depth of `( )` and `[ ]`.
    #[inline]
    pub fn nesting(self) -> isize {
        match self {
            Self::OpenParen | Self::OpenBracket => 1,
            Self::CloseParen | Self::CloseBracket => -1,
            _ => 0,
        }
    }

    /// The same for `( )` alone.
    #[inline]
    pub fn parenthesis(self) -> isize {
        isize::from(self == Self::OpenParen) - isize::from(self == Self::CloseParen)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flaw {
    StrayCharacter,
    UnclosedQuote,
    /// A string that may span lines has swallowed the rest of its file.
    EndlessString,
    RawNul,
    BadNumber,
    /// Decimal digits, after a `0` that makes them octal.
    NotOctal,
    NumberTooLarge,
    BadCharacter,
    BadEscape,
    /// `//`, where comments start with `;`.
    SlashComment,
}

/// One call of a macro.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallId(pub u32);

impl CallId {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s [u8],
    pub span: Span,
    /// The value of a number or a character; for a name, its keyword; for an operator, the arguments that it lies in.
    pub value: i64,
    /// The call that made it, where that decides what a name means.
    pub call: CallId,
    /// White space stands before it.
    pub is_spaced: bool,
    /// It came of replacing a name with text, and is not replaced in its turn.
    pub is_final: bool,
}

impl<'s> Token<'s> {
    #[inline]
    pub fn new(kind: Kind, text: &'s [u8], span: Span, value: i64) -> Self {
        Self { kind, text, span, value, call: CallId::NONE, is_spaced: false, is_final: false }
    }

    #[inline]
    pub fn name(text: &'s [u8], span: Span) -> Self {
        Self::new(Kind::Name, text, span, Keyword::of(text).as_token_value())
    }

    #[inline]
    pub fn keyword(&self) -> Keyword {
        if self.kind == Kind::Name { Keyword::from_packed(self.value as u64) } else { Keyword::NONE }
    }

    /// Whether this is `word`, of up to eight bytes, in any case.
    #[inline(always)]
    pub fn is_word(&self, word: &str) -> bool {
        self.keyword() == Keyword::of(word.as_bytes())
    }

    /// What stands between the quotes of a string or a character.
    pub fn between_quotes(&self) -> &'s [u8] {
        &self.text[1..self.text.len() - 1]
    }

    /// The error for meeting this token in place of `wanted`.
    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Diagnostic {
        let text = quoted(self.text);
        let message = match self.kind {
            Kind::Invalid(Flaw::StrayCharacter) => format!("the character {text} has no meaning here"),
            Kind::Invalid(Flaw::UnclosedQuote) => format!("the quote is never closed in {text}"),
            Kind::Invalid(Flaw::EndlessString) => return Diagnostic::fatal(self.span, "this string is never closed"),
            Kind::Invalid(Flaw::RawNul) => format!("{text} holds a NUL byte, which must be written `\\0`"),
            Kind::Invalid(Flaw::BadNumber) => format!("{text} is not a valid number"),
            Kind::Invalid(Flaw::NotOctal) => format!("{text} is not a valid number, since a leading 0 means octal"),
            Kind::Invalid(Flaw::NumberTooLarge) => format!("the number {text} is too large"),
            Kind::Invalid(Flaw::BadCharacter) => format!("{text} must be exactly one byte or one escape"),
            Kind::Invalid(Flaw::BadEscape) => format!("{text} holds an unknown escape"),
            Kind::Invalid(Flaw::SlashComment) => {
                let message = format!("a comment starts with `;` here, and not with {text}");
                return Diagnostic::error(self.span, message).fix(Edit::replace(self.span, ";"));
            }
            _ => format!("expected {wanted}, found {text}"),
        };
        Diagnostic::error(self.span, message)
    }
}

/// From the first token to the last. There is at least one.
#[inline]
pub fn span_of(tokens: &[Token]) -> Span {
    tokens[0].span.to(tokens[tokens.len() - 1].span)
}

/// The tokens as text, with a blank wherever the source has any.
pub fn spell(tokens: &[Token]) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.is_spaced && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(token.text);
    }
    text
}

/// The runs between commas that are outside all brackets. No tokens give no runs.
pub fn split_at_commas<'t, 's>(tokens: &'t [Token<'s>]) -> impl Iterator<Item = &'t [Token<'s>]> {
    let mut depth = 0;
    let runs = tokens.split(move |token| {
        depth += token.kind.nesting();
        token.kind == Kind::Comma && depth <= 0
    });
    runs.skip(usize::from(tokens.is_empty()))
}

/// The index of the bracket that closes the one at the start.
#[inline]
pub fn closing_bracket(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += token.kind.nesting();
        depth == 0
    })
}

/// The longest of C's operators and marks at the start of `text`, and its length.
#[inline]
pub const fn punctuation(text: &[u8]) -> Option<(Kind, usize)> {
    use Kind::*;
    Some(match text {
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'<', b'=', ..] => (LessEqual, 2),
        [b'>', b'=', ..] => (GreaterEqual, 2),
        [b'=', b'=', ..] => (EqualEqual, 2),
        [b'!', b'=', ..] => (NotEqual, 2),
        [b'&', b'&', ..] => (AmpAmp, 2),
        [b'|', b'|', ..] => (PipePipe, 2),
        [b'+', ..] => (Plus, 1),
        [b'-', ..] => (Minus, 1),
        [b'*', ..] => (Star, 1),
        [b'/', ..] => (Slash, 1),
        [b'%', ..] => (Percent, 1),
        [b'<', ..] => (Less, 1),
        [b'>', ..] => (Greater, 1),
        [b'=', ..] => (Equal, 1),
        [b'&', ..] => (Amp, 1),
        [b'^', ..] => (Caret, 1),
        [b'|', ..] => (Pipe, 1),
        [b'~', ..] => (Tilde, 1),
        [b'!', ..] => (Bang, 1),
        [b'?', ..] => (Question, 1),
        [b':', ..] => (Colon, 1),
        [b',', ..] => (Comma, 1),
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'[', ..] => (OpenBracket, 1),
        [b']', ..] => (CloseBracket, 1),
        [b'{', ..] => (OpenBrace, 1),
        [b'}', ..] => (CloseBrace, 1),
        [b'$', ..] => (Dollar, 1),
        [b'.', ..] => (Dot, 1),
        [b'#', ..] => (Hash, 1),
        [b'@', ..] => (At, 1),
        [b'\\', ..] => (Backslash, 1),
        _ => return None,
    })
}
