//! Words that can be read in two ways: Intel's `jp` and `cp`, and names that are spelt like a statement or a register.

use foldhash::HashMap;

use super::Assembler;
use super::conditions::Branch;
use super::directive::{DIRECTIVES, Directive, Early, Late};
use super::symbols::Scope;
use crate::machines::z80::{checks, isa};
use crate::source::{Diagnostic, Span, quoted};
use crate::syntax::{Keyword, Kind, Token, span_of};

/// No register has a longer name.
const LONGEST_REGISTER: usize = 5;

#[derive(Default)]
pub struct Spellings<'s> {
    /// `ld` shows Zilog's mnemonics, and `jmp` without it Intel's.
    has_ld: bool,
    has_jmp: bool,
    /// Each `jp N` and `cp N` before the first `ld`.
    doubtful_jumps: Vec<(Token<'s>, Span)>,
    /// Labels that may be meant as statements.
    doubtful_labels: Vec<Token<'s>>,
    /// The names that are spelt like a register and have drawn no warning yet, with their definitions.
    registers: HashMap<&'s [u8], Span>,
}

impl<'s> Spellings<'s> {
    pub fn watch_registers(&mut self, names: HashMap<&'s [u8], Span>) {
        self.registers = names;
    }

    /// Whether the next instruction may matter.
    #[inline]
    pub fn is_watching(&self) -> bool {
        !self.has_ld || !self.registers.is_empty()
    }
}

impl<'s> Assembler<'_, 's> {
    /// For an instruction that has been encoded.
    #[inline(never)]
    pub fn note_spelling(&mut self, statement: &[Token<'s>]) {
        let (mnemonic, operands) = (&statement[0], &statement[1..]);
        self.spellings.has_ld |= statement.iter().take(2).any(|word| word.is_word("ld"));
        self.spellings.has_jmp |= mnemonic.is_word("jmp");
        let is_value = || {
            !operands.iter().any(|token| token.kind == Kind::Comma || isa::is_reserved(token.keyword(), self.mode.cpu))
        };
        if !self.spellings.has_ld
            && (mnemonic.is_word("jp") || mnemonic.is_word("cp"))
            && !self.mode.cpu.is_strict
            && is_value()
        {
            self.known_lines.spoil();
            self.spellings.doubtful_jumps.push((*mnemonic, span_of(statement)));
        }
        if !self.spellings.registers.is_empty() {
            self.warn_of_registers(statement);
        }
    }

    fn warn_of_registers(&mut self, statement: &[Token<'s>]) {
        const TAKE_CONDITIONS: [&str; 9] = ["jp", "jr", "jre", "jmp", "call", "ret", "jp3", "call3", "ret3"];
        for pair in statement.windows(2) {
            let (before, word) = (&pair[0], &pair[1]);
            let is_register = match before.kind {
                Kind::Dot => false,
                Kind::OpenParen => true,
                _ => isa::is_register(word.keyword()) && !TAKE_CONDITIONS.iter().any(|jump| before.is_word(jump)),
            };
            if is_register && let Some(definition) = self.spellings.registers.remove(word.text) {
                let name = quoted(word.text);
                let warning = Diagnostic::named(
                    &checks::REGISTER_AS_NAME,
                    word.span,
                    format!("{name} is read as the register here"),
                );
                self.report(warning.note(definition, "and not as this name").help("give the value another name"));
            }
        }
    }

    /// Each with its definition.
    pub fn names_like_registers(&self) -> HashMap<&'s [u8], Span> {
        let is_register =
            |word: Keyword| isa::is_register(word) || word == Keyword::of(b"hli") || word == Keyword::of(b"hld");
        let symbols = self.object.module.symbols.iter().filter(|symbol| symbol.name.len() <= LONGEST_REGISTER);
        let alike = symbols.filter(|symbol| symbol.is_defined_here() && is_register(Keyword::of(symbol.name)));
        let wanted =
            alike.filter(|_| self.diagnostics.wants(&checks::REGISTER_AS_NAME) && !self.diagnostics.has_fatal_error());
        wanted.map(|symbol| (symbol.name, symbol.span)).collect()
    }

    /// `statement` starts with the label `name`.
    #[inline]
    pub fn note_label(&mut self, name: &Token<'s>, statement: &[Token<'s>]) {
        if let [_, colon, rest @ ..] = statement
            && colon.kind == Kind::Colon
            && (colon.is_spaced || !rest.is_empty())
            && self.is_whole_statement(name)
        {
            self.spellings.doubtful_labels.push(*name);
        }
    }

    fn is_whole_statement(&self, name: &Token) -> bool {
        if !self.macros.is_empty()
            && let Some(called) = self.macros.get(name.text)
        {
            return called.parameters() == 0;
        }
        name.keyword() != Keyword::NONE
            && match DIRECTIVES.get(name.keyword()) {
                Some(directive) => matches!(
                    directive,
                    Directive::Condition(Branch::Else | Branch::End)
                        | Directive::Early(Early::EndMacro | Early::EndRepeat | Early::Exit)
                        | Directive::Late(Late::Dephase | Late::Listing(_))
                ),
                None => isa::needs_no_operand(name.keyword(), self.mode),
            }
    }

    pub fn check_spellings(&mut self) {
        let Spellings { has_ld, has_jmp, doubtful_jumps, doubtful_labels, .. } = std::mem::take(&mut self.spellings);
        for (mnemonic, span) in doubtful_jumps.into_iter().filter(|_| has_jmp && !has_ld) {
            let (meanings, help) = match mnemonic.is_word("jp") {
                true => (
                    "Intel's jump if positive, or Zilog's plain jump",
                    "write `jp p,N` for the first, and `jmp N` for the second",
                ),
                false => (
                    "Intel's call if positive, or Zilog's comparison",
                    "write `call p,N` for the first, and `cpi N` for the second",
                ),
            };
            let message = format!("among Intel's mnemonics, {} may be {meanings}", quoted(mnemonic.text));
            self.diagnostics.push(Diagnostic::named(&checks::AMBIGUOUS_JUMP, span, message).help(help));
        }
        for label in doubtful_labels {
            let state =
                self.symbols.table.get(label.text, &self.object.module).map(|symbol| self.symbols.states[symbol]);
            if state.is_none_or(|state| !state.is_mentioned && state.scope == Scope::Local) {
                let message = format!("{} before a colon is a label, and assembles nothing", quoted(label.text));
                let help = "to end a statement, write `\\` for the colon; for a label, write `.name`";
                self.diagnostics.push(Diagnostic::named(&checks::MNEMONIC_AS_LABEL, label.span, message).help(help));
            }
        }
    }
}
