//! Whether a word is a keyword or a name, which can depend on the lines below it.
//!
//! The original's programs must keep their words. So a name that we have given a meaning stays a label wherever they
//! could have made it one: `ret` in a file with the label `ret:`, or `.pool` in an input that has no modern line. A
//! prescan of the file's text answers such a question when it is first asked. [`facts`] answers those that need every
//! input.

pub mod facts;
mod original;

use std::cell::OnceCell;

use foldhash::HashMap;

use self::facts::NameSet;
use super::keywords::{self, Directive};
use super::lexer;
use crate::machines::nova::isa::{InstructionSet, MNEMONICS, Mnemonic};
use crate::source::{ChainId, FileId, Sources, Span};
use crate::syntax::Token;
use crate::syntax::lexing::statement_of;

/// It serves one input, with its includes.
pub struct Prescan<'a, 's> {
    sources: &'s Sources,
    input: FileId,
    instruction_set: InstructionSet,
    is_all_global: bool,
    /// The globals of any input that are spelt like keywords.
    globals: &'a NameSet<'s>,
    labels_like_instructions: HashMap<FileId, NameSet<'s>>,
    names_like_directives: OnceCell<Option<NameSet<'s>>>,
}

impl<'a, 's> Prescan<'a, 's> {
    pub fn new(
        sources: &'s Sources,
        input: FileId,
        instruction_set: InstructionSet,
        is_all_global: bool,
        globals: &'a NameSet<'s>,
    ) -> Self {
        Self {
            sources,
            input,
            instruction_set,
            is_all_global,
            globals,
            labels_like_instructions: HashMap::default(),
            names_like_directives: OnceCell::new(),
        }
    }

    /// The instruction that a word names here.
    #[inline]
    pub fn mnemonic(&mut self, word: &Token<'s>) -> Option<Mnemonic> {
        let mnemonic = MNEMONICS.get(word.keyword())?;
        let instruction = mnemonic.instruction();
        let is_meant = !instruction.is_extended() || (self.instruction_set.has(instruction) && !self.is_label(word));
        is_meant.then_some(mnemonic)
    }

    /// The directive that a statement starts with.
    #[inline]
    pub fn directive(&self, statement: &[Token<'s>]) -> Option<Directive> {
        let directive = keywords::directive(statement[0].text)?;
        (directive.is_reserved() || !self.is_address_word(statement)).then_some(directive)
    }

    /// Whether a label has taken the name of this extended instruction.
    fn is_label(&mut self, word: &Token<'s>) -> bool {
        if self.instruction_set.is_chosen {
            return false;
        }
        let file = self.sources.real(word.span.file);
        let scan = || labels_like_instructions(self.sources, file);
        self.globals.contains(word.text)
            || self.labels_like_instructions.entry(file).or_insert_with(scan).contains(word.text)
    }

    /// Whether the original would have read this modern directive as a label, with numbers added.
    fn is_address_word(&self, statement: &[Token<'s>]) -> bool {
        if !original::is_reference(statement) {
            return false;
        }
        let scan = || names_like_directives(self.sources, self.input);
        let Some(names) = self.names_like_directives.get_or_init(scan) else { return false };
        let name = statement[0].text;
        names.contains(name) || self.is_all_global || self.globals.contains(name)
    }
}

/// The labels that are spelt like instructions, in skipped text and macro bodies too.
fn labels_like_instructions(sources: &Sources, file: FileId) -> NameSet<'_> {
    let mut names = NameSet::default();
    let mut lines = Lines::of(sources, file);
    while let Some((labels, _)) = lines.next_line() {
        names.extend(labels.iter().filter(|label| MNEMONICS.get(label.keyword()).is_some()).map(|label| label.text));
    }
    names
}

/// The labels and globals that are spelt like directives, if every line fits the original's grammar.
fn names_like_directives(sources: &Sources, file: FileId) -> Option<NameSet<'_>> {
    let mut names = NameSet::default();
    let mut lines = Lines::of(sources, file);
    while let Some((labels, statement)) = lines.next_line() {
        if !original::is_statement(statement) {
            return None;
        }
        let globals = match statement {
            [word, operands @ ..] if matches!(keywords::directive(word.text), Some(Directive::Global)) => operands,
            _ => &[],
        };
        let spellings = labels.iter().chain(globals).map(|name| name.text);
        names.extend(spellings.filter(|name| keywords::directive(name).is_some()));
    }
    Some(names)
}

/// The lines of a file as they are written, with no macro or condition acted on.
struct Lines<'s> {
    text: &'s [u8],
    file: Span,
    next_start: usize,
    tokens: Vec<Token<'s>>,
}

impl<'s> Lines<'s> {
    fn of(sources: &'s Sources, file: FileId) -> Self {
        Self { text: sources.text(file), file: Span::start_of(file, ChainId::ROOT), next_start: 0, tokens: Vec::new() }
    }

    /// The tokens of the line's labels, and those of its statement.
    fn next_line(&mut self) -> Option<(&[Token<'s>], &[Token<'s>])> {
        if self.next_start >= self.text.len() {
            return None;
        }
        self.tokens.clear();
        self.next_start = lexer::lex_line(self.text, self.next_start, self.file, &mut self.tokens);
        Some(self.tokens.split_at(self.tokens.len() - statement_of(&self.tokens).len()))
    }
}
