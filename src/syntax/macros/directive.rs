//! The directives of the macro layer, and the errors of blocks that do not pair up.

use crate::source::{Diagnostic, Hint, Span, near_name_fix, quoted};
use crate::syntax::tagging::{BlockKind, Edge};
use crate::syntax::{Keyword, KeywordMap, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Equ,
    Undefine,
    Include,
    Error,
    If,
    IfDef,
    IfNotDef,
    ElseIf,
    Else,
    EndIf,
    Repeat,
    EndRepeat,
    Macro,
    EndMacro,
    /// Closes the innermost block of any kind.
    End,
}

impl Directive {
    /// By their names without the `.` or `#`.
    pub const ALL: KeywordMap<Self, 64> = KeywordMap::new(&[
        ("equ", Self::Equ),
        ("def", Self::Equ),
        ("define", Self::Equ),
        ("undef", Self::Undefine),
        ("include", Self::Include),
        ("error", Self::Error),
        ("if", Self::If),
        ("ifdef", Self::IfDef),
        ("ifndef", Self::IfNotDef),
        ("elif", Self::ElseIf),
        ("elseif", Self::ElseIf),
        ("else", Self::Else),
        ("endif", Self::EndIf),
        ("rep", Self::Repeat),
        ("endrep", Self::EndRepeat),
        ("endr", Self::EndRepeat),
        ("macro", Self::Macro),
        ("endmacro", Self::EndMacro),
        ("endm", Self::EndMacro),
        ("end", Self::End),
    ]);

    pub fn names() -> impl Iterator<Item = Keyword> {
        Self::ALL.keys()
    }

    #[inline]
    pub fn named(word: &[u8]) -> Option<Self> {
        static DIRECTIVES: KeywordMap<Directive, 64> = Directive::ALL;
        DIRECTIVES.get(Keyword::of(word))
    }

    pub fn edge(self) -> Option<Edge> {
        Some(match self {
            Self::If | Self::IfDef | Self::IfNotDef => Edge::Opens(BlockKind::Condition),
            Self::ElseIf | Self::Else => Edge::StartsBranch,
            Self::EndIf => Edge::Closes(Some(BlockKind::Condition)),
            Self::Repeat | Self::Macro => Edge::Opens(BlockKind::Body),
            Self::EndRepeat | Self::EndMacro => Edge::Closes(Some(BlockKind::Body)),
            Self::End => Edge::Closes(None),
            Self::Equ | Self::Undefine | Self::Include | Self::Error => return None,
        })
    }

    /// The nearest to an unknown directive, among these and a machine's own that take its mark.
    pub fn near_name_fix(word: &Token, own: impl Iterator<Item = Keyword>) -> Option<Hint> {
        let mark = char::from(word.text[0]);
        near_name_fix(word.text, own.chain(Self::names()).map(|name| format!("{mark}{name}")))
    }
}

pub fn nothing_to_close(word: &Token) -> Diagnostic {
    Diagnostic::error(word.span, format!("{} belongs to no block that is open in this file or body", quoted(word.text)))
}

pub fn never_closed(opener: Span) -> Diagnostic {
    Diagnostic::error(opener, "this block is not closed in the file or body that opens it")
}
