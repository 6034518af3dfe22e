//! Finding the end of a block without assembling what is in it.

use super::text::Text;
use crate::machines::z80::asm::classic::head::{Head, classify};
use crate::machines::z80::asm::classic::verbs::{Directive, Verb, builtin_verb_of};
use crate::syntax::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    Condition,
    /// Of a macro or a repeat.
    Body,
    Lua,
}

enum Part {
    Opens,
    Continues,
    Closes,
}

impl Block {
    fn part(self, directive: Directive) -> Option<Part> {
        use Directive::*;
        match (self, directive) {
            (Self::Condition, If(_)) | (Self::Body, Macro | Repeat | While | ForEach) => Some(Part::Opens),
            (Self::Condition, Else | ElseIf) => Some(Part::Continues),
            (Self::Condition, EndIf) | (Self::Body, EndBody) | (Self::Lua, EndLua) => Some(Part::Closes),
            _ => None,
        }
    }

    /// The index of the statement that continues or closes the block at `opener`. `is_dotted` says that the block's
    /// first word has a dot, in column 1. `steps` counts the statements that are passed.
    pub fn partner(self, text: &Text, opener: usize, is_dotted: bool, steps: &mut u64) -> Option<usize> {
        if let Some(known) = text.statements[opener].partner.get() {
            return Some(known as usize);
        }
        let mut open = vec![(opener, is_dotted)];
        let mut index = opener;
        while let Some(&(innermost, is_dotted)) = open.last() {
            index += 1;
            *steps += 1;
            let statement = text.statements.get(index)?;
            let Some(Written { word, directive, is_lone }) = directive_of(text, index) else { continue };
            let has_dot = word.text[0] == b'.';
            match self.part(directive) {
                // A script has words of its own, such as `if`.
                _ if directive == Directive::Lua && self != Self::Lua && !is_lone => {
                    index = Self::Lua.partner(text, index, false, steps)?;
                }
                Some(Part::Opens) if !is_lone => {
                    let is_first = word.span == text.tokens(statement)[0].span;
                    open.push((index, has_dot && is_first && statement.layout.is_in_column_1));
                }
                Some(part @ (Part::Continues | Part::Closes)) if !(is_lone && has_dot) || is_dotted => {
                    text.statements[innermost].partner.set(Some(index as u32));
                    open.pop();
                    if matches!(part, Part::Continues) && !open.is_empty() {
                        open.push((index, is_dotted));
                    }
                }
                _ => {}
            }
        }
        Some(index)
    }
}

/// A directive as a statement has it.
struct Written<'t, 's> {
    word: &'t Token<'s>,
    directive: Directive,
    /// It stands alone in column 1, and so may be a label.
    is_lone: bool,
}

fn directive_of<'t, 's>(text: &'t Text<'s>, index: usize) -> Option<Written<'t, 's>> {
    let statement = &text.statements[index];
    let tokens = text.tokens(statement);
    let head = classify(tokens, statement.layout, false, builtin_verb_of);
    let word = match head {
        Head::Statement(_) | Head::LoneVerb(_) => &tokens[0],
        Head::Label(label) => tokens.get(label.length)?,
        Head::LoneName => return None,
    };
    let Verb::Directive(directive) = builtin_verb_of(word)? else { return None };
    Some(Written { word, directive, is_lone: matches!(head, Head::LoneVerb(_)) })
}
