//! Whether a word is a keyword or a name, which for all but the original's base set depends on the program.

use super::Nova;
use super::assembler::Assembler;
use super::directive::{self, Directive};
use super::foresight::{self, Fact, NameSet};
use super::isa::{DEVICES, MNEMONICS, Mnemonic, SKIPS};
use crate::object::{Module, Value};
use crate::source::{Diagnostic, Result, near_name_hint, quoted};
use crate::syntax::Token;

impl<'s> Assembler<'_, 's> {
    /// The instruction that a word names here.
    #[inline]
    pub fn mnemonic(&mut self, word: &Token<'s>) -> Option<Mnemonic> {
        let mnemonic = MNEMONICS.get(word.keyword())?;
        let instruction = mnemonic.instruction();
        let is_meant = !instruction.is_extended() || (self.settings.has(instruction) && !self.is_label_instead(word));
        is_meant.then_some(mnemonic)
    }

    fn is_label_instead(&mut self, word: &Token<'s>) -> bool {
        let sources = self.assembly.diagnostics.sources();
        let file = sources.real(word.span.file);
        let look_ahead = || foresight::labels_like_instructions(sources, file);
        self.settings.chosen_cpu().is_none()
            && (self.facts.contains(&Fact::Global(word.text))
                || self.labels_like_instructions.entry(file).or_insert_with(look_ahead).contains(word.text))
    }

    #[inline]
    pub fn directive_of(&self, statement: &[Token<'s>]) -> Option<Directive> {
        directive::named(&statement[0]).filter(|directive| directive.is_reserved() || !self.is_address_word(statement))
    }

    /// Whether the original would have read this modern directive as a label, with numbers added.
    fn is_address_word(&self, statement: &[Token<'s>]) -> bool {
        let name = statement[0].text;
        let look_ahead = || foresight::names_like_directives(self.assembly.diagnostics.sources(), self.input.file);
        let is_label = |names: &NameSet| {
            names.contains(name) || self.settings.flags.all_global || self.facts.contains(&Fact::Global(name))
        };
        foresight::is_reference(statement)
            && self.names_like_directives.get_or_init(look_ahead).as_ref().is_some_and(is_label)
    }

    /// Whether a constant, above or below, has the spelling of this device or skip.
    pub fn is_constant_instead(&self, word: &Token<'s>) -> bool {
        let value = self.names.get(self.names.key(word)).map(|id| self.assembly.memory.module.symbols[id].value);
        matches!(value, Some(Value::Constant(_)))
            || self.facts.contains(&self.forgotten.constant(self.input.index, word.text))
    }
}

impl Nova {
    /// Refuses a word that can be neither a label nor a constant.
    #[inline]
    pub(super) fn check_name(&self, name: &Token) -> Result<()> {
        let is_reserved = |it: Mnemonic| {
            !it.instruction().is_extended() || (self.chosen_cpu().is_some() && self.has(it.instruction()))
        };
        let what = if MNEMONICS.get(name.keyword()).is_some_and(is_reserved) {
            "an instruction"
        } else if directive::named(name).is_some_and(Directive::is_reserved) {
            "a directive"
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(name.span, format!("{} is {what}, so it cannot be a name", quoted(name.text))))
    }
}

/// A misspelt `HALT` or `TTO` reads as an undefined label. One that is like a defined name is more likely that.
pub fn near_keyword_hint(name: &[u8], module: &Module) -> Option<String> {
    let mut defined = module.symbols.iter().filter(|symbol| symbol.is_defined_here()).map(|symbol| symbol.name);
    if name.iter().any(u8::is_ascii_lowercase)
        || near_name_hint(name, defined.clone()).is_some()
        || defined.any(|it| it == name)
    {
        return None;
    }
    let operands = DEVICES.iter().chain(SKIPS.iter()).map(|(keyword, _)| keyword);
    let keywords = MNEMONICS.iter().map(|(keyword, _)| keyword).chain(operands);
    near_name_hint(name, keywords.map(|keyword| keyword.to_string().to_uppercase()))
}

pub fn is_device_or_skip(word: &Token) -> bool {
    DEVICES.get(word.keyword()).or(SKIPS.get(word.keyword())).is_some()
}
