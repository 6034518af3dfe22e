//! Words that can be read in two ways: Intel's `jp` and `cp`, and names that are spelt like a statement or a register.

use foldhash::HashMap;

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::directive::{Branch, DIRECTIVES, Directive, Early, Late, Scope};
use crate::machines::z80::asm::z88dk::input::Macros;
use crate::machines::z80::asm::z88dk::output::Symbols;
use crate::machines::z80::checks;
use crate::machines::z80::isa::{self, Mode};
use crate::object::Module;
use crate::source::{Diagnostic, Diagnostics, Span, quoted};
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
    /// `registers` is what [`names_like_registers`] found in an earlier reading of the source.
    pub fn new(registers: HashMap<&'s [u8], Span>) -> Self {
        Self { registers, ..Self::default() }
    }

    /// For an instruction that has been encoded.
    #[inline]
    pub fn note_instruction(&mut self, statement: &[Token<'s>], cx: &mut Context) {
        if !self.has_ld {
            self.note_mnemonic(statement, cx);
        }
        if !self.registers.is_empty() {
            self.warn_of_registers(statement, cx);
        }
    }

    #[inline(never)]
    fn note_mnemonic(&mut self, statement: &[Token<'s>], cx: &mut Context) {
        let mnemonic = &statement[0];
        self.has_ld |= statement.iter().take(2).any(|word| word.is_word("ld"));
        self.has_jmp |= mnemonic.is_word("jmp");
        let is_no_value = |token: &Token| token.kind == Kind::Comma || isa::is_reserved(token.keyword(), cx.cpu());
        if !self.has_ld
            && (mnemonic.is_word("jp") || mnemonic.is_word("cp"))
            && !cx.cpu().is_strict
            && !statement[1..].iter().any(is_no_value)
        {
            cx.forbid_learning();
            self.doubtful_jumps.push((*mnemonic, span_of(statement)));
        }
    }

    #[cold]
    fn warn_of_registers(&mut self, statement: &[Token<'s>], cx: &mut Context) {
        const TAKE_CONDITIONS: [&str; 9] = ["jp", "jr", "jre", "jmp", "call", "ret", "jp3", "call3", "ret3"];
        for [before, word] in statement.array_windows() {
            let is_register = match before.kind {
                Kind::Dot => false,
                Kind::OpenParen => true,
                _ => isa::is_register(word.keyword()) && !TAKE_CONDITIONS.iter().any(|jump| before.is_word(jump)),
            };
            if is_register && let Some(definition) = self.registers.remove(word.text) {
                let name = quoted(word.text);
                let warning = Diagnostic::named(
                    &checks::REGISTER_AS_NAME,
                    word.span,
                    format!("{name} is read as the register here"),
                );
                cx.report(warning.note(definition, "and not as this name").help("give the value another name"));
            }
        }
    }

    /// `statement` starts with the label `name`.
    #[inline]
    pub fn note_label(&mut self, name: &Token<'s>, statement: &[Token<'s>], macros: &Macros, cx: &Context) {
        if let [_, colon, rest @ ..] = statement
            && colon.kind == Kind::Colon
            && (colon.is_spaced || !rest.is_empty())
            && is_whole_statement(name, macros, cx.mode())
        {
            self.doubtful_labels.push(*name);
        }
    }

    /// Call at the end of the source.
    pub fn check(&self, symbols: &Symbols, cx: &mut Context) {
        if self.has_jmp && !self.has_ld {
            cx.report_all(self.doubtful_jumps.iter().map(|(mnemonic, span)| ambiguous_jump(mnemonic, *span)));
        }
        for label in &self.doubtful_labels {
            let state = symbols.named(label.text).map(|symbol| symbols.state(symbol));
            if state.is_none_or(|state| !state.is_mentioned && state.scope == Scope::Local) {
                let message = format!("{} before a colon is a label, and assembles nothing", quoted(label.text));
                let help = "to end a statement, write `\\` for the colon; for a label, write `.name`";
                cx.report(Diagnostic::named(&checks::MNEMONIC_AS_LABEL, label.span, message).help(help));
            }
        }
    }
}

fn ambiguous_jump(mnemonic: &Token, span: Span) -> Diagnostic {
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
    Diagnostic::named(&checks::AMBIGUOUS_JUMP, span, message).help(help)
}

/// Whether `name` alone would be a statement.
fn is_whole_statement(name: &Token, macros: &Macros, mode: Mode) -> bool {
    if let Some(count) = macros.parameter_count(name.text) {
        return count == 0;
    }
    name.keyword() != Keyword::NONE
        && match DIRECTIVES.get(name.keyword()) {
            Some(directive) => matches!(
                directive,
                Directive::Condition(Branch::Else | Branch::End)
                    | Directive::Early(Early::EndMacro | Early::EndRepeat | Early::Exit)
                    | Directive::Late(Late::Dephase | Late::Listing(_))
            ),
            None => isa::needs_no_operand(name.keyword(), mode),
        }
}

/// The values that a source has named like a register, each with its definition.
pub fn names_like_registers<'s>(module: &Module<'s>, diagnostics: &Diagnostics) -> HashMap<&'s [u8], Span> {
    let is_register =
        |word: Keyword| isa::is_register(word) || word == Keyword::of(b"hli") || word == Keyword::of(b"hld");
    let symbols = module.symbols.iter().filter(|symbol| symbol.name.len() <= LONGEST_REGISTER);
    let alike = symbols.filter(|symbol| symbol.is_defined_here() && is_register(Keyword::of(symbol.name)));
    let wanted = alike.filter(|_| diagnostics.wants(&checks::REGISTER_AS_NAME) && !diagnostics.has_fatal_error());
    wanted.map(|symbol| (symbol.name, symbol.span)).collect()
}
