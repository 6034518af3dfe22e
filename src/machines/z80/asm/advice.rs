//! Messages that name the cause, where the first thing that went wrong would mislead.

use bstr::ByteSlice;

use super::Assembler;
use super::directive::{DIRECTIVES, Directive, Early};
use super::statement::Parts;
use crate::machines::z80::isa::{self, Cpu};
use crate::object::{Symbol, SymbolId};
use crate::source::{Diagnostic, Result, is_invisible, near_name_hint, quoted};
use crate::syntax::{Kind, Token};

/// Such as a no-break space, which text from a web page brings along.
#[inline(always)]
fn is_unseen(token: &Token) -> bool {
    #[cold]
    fn starts_unseen(text: &[u8]) -> bool {
        text.chars().next().is_some_and(is_invisible)
    }
    matches!(token.kind, Kind::Invalid(_)) && starts_unseen(token.text)
}

/// The error for the first character among `tokens` that cannot be seen.
#[inline]
pub fn first_invisible(tokens: &[Token]) -> Option<Diagnostic> {
    tokens.iter().find(|token| is_unseen(token)).map(|token| token.unexpected("a blank"))
}

/// Text that is skipped or stored need not be valid. But the word that would end it must not be hidden.
#[inline(always)]
pub fn check_hidden_directive(statement: &[Token]) -> Result<()> {
    if statement.iter().take(3).any(is_unseen) { refuse_hidden_directive(statement) } else { Ok(()) }
}

#[cold]
fn refuse_hidden_directive(statement: &[Token]) -> Result<()> {
    let visible = Vec::from_iter(statement.iter().copied().filter(|token| !is_unseen(token)));
    let directive = if visible.is_empty() { None } else { Parts::of(&visible, false).directive };
    match directive.filter(|&directive| directive != Directive::Early(Early::Hash)).and(first_invisible(statement)) {
        Some(error) => Err(error.into_fatal()),
        None => Ok(()),
    }
}

/// "on `kc160`", or "on every CPU".
pub fn where_register_is(word: &Token) -> String {
    let cpus = isa::cpus_with_register(word.keyword());
    match cpus.len() {
        0 => "on another CPU of the family".into(),
        count if count == Cpu::models().count() => "on every CPU".into(),
        _ => format!("on {}", isa::listed(&Vec::from_iter(cpus.iter().map(|cpu| format!("`{cpu}`"))), "and")),
    }
}

impl<'s> Assembler<'_, 's> {
    /// Reports the fault of a statement, which may lie in how the statement is typed.
    #[cold]
    pub fn report_in(&mut self, statement: &[Token<'s>], error: Diagnostic) {
        let cause =
            if error.is_fatal { None } else { first_invisible(statement).or_else(|| dotted_directive(statement)) };
        self.report(cause.unwrap_or(error));
    }

    /// The encoder knows only mnemonics and registers, and a word may be meant for something else.
    #[cold]
    pub fn explain_instruction(&self, error: Diagnostic, statement: &[Token]) -> Diagnostic {
        let word = &statement[0];
        if word.kind != Kind::Name || error.is_fatal || !self.diagnostics.wants_hints() {
            return error;
        }
        if isa::is_mnemonic(word.keyword()) {
            return unclosed_bracket(statement).or_else(|| self.foreign_register(statement, &error)).unwrap_or(error);
        }
        if word.is_word("end") {
            return Diagnostic::error(word.span, "this dialect has no `END`")
                .help("remove it; a source ends with its file");
        }
        if statement
            .get(1)
            .is_some_and(|next| isa::is_mnemonic(next.keyword()) || DIRECTIVES.get(next.keyword()).is_some())
        {
            return error.help("a label needs a `:` after it or a `.` before it");
        }
        let words = isa::mnemonics(self.mode.cpu).chain(DIRECTIVES.iter().map(|(name, _)| name));
        let known =
            words.map(|word| word.to_string().into_bytes()).chain(self.macros.iter().map(|(name, _)| name.to_vec()));
        error.maybe_help(near_name_hint(word.text, known))
    }

    /// An operand that this CPU's user would not take for a register, such as `pix`.
    fn foreign_register(&self, statement: &[Token], error: &Diagnostic) -> Option<Diagnostic> {
        let is_foreign = |word: &&Token| {
            let cpus = || isa::cpus_with_register(word.keyword());
            isa::is_register(word.keyword())
                && !cpus().iter().any(|cpu| cpu.is_same_model(Cpu::Z80) || cpu.is_same_model(self.mode.cpu))
        };
        let word = statement[1..].iter().take(8).find(is_foreign)?;
        let remark = format!(
            "{} is a register's name {}, and so cannot name a value on any CPU",
            quoted(word.text),
            where_register_is(word)
        );
        Some(match &error.help {
            _ if self.defined_symbol(word.text).is_some() => {
                Diagnostic::error(word.span, remark).help("give the value another name")
            }
            Some(help) => error.clone().help(format!("{help}; {remark}")),
            None => error.clone().help(remark),
        })
    }

    /// For an `@` name that is undefined because a macro's label has taken over as the owner, before or after its use.
    pub fn explain_local(&self, undefined: SymbolId, error: Diagnostic) -> Option<Diagnostic> {
        let symbols = &self.object.module.symbols;
        let (owner, local) = split_local(symbols[undefined].name)?;
        let is_namesake = |symbol: &&Symbol| {
            symbol.is_defined_here() && split_local(symbol.name).is_some_and(|(_, other)| other == local)
        };
        let label = if self.text_macros.written_name(owner).is_some() {
            symbols.iter().find(is_namesake).map(|_| owner)?
        } else {
            let (later_owner, _) = split_local(symbols.raw[undefined.index()..].iter().find(is_namesake)?.name)?;
            later_owner
        };
        let written = self.text_macros.written_name(label)?;
        let span = symbols[self.defined_symbol(label)?].span;
        let help = format!(
            "a label ends the scope of `@` names; in the macro, write `LOCAL @{0}` and `@{0}:`",
            written.to_str_lossy()
        );
        Some(
            error
                .note(
                    span,
                    format!("the macro's label {} stands between {} and its use", quoted(written), quoted(local)),
                )
                .help(help),
        )
    }
}

/// `owner` and `@name`.
fn split_local(name: &[u8]) -> Option<(&[u8], &[u8])> {
    Some(name.split_at(name.find_byte(b'@')?))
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
