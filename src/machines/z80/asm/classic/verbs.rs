//! The words that a statement can start with.

use super::input::{Layout, Reach};
use super::style::Style;
use crate::syntax::{Keyword, KeywordMap, Kind, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Directive(Directive),
    /// One of the Z80's own.
    Mnemonic {
        needs_operand: bool,
    },
    /// One that only the chosen relative has.
    RelativeMnemonic {
        needs_operand: bool,
    },
    /// `.3` or `.(n)`, before a statement.
    Times,
    Macro {
        index: usize,
        has_parameters: bool,
    },
    /// With its index.
    Structure(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Directive {
    Equate,
    Assign,

    /// With the bytes of each value.
    Values(u8),
    Bytes {
        ending: Ending,
        has_addend: bool,
    },
    Hex,
    Picture,
    Space,
    Align,
    Text,

    Origin,
    End,
    Displace,
    EndDisplace,
    Include,
    IncludeBinary,

    If(Test),
    ElseIf,
    Else,
    EndIf,

    Define,
    DefineArray,
    Undefine,
    Macro,
    ExitMacro,
    Repeat,
    While,
    ForEach,
    EndBody,
    Local,
    Procedure,
    EndProcedure,
    Module,
    EndModule,
    Structure,
    EndStructure,

    Device,
    Slot,
    Page,
    Mmu,
    Save(Save),

    Assert,
    Error,
    Warning,
    Display,
    Options,
    Ignored {
        needs_operand: bool,
    },
    /// It would write a file for a debugger.
    Unwritten,
    Lua,
    EndLua,
    Refused,
}

/// What marks the end of a list of bytes, or of its strings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Nothing,
    Zero,
    HighBit,
}

/// What a condition asks, with the answer for which its branch is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Value(bool),
    Define(bool),
    Use(bool),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Save {
    Output,
    EndOutput,
    Size,
    Binary,
    Pages,
    Amsdos,
    EmptyTape,
    Tape,
    Snapshot,
    Nex,
    CspectMap,
}

const fn bytes(ending: Ending, has_addend: bool) -> Directive {
    Directive::Bytes { ending, has_addend }
}

pub const PLAIN_BYTES: Directive = bytes(Ending::Nothing, false);

/// Each may have a dot before it. One that is listed with a dot must.
#[rustfmt::skip]
pub const DIRECTIVES: &[(&str, Directive)] = {
    use Directive::*;
    use self::Save as S;
    const ALONE: Directive = Ignored { needs_operand: false };
    const WITH_OPERAND: Directive = Ignored { needs_operand: true };
    &[
        ("equ", Equate), ("defl", Assign),
        ("db", PLAIN_BYTES), ("defb", PLAIN_BYTES), ("dm", PLAIN_BYTES), ("defm", PLAIN_BYTES), ("byte", PLAIN_BYTES),
        ("dz", bytes(Ending::Zero, false)), ("dc", bytes(Ending::HighBit, false)),
        ("abyte", bytes(Ending::Nothing, true)), ("abytez", bytes(Ending::Zero, true)),
        ("abytec", bytes(Ending::HighBit, true)),
        ("dw", Values(2)), ("defw", Values(2)), ("word", Values(2)), ("d24", Values(3)),
        ("dd", Values(4)), ("defd", Values(4)), ("dword", Values(4)),
        ("dh", Hex), ("defh", Hex), ("hex", Hex), ("dg", Picture), ("defg", Picture),
        ("ds", Space), ("defs", Space), ("block", Space), ("align", Align), ("text", Text),
        ("org", Origin), ("end", End), ("disp", Displace), ("phase", Displace), ("textarea", Displace),
        ("ent", EndDisplace), ("dephase", EndDisplace), ("unphase", EndDisplace), ("endt", EndDisplace),
        ("include", Include), ("incbin", IncludeBinary), ("binary", IncludeBinary), ("insert", IncludeBinary),
        ("if", If(Test::Value(true))), ("ifn", If(Test::Value(false))),
        ("ifdef", If(Test::Define(true))), ("ifndef", If(Test::Define(false))),
        ("ifused", If(Test::Use(true))), ("ifnused", If(Test::Use(false))),
        ("elseif", ElseIf), ("else", Else), ("endif", EndIf),
        ("define", Define), ("defarray", DefineArray), ("undefine", Undefine), ("macro", Macro), ("exitm", ExitMacro),
        ("dup", Repeat), ("rept", Repeat), ("while", While), ("irp", ForEach),
        ("endm", EndBody), ("edup", EndBody), ("endr", EndBody), ("endw", EndBody),
        ("local", Local), ("proc", Procedure), ("endp", EndProcedure),
        ("module", Module), ("endmodule", EndModule), ("endmod", EndModule), ("struct", Structure), ("ends", EndStructure),
        ("device", Device), ("slot", Slot), ("page", Page), ("mmu", Mmu),
        ("output", Save(S::Output)), ("outend", Save(S::EndOutput)), ("size", Save(S::Size)),
        ("savebin", Save(S::Binary)), ("savedev", Save(S::Pages)), ("saveamsdos", Save(S::Amsdos)),
        ("emptytap", Save(S::EmptyTape)), ("savetap", Save(S::Tape)), ("savesna", Save(S::Snapshot)),
        ("savenex", Save(S::Nex)), ("cspectmap", Save(S::CspectMap)),
        ("assert", Assert), (".error", Error), (".warning", Warning), ("display", Display), ("opt", Options),
        (".z80", ALONE), ("aseg", ALONE), (".list", ALONE), (".nolist", ALONE),
        ("public", WITH_OPERAND), ("title", WITH_OPERAND), ("sldopt", WITH_OPERAND),
        ("export", Unwritten), ("labelslist", Unwritten), ("bplist", Unwritten), ("setbp", Unwritten),
        ("setbreakpoint", Unwritten), ("lua", Lua), ("endlua", EndLua),
        ("includelua", Refused), ("shellexec", Refused), ("emptytrd", Refused), ("inctrd", Refused), ("inchob", Refused),
        ("tapout", Refused), ("hexout", Refused), ("fpos", Refused), ("encoding", Refused), ("defdevice", Refused),
        ("relocate_start", Refused), ("sizeof", Refused), (".shift", Refused), (".8080", Refused), ("cseg", Refused),
        ("dseg", Refused), ("extrn", Refused), ("savetrd", Refused), ("savehob", Refused), ("save3dos", Refused),
        ("savecdt", Refused), ("savecpcsna", Refused), ("savecpr", Refused), ("savehex", Refused),
    ]
};

pub const MNEMONICS_WITH_OPERANDS: &[&str] = &[
    "adc", "add", "and", "bit", "call", "cp", "dec", "djnz", "ex", "im", "in", "inc", "jp", "jr", "ld", "or", "out",
    "pop", "push", "res", "rl", "rlc", "rr", "rrc", "rst", "sbc", "set", "sla", "sli", "sll", "sra", "srl", "sub",
    "xor",
];
pub const MNEMONICS_WITHOUT: &[&str] = &[
    "ccf", "cpd", "cpdr", "cpi", "cpir", "cpl", "daa", "di", "ei", "exa", "exd", "exx", "halt", "ind", "indr", "inf",
    "ini", "inir", "ldd", "lddr", "ldi", "ldir", "neg", "nop", "otdr", "otir", "outd", "outi", "ret", "reti", "retn",
    "rla", "rlca", "rld", "rra", "rrca", "rrd", "scf",
];

const LONGEST_KEYWORD: usize = 8;

static VERBS: KeywordMap<Verb, 512> = {
    const fn add_mnemonics(map: &mut KeywordMap<Verb, 512>, mut words: &[&str], needs_operand: bool) {
        while let [word, rest @ ..] = words {
            map.insert(Keyword::of(word.as_bytes()), Verb::Mnemonic { needs_operand });
            words = rest;
        }
    }
    let mut map = KeywordMap::new(&[]);
    add_mnemonics(&mut map, MNEMONICS_WITH_OPERANDS, true);
    add_mnemonics(&mut map, MNEMONICS_WITHOUT, false);
    let mut directives = DIRECTIVES;
    while let [(word, directive), rest @ ..] = directives {
        if word.len() <= LONGEST_KEYWORD {
            map.insert(Keyword::of(word.as_bytes()), Verb::Directive(*directive));
        }
        directives = rest;
    }
    map
};

/// A directive, or one of the Z80's mnemonics. An `@` before it passes any macro by.
pub fn builtin_verb(word: &[u8]) -> Option<Verb> {
    let as_directive = |word| exact_verb(word).filter(|verb| matches!(verb, Verb::Directive(_)));
    match word.strip_prefix(b"@").unwrap_or(word) {
        word @ [b'.', rest @ ..] => exact_verb(word).or_else(|| as_directive(rest)),
        [b'#', rest @ ..] => as_directive(rest).filter(|verb| {
            use Directive::*;
            matches!(verb, Verb::Directive(Include | Define | If(_) | ElseIf | Else | EndIf))
        }),
        word => exact_verb(word),
    }
}

/// The same for a token, which has its keyword ready.
#[inline]
pub fn builtin_verb_of(word: &Token) -> Option<Verb> {
    match word.kind {
        Kind::Name if word.text.len() <= LONGEST_KEYWORD && word.text[0].is_ascii_alphabetic() => {
            VERBS.get(word.keyword())
        }
        Kind::Name => builtin_verb(word.text),
        Kind::Equal => Some(Verb::Directive(Directive::Assign)),
        _ => None,
    }
}

fn exact_verb(word: &[u8]) -> Option<Verb> {
    /// For each length, a bit for each letter that a directive starts with. Most long words are labels, and end here.
    static FIRST_LETTERS: [u32; 16] = {
        let mut letters = [0; _];
        let mut directives = DIRECTIVES;
        while let [(word, _), rest @ ..] = directives {
            letters[word.len()] |= 1 << (word.as_bytes()[0] % 32);
            directives = rest;
        }
        letters
    };
    if word.len() <= LONGEST_KEYWORD {
        return VERBS.get(Keyword::of(word));
    }
    FIRST_LETTERS.get(word.len()).filter(|&letters| letters >> (word[0] % 32) & 1 == 1)?;
    let found = DIRECTIVES.iter().find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(word));
    found.map(|&(_, directive)| Verb::Directive(directive))
}

