//! The dialect's words, for the language server; and its marks in a source that has failed in another.

use super::head::{Head, classify};
use super::input::{Lexer, Text, Texts};
use super::instruction::{CSPECT_MNEMONICS, NEXT_MNEMONICS, is_added_by, mnemonic_of};
use super::verbs::{DIRECTIVES, Directive, MNEMONICS_WITH_OPERANDS, MNEMONICS_WITHOUT, Save, Verb, builtin_verb_of};
use crate::machines::z80::asm::z88dk;
use crate::machines::z80::isa::{self, Cpu};
use crate::source::{FileId, Sources, Span};
use crate::syntax::lexing::names_in;
use crate::syntax::tagging::{BlockKind, Edge, LineTags, Tagged, tag_lines};
use crate::syntax::{Kind, Token};
use crate::target::{Summary, Vocabulary};

pub fn vocabulary(cpu: Cpu) -> Vocabulary {
    let of_z80 = MNEMONICS_WITH_OPERANDS.iter().chain(MNEMONICS_WITHOUT).map(|word| word.to_string());
    let of_relatives = isa::mnemonics(cpu).filter(|&word| is_added_by(cpu, word)).chain(NEXT_MNEMONICS.keys());
    let directives = DIRECTIVES
        .iter()
        .filter(|(_, directive)| !matches!(directive, Directive::Refused | Directive::Lua | Directive::EndLua));
    Vocabulary {
        words,
        tag: Box::new(move |text, file| tag(text, file, cpu)),
        summarize: Box::new(move |mnemonic| summarize(mnemonic, cpu)),
        mnemonics: of_z80.chain(of_relatives.map(|word| word.to_string())).collect(),
        directives: directives.map(|(word, _)| word.to_string()).collect(),
        ignores_case: true,
    }
}

/// A source may turn the Next's instructions on by itself.
fn summarize(word: &[u8], cpu: Cpu) -> Option<Summary> {
    let mnemonic = word.strip_prefix(b"@").unwrap_or(word).split(|&byte| byte == b'.').next()?;
    isa::summarize(mnemonic, cpu).or_else(|| isa::summarize(mnemonic, Cpu::Z80N))
}

fn tag(text: &[u8], file: Span, cpu: Cpu) -> Vec<Tagged> {
    let mut lexer = Lexer::new(text, file, None);
    let columns = Lexer::new(text, file, None);
    let tag_line = |line: &[Token], tags: &mut LineTags| {
        tag_statements(&Text::of_line(line, columns.is_in_column_1(line[0].span.start as usize)), cpu, tags);
    };
    tag_lines(&text[..lexer.length()], file, |start, tokens| lexer.line(start, tokens), tag_line)
}

fn tag_statements(line: &Text, cpu: Cpu, tags: &mut LineTags) {
    for statement in &line.statements {
        let tokens = line.tokens(statement);
        let body = match classify(tokens, statement.layout, false, |word| verb_of(word, cpu)) {
            Head::Label(label) => &tokens[label.length..],
            _ => tokens,
        };
        let [word, operands @ ..] = body else { continue };
        match verb_of(word, cpu) {
            Some(Verb::Directive(directive)) => tags.directive(word, edge_of(directive)),
            Some(_) => tags.mnemonic(word),
            None => {}
        }
        tags.registers(operands, |operand| isa::is_operand_word(operand.keyword(), cpu));
    }
}

fn verb_of(word: &Token, cpu: Cpu) -> Option<Verb> {
    builtin_verb_of(word).or_else(|| {
        let mnemonic = Some(word).filter(|word| word.kind == Kind::Name).map(mnemonic_of)?.keyword();
        let is_other = || CSPECT_MNEMONICS.get(mnemonic).is_some() || is_added_by(cpu, mnemonic);
        let needs_operand = NEXT_MNEMONICS.get(mnemonic).or_else(|| is_other().then_some(false))?;
        Some(Verb::RelativeMnemonic { needs_operand })
    })
}

fn edge_of(directive: Directive) -> Option<Edge> {
    use Directive::*;
    Some(match directive {
        If(_) => Edge::Opens(BlockKind::Condition),
        ElseIf | Else => Edge::StartsBranch,
        EndIf => Edge::Closes(Some(BlockKind::Condition)),
        Macro | Repeat | While | ForEach => Edge::Opens(BlockKind::Body),
        EndBody => Edge::Closes(Some(BlockKind::Body)),
        Procedure | Structure | Module | Lua => Edge::Opens(BlockKind::Group),
        EndProcedure | EndStructure | EndModule | EndLua => Edge::Closes(Some(BlockKind::Group)),
        End => Edge::EndsSource,
        _ => return None,
    })
}

/// `module.owner.local` is three words, and none has its dot or its `@`.
fn words(text: &[u8], file: Span) -> Vec<Span> {
    let mut lexer = Lexer::new(text, file, None);
    let text = &text[..lexer.length()];
    let mut words = Vec::new();
    for name in names_in(text, |start, tokens| lexer.line(start, tokens)) {
        let mut start = name.start as usize + usize::from(text[name.start as usize] == b'@');
        for part in text[start..name.end as usize].split(|&byte| byte == b'.') {
            if part.first().is_some_and(|first| !first.is_ascii_digit()) {
                words.push(file.at(start..start + part.len()));
            }
            start += part.len() + 1;
        }
    }
    words
}

/// Whether the files have something that z88dk's dialect lacks, and this one has.
pub fn has_marks(files: impl IntoIterator<Item = FileId>, sources: &Sources) -> bool {
    let mut texts = Texts::default();
    files.into_iter().filter_map(|file| texts.get(file, sources).ok()).any(|text| has_mark(&text))
}

fn has_mark(text: &Text) -> bool {
    let mut origins = 0;
    text.statements.iter().any(|statement| {
        let tokens = text.tokens(statement);
        let (label, rest) = match classify(tokens, statement.layout, false, builtin_verb_of) {
            Head::Label(label) if !statement.layout.has_colon || label.length < tokens.len() => {
                (Some(&tokens[label.name]), &tokens[label.length..])
            }
            Head::Label(_) => return false,
            _ => (None, tokens),
        };
        let verb = rest.first().and_then(builtin_verb_of);
        if tokens[0].is_word("section") {
            origins = 0;
        }
        origins += usize::from(verb == Some(Verb::Directive(Directive::Origin)));
        origins > 1
            || label.is_some_and(|label| is_label_without_colon(label, verb))
            || verb.is_some_and(|verb| is_own_verb(verb, &rest[0]))
            || rest.iter().skip(1).any(is_own_number)
    })
}

fn is_label_without_colon(label: &Token, verb: Option<Verb>) -> bool {
    use Directive::{Assign, Equate, Macro};
    let is_word_of_z88dk = isa::is_mnemonic(label.keyword()) || z88dk::is_directive(label.keyword());
    let has_statement = verb.is_some_and(|verb| !matches!(verb, Verb::Directive(Assign | Equate | Macro)));
    label.text[0] != b'.' && !is_word_of_z88dk && has_statement
}

fn is_own_verb(verb: Verb, word: &Token) -> bool {
    use Directive::*;
    match verb {
        Verb::Directive(Save(save)) => save != self::Save::Size,
        Verb::Directive(Device | End | Structure | Procedure | Options) => true,
        Verb::Directive(Repeat | Displace) => word.is_word("dup") || word.is_word("disp"),
        _ => word.text[0] == b'.' && matches!(verb, Verb::Directive(Origin | Bytes { .. } | Values(_) | Include)),
    }
}

fn is_own_number(token: &Token) -> bool {
    token.kind == Kind::Number && token.text[0] == b'#'
}
