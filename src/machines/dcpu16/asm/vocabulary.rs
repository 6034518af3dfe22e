//! The DCPU-16's words, for the language server and for guesses at a misspelt one.

use super::community::{self, Extension};
use super::strings::starts_with_packed_text;
use super::{keywords, lexer};
use crate::machines::dcpu16::Dialect;
use crate::machines::dcpu16::isa::{HCF_ROW, INSTRUCTIONS, Instruction, Register};
use crate::source::Span;
use crate::syntax::lexing::names_in;
use crate::syntax::tagging::{LineTags, tag_lines};
use crate::syntax::{self, Keyword, Token};
use crate::target::{Summary, Vocabulary};

pub fn vocabulary(dialect: Dialect) -> Vocabulary {
    let marked = marked_directives(dialect).chain(syntax::Directive::names()).map(|name| format!(".{name}"));
    Vocabulary {
        words: if dialect.is_community() { community_words } else { nos_link_words },
        tag: Box::new(move |text, file| {
            let lex_line = |start, tokens: &mut _| lexer::lex_line(dialect, text, start, file, tokens);
            tag_lines(text, file, lex_line, |line, tags| tag_line(line, dialect, tags))
        }),
        summarize: Box::new(|mnemonic| Summary::find(include_str!("../isa/summaries.txt"), mnemonic)),
        mnemonics: mnemonics(dialect).collect(),
        directives: marked.chain(bare_directives(dialect)).collect(),
        ignores_case: true,
    }
}

pub fn mnemonics(dialect: Dialect) -> impl Iterator<Item = String> {
    let hcf = dialect.is_community().then_some(&HCF_ROW);
    INSTRUCTIONS.iter().chain(hcf).map(|(name, _)| name.to_string())
}

pub fn bare_directives(dialect: Dialect) -> impl Iterator<Item = String> {
    let added =
        community::BARE.iter().filter(move |(_, form)| dialect.is_community() && !matches!(form, Extension::Hcf));
    keywords::BARE.keys().chain(added.map(|(name, _)| name)).map(|name| name.to_string())
}

/// The DCPU-16's own, without their mark.
pub fn marked_directives(dialect: Dialect) -> impl Iterator<Item = Keyword> {
    keywords::MARKED.keys().chain(community::MARKED.keys().filter(move |_| dialect.is_community()))
}

fn tag_line(line: &[Token], dialect: Dialect, tags: &mut LineTags) {
    let statement @ [word, operands @ ..] = lexer::statement_of(line) else { return };
    match Extension::of(statement).filter(|_| dialect.is_community()) {
        _ if let Some(directive) = keywords::shared_directive(word) => tags.directive(word, directive.edge()),
        _ if keywords::directive(word).is_some() => tags.directive(word, None),
        _ if Instruction::named(word.keyword()).is_some() => tags.mnemonic(word),
        Some(Extension::Hcf) => tags.mnemonic(word),
        Some(Extension::BareDirective(_) | Extension::BareEqu | Extension::Incpack) => tags.directive(word, None),
        Some(Extension::BareData | Extension::Incbin) | None => tags.closing_brace(statement),
    }
    tags.registers(operands, |operand| Register::named(operand.keyword()).is_some());
}

fn nos_link_words(text: &[u8], file: Span) -> Vec<Span> {
    names_in(text, |start, tokens| lexer::lex_line(Dialect::NosLink, text, start, file, tokens))
}

/// The `p` of packed text is no name.
fn community_words(text: &[u8], file: Span) -> Vec<Span> {
    let mut line = Vec::new();
    names_in(text, |start, tokens| {
        line.clear();
        let next_line = lexer::lex_line(Dialect::Community, text, start, file, &mut line);
        tokens.extend((0..line.len()).filter(|&at| !starts_with_packed_text(&line[at..])).map(|at| line[at]));
        next_line
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{ChainId, FileId};

    #[test]
    fn only_community_offers_its_words() {
        let offers = |dialect, word: &str| vocabulary(dialect).keywords().any(|known| known == word);
        for word in ["hcf", "dw", "define", ".incpack"] {
            assert!(offers(Dialect::Community, word) && !offers(Dialect::NosLink, word), "{word}");
        }
    }

    #[test]
    fn the_prefix_of_packed_text_is_no_name() {
        let text = "dat p\"a\", 1_0\ndat p \"b\"";
        let words = community_words(text.as_bytes(), Span::start_of(FileId::new(0), ChainId::ROOT));
        assert_eq!(Vec::from_iter(words.iter().map(|word| &text[word.range()])), ["dat", "dat", "p"]);
    }
}