impl Directive {
    /// The assembler whose programs it marks, when it is spelt as `word`.
    pub fn mark(self, word: &Token) -> Style {
        use Directive::*;
        let ends_with = |ending: &[u8]| word.text.to_ascii_lowercase().ends_with(ending);
        match self {
            Device | Options | Save(self::Save::Output) | Module | Define | Structure => Style::Sjasmplus,
            Repeat if ends_with(b"dup") => Style::Sjasmplus,
            Displace if ends_with(b"disp") => Style::Sjasmplus,
            Procedure | Local | ForEach => Style::Pasmo,
            _ => Style::Unmarked,
        }
    }

    /// What closes the block that it opens, if that block is assembled as it is read.
    pub fn closer(self) -> Option<Self> {
        match self {
            Self::Procedure => Some(Self::EndProcedure),
            Self::Structure => Some(Self::EndStructure),
            Self::Module => Some(Self::EndModule),
            Self::Displace => Some(Self::EndDisplace),
            Self::Save(Save::Output) => Some(Self::Save(Save::EndOutput)),
            _ => None,
        }
    }
}

impl Verb {
    pub fn needs_operand(self) -> bool {
        use Directive::*;
        match self {
            Self::Mnemonic { needs_operand }
            | Self::RelativeMnemonic { needs_operand }
            | Self::Directive(Ignored { needs_operand }) => needs_operand,
            Self::Macro { has_parameters, .. } => has_parameters,
            Self::Structure(_) => false,
            Self::Times => true,
            Self::Directive(directive) => !matches!(
                directive,
                Align
                    | End
                    | EndDisplace
                    | Else
                    | EndIf
                    | ExitMacro
                    | EndBody
                    | Procedure
                    | EndProcedure
                    | EndModule
                    | EndStructure
                    | Lua
                    | EndLua
                    | Save(self::Save::EndOutput | self::Save::CspectMap)
            ),
        }
    }
}

/// What is replaced in a statement, which has not been expanded yet.
#[inline]
pub fn reach_of(tokens: &[Token], layout: Layout) -> Reach {
    use Directive::*;
    let after_label = || builtin_verb_of(tokens.get(1).filter(|_| layout.starts_line)?);
    match builtin_verb_of(&tokens[0]).or_else(after_label) {
        Some(Verb::Directive(
            Define | DefineArray | Undefine | If(Test::Define(_)) | Macro | While | Picture | Options | Ignored { .. },
        )) => Reach::Parameters,
        _ => Reach::All,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_directive_is_found_in_either_case() {
        for &(word, directive) in DIRECTIVES {
            assert!(builtin_verb(word.to_uppercase().as_bytes()) == Some(Verb::Directive(directive)), "{word}");
        }
    }
}
