//! The words that start a directive.

use crate::machines::z80::isa::Class;
use crate::object::Content;
use crate::syntax::KeywordMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    /// The only ones that count in skipped text.
    Condition(Branch),
    /// These take their operands as they are written.
    Early(Early),
    /// These come after text macros are expanded.
    Late(Late),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Early {
    DefineText,
    UndefineText,
    AssignText,
    Macro,
    EndMacro,
    Repeat(RepeatKind),
    EndRepeat,
    Exit,
    Local,
    Include,
    Binary,
    Line {
        advances: bool,
    },
    /// Any other statement that starts with `#`.
    Hash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Late {
    Data(Class),
    Space,
    Align,
    Assert,
    Float,
    SetFloat,
    Constants,
    Equate,
    Define,
    Undefine,
    Declare(Scope),
    Module,
    Section,
    Origin,
    Phase,
    Dephase,
    Group,
    Variables,
    Listing(bool),
    Assume,
    CallOz,
    CallPackage,
    FloatingPointCall,
    Invoke,
    Copper,
    Dma,
}

impl Late {
    /// What a listing takes its bytes for.
    pub fn content(self) -> Content {
        match self {
            Self::CallOz | Self::CallPackage | Self::FloatingPointCall | Self::Invoke => Content::Code(None),
            _ => Content::Data,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    If(Test),
    ElseIf(Test),
    Else,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Value,
    Defined,
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RepeatKind {
    Count,
    List,
    Bytes,
}

/// What a declaration says of a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Local,
    Public,
    /// These two are exported if the source defines them, and otherwise imported.
    Extern,
    Global,
}

const fn branch(branch: Branch) -> Directive {
    Directive::Condition(branch)
}

const fn data(class: Class) -> Directive {
    Directive::Late(Late::Data(class))
}

const fn declare(scope: Scope) -> Directive {
    Directive::Late(Late::Declare(scope))
}

/// What follows `DS.` in `DEFVARS`.
pub static UNIT_SIZES: KeywordMap<i64, 8> = KeywordMap::new(&[("b", 1), ("w", 2), ("p", 3), ("q", 4)]);

#[rustfmt::skip]
pub static DIRECTIVES: KeywordMap<Directive, 512> = {
    use {Directive::Early as E, Directive::Late as L, Early::*, Late::*};
    KeywordMap::new(&[
        ("if", branch(Branch::If(Test::Value))), ("elif", branch(Branch::ElseIf(Test::Value))),
        ("ifdef", branch(Branch::If(Test::Defined))), ("elifdef", branch(Branch::ElseIf(Test::Defined))),
        ("ifndef", branch(Branch::If(Test::Undefined))), ("elifndef", branch(Branch::ElseIf(Test::Undefined))),
        ("else", branch(Branch::Else)), ("endif", branch(Branch::End)),

        ("defl", E(AssignText)), ("macro", E(Macro)), ("endm", E(EndMacro)), ("exitm", E(Exit)), ("local", E(Local)),
        ("rept", E(Repeat(RepeatKind::Count))), ("repti", E(Repeat(RepeatKind::List))),
        ("reptc", E(Repeat(RepeatKind::Bytes))), ("endr", E(EndRepeat)),
        ("include", E(Include)), ("binary", E(Binary)), ("incbin", E(Binary)),
        ("line", E(Line { advances: true })), ("c_line", E(Line { advances: false })),

        ("defb", data(Class::U8)), ("db", data(Class::U8)), ("byte", data(Class::U8)),
        ("defm", data(Class::U8)), ("dm", data(Class::U8)),
        ("defw", data(Class::U16)), ("dw", data(Class::U16)), ("word", data(Class::U16)),
        ("defdb", data(Class::U16Be)), ("ddb", data(Class::U16Be)),
        ("defp", data(Class::U24)), ("dp", data(Class::U24)), ("ptr", data(Class::U24)),
        ("defq", data(Class::S32)), ("dq", data(Class::S32)), ("dword", data(Class::S32)),
        ("defs", L(Space)), ("ds", L(Space)), ("align", L(Align)), ("assert", L(Assert)),
        ("float", L(Float)), ("setfloat", L(SetFloat)),

        ("defc", L(Constants)), ("dc", L(Constants)), ("equ", L(Equate)), ("define", L(Define)), ("undefine", L(Undefine)),
        ("public", declare(Scope::Public)), ("xdef", declare(Scope::Public)), ("xlib", declare(Scope::Public)),
        ("extern", declare(Scope::Extern)), ("xref", declare(Scope::Extern)), ("lib", declare(Scope::Extern)),
        ("global", declare(Scope::Global)), ("defgroup", L(Group)), ("defvars", L(Variables)),

        ("module", L(Module)), ("section", L(Section)), ("org", L(Origin)), ("phase", L(Phase)), ("dephase", L(Dephase)),
        ("lston", L(Listing(true))), ("lstoff", L(Listing(false))), ("assume", L(Assume)),
        ("call_oz", L(CallOz)), ("call_pkg", L(CallPackage)), ("fpp", L(FloatingPointCall)), ("invoke", L(Invoke)),
        ("cu", L(Copper)), ("dma", L(Dma)),
    ])
};
