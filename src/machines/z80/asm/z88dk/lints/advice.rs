//! Messages that name the cause, where the first thing that went wrong would mislead.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::directive::DIRECTIVES;
use crate::machines::z80::asm::z88dk::input::{Macros, refuse_invisible};
use crate::machines::z80::asm::z88dk::output::{Symbols, where_register_is};
use crate::machines::z80::isa::{self, Cpu};
use crate::source::{Diagnostic, Edit, near_name_fix, quoted};
use crate::syntax::{Kind, Token, span_of};

/// Reports the fault of a statement, which may lie in how the statement is typed.
#[cold]
pub fn report_with_cause(error: Diagnostic, statement: &[Token], cx: &mut Context) {
    let cause =
        if error.is_fatal { None } else { refuse_invisible(statement).err().or_else(|| dotted_directive(statement)) };
    cx.report(cause.unwrap_or(error));
}

/// The encoder knows only mnemonics and registers, and a word may be meant for something else.
#[cold]
pub fn explain_instruction(
    error: Diagnostic,
    statement: &[Token],
    macros: &Macros,
    symbols: &Symbols,
    cx: &Context,
) -> Diagnostic {
    let word = &statement[0];
    if word.kind != Kind::Name || error.is_fatal || !cx.diagnostics().wants_hints() {
        return error;
    }
    if isa::is_mnemonic(word.keyword()) {
        return unclosed_bracket(statement)
            .or_else(|| foreign_register(statement, &error, symbols, cx))
            .unwrap_or(error);
    }
    if word.is_word("end") {
        return Diagnostic::error(word.span, "this dialect has no `END`")
            .help("remove it; a source ends with its file")
            .fix(Edit::replace(span_of(statement), ""));
    }
    if statement.get(1).is_some_and(|next| isa::is_mnemonic(next.keyword()) || DIRECTIVES.get(next.keyword()).is_some())
    {
        let as_label = Edit::replace(word.span, [word.text, b":"].concat());
        return error.help("a label needs a `:` after it or a `.` before it").fix(as_label);
    }
    let words = isa::mnemonics(cx.cpu()).chain(DIRECTIVES.iter().map(|(name, _)| name));
    let known = words.map(|word| word.to_string().into_bytes()).chain(macros.notes().map(|note| note.name.to_vec()));
    error.hint(near_name_fix(word.text, known))
}

/// An operand that this CPU's user would not take for a register, such as `pix`.
fn foreign_register(statement: &[Token], error: &Diagnostic, symbols: &Symbols, cx: &Context) -> Option<Diagnostic> {
    let is_foreign = |word: &&Token| {
        let cpus = || isa::cpus_with_register(word.keyword());
        isa::is_register(word.keyword())
            && !cpus().iter().any(|cpu| cpu.is_same_model(Cpu::Z80) || cpu.is_same_model(cx.cpu()))
    };
    let word = statement[1..].iter().take(8).find(is_foreign)?;
    let remark = format!(
        "{} is a register's name {}, and so cannot name a value on any CPU",
        quoted(word.text),
        where_register_is(word)
    );
    Some(match &error.help {
        _ if symbols.defined(word.text).is_some() => {
            Diagnostic::error(word.span, remark).help("give the value another name")
        }
        Some(help) => error.clone().help(format!("{help}; {remark}")),
        None => error.clone().help(remark),
    })
}

/// In `.org 256`, the word is taken for a label.
fn dotted_directive(statement: &[Token]) -> Option<Diagnostic> {
    let [dot, word, next, ..] = statement else { return None };
    let is_statement =
        isa::is_mnemonic(next.keyword()) || DIRECTIVES.get(next.keyword()).is_some() || next.kind == Kind::Equal;
    let is_directive = dot.kind == Kind::Dot && !word.is_word("assume") && DIRECTIVES.get(word.keyword()).is_some();
    (is_directive && !is_statement).then(|| {
        Diagnostic::error(dot.span.to(word.span), "a directive takes no dot here")
            .help(format!("write {}; with the dot it is a label", quoted(word.text)))
            .fix(Edit::replace(dot.span.to(word.span), word.text))
    })
}

fn unclosed_bracket(statement: &[Token]) -> Option<Diagnostic> {
    let mut open = Vec::new();
    for token in statement {
        match token.kind.nesting() {
            1 => open.push(token),
            -1 => _ = open.pop(),
            _ => {}
        }
    }
    let bracket = open.pop()?;
    let closer = if bracket.kind == Kind::OpenParen { "`)`" } else { "`]`" };
    Some(Diagnostic::error(bracket.span, format!("a {closer} is missing for this {}", quoted(bracket.text))))
}
