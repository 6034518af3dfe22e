//! The second pass: it reads the statements that store words again, now that every name has its meaning.

use super::auto_index::AutoIndex;
use super::expression::Evaluator;
use super::lexer::tokens_of;
use super::text::{self, Packing, Piece};
use super::{Draft, Statement, word};
use crate::machines::nova::isa::memory_map::MEMORY_WORDS;
use crate::machines::nova::isa::spelling::octal;
use crate::object::{self, Address, Content, Module};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Kind, Token};

/// The entry point that an `.END` names.
#[derive(Clone, Copy)]
pub struct Start {
    pub address: Address,
    pub span: Span,
}

pub fn finish<'s>(draft: Draft<'s>, diagnostics: &mut Diagnostics<'s>) -> (Module<'s>, Option<Start>) {
    let Draft { mut module, mut symbols, statements, start, mut auto_index, .. } = draft;
    for statement in &statements {
        let evaluator =
            &mut Evaluator { point: statement.point, symbols: &mut symbols, module: &mut module, diagnostics };
        let words = match statement.packing {
            Some(packing) => text_words(statement.span, packing, evaluator).map(|words| (words, Content::Data)),
            None => one_word(statement.span, evaluator, &mut auto_index).map(|(word, content)| (vec![word], content)),
        };
        if let Some((words, content)) = diagnostics.report(words) {
            store(&words, content, statement, &mut module);
        }
        if diagnostics.report(module.check_size(statement.span)).is_none() {
            break;
        }
    }
    auto_index.finish(diagnostics);
    let start = start.and_then(|(span, point)| {
        let start =
            entry_point(span, &mut Evaluator { point, symbols: &mut symbols, module: &mut module, diagnostics });
        diagnostics.report(start)
    });
    (module, start)
}

fn one_word(span: Span, evaluator: &mut Evaluator, auto_index: &mut AutoIndex) -> Result<(u16, Content)> {
    let tokens = tokens_of(span, evaluator.diagnostics.sources())?;
    refuse_unknown_directive(&tokens[0], evaluator)?;
    let word::Assembled { word, pointer } = word::assemble(&tokens, evaluator)?;
    if word.content != Content::Data {
        auto_index.note_instruction(evaluator.point.here);
    }
    if let Some((field, address)) = pointer {
        auto_index.note_pointer(field, address);
    }
    Ok((word.value.number, word.content))
}

/// A name may start with a period too, so only now is it known that `.MACRO` is none.
fn refuse_unknown_directive(first: &Token, evaluator: &Evaluator) -> Result<()> {
    let Evaluator { point, symbols, diagnostics, .. } = evaluator;
    if first.kind != Kind::Name || first.text[0] != b'.' || symbols.find(first.text, point.moment).is_some() {
        return Ok(());
    }
    let message = format!("{} is no directive of this dialect, and no name that is defined", quoted(first.text));
    let hint = diagnostics.wants_hints().then(|| symbols.hint(first.text)).flatten();
    Err(Diagnostic::error(first.span, message)
        .help("if a file of parameters defines it, name that file before each source that needs it")
        .hint(hint))
}

fn text_words(span: Span, packing: Packing, evaluator: &mut Evaluator) -> Result<Vec<u16>> {
    let sources = evaluator.diagnostics.sources();
    let mut pieces = Vec::new();
    text::read(sources.text(span.file), span, |piece| pieces.push(piece))?;
    let mut bytes = Vec::new();
    for piece in pieces {
        bytes.push(match piece {
            Piece::Byte(byte) => byte,
            Piece::Expression(range) => match &tokens_of(span.at(range.clone()), sources)?[..] {
                [] => {
                    return Err(Diagnostic::error(span.at(range.start - 1..range.end + 1), "expected a value in `<>`"));
                }
                tokens => evaluator.operand(tokens)?.number as u8,
            },
        });
    }
    Ok(packing.pack(&bytes))
}

fn store(words: &[u16], content: Content, &Statement { span, at, .. }: &Statement, module: &mut Module) {
    let fragment = &module.fragments[at.fragment];
    let (cells, _) = module.sections[fragment.section].bytes[fragment.range()].as_chunks_mut();
    for (cell, word) in cells[at.offset as usize..].iter_mut().zip(words) {
        *cell = word.to_be_bytes();
    }
    if let Some(notes) = &mut module.notes {
        notes.statements.push(object::Statement { span, at, size: Some(words.len() as u32), content, runs_at: None });
    }
}

fn entry_point(span: Span, evaluator: &mut Evaluator) -> Result<Start> {
    let address = evaluator.operand(&tokens_of(span, evaluator.diagnostics.sources())?)?.number;
    if u32::from(address) >= MEMORY_WORDS {
        let message = format!("the entry point is {}, and memory ends at 077777", octal(address));
        return Err(Diagnostic::error(span, message));
    }
    Ok(Start { address: Address(address.into()), span })
}
