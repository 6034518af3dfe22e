//! Semantic tokens: the lexer says what each token is, and the build what each name means.

use serde::Serialize;

use super::unassembled::unassembled_lines;
use crate::lsp::client::Client;
use crate::lsp::page::Page;
use crate::lsp::protocol::{InDocument, InRange, Position, Range};
use crate::lsp::workspace::Workspace;
use crate::program::NameKind;
use crate::source::Span;
use crate::syntax::tagging::{Role, Tagged};

const TYPES: [&str; 7] = ["keyword", "variable", "macro", "function", "number", "string", "comment"];
const MODIFIERS: [&str; 3] = ["definition", "readonly", "defaultLibrary"];

/// The types and modifiers that the client knows. A token gives their indices.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Legend {
    token_types: Vec<&'static str>,
    token_modifiers: Vec<&'static str>,
}

#[derive(Clone, Copy)]
struct Look {
    token_type: &'static str,
    modifier: Option<&'static str>,
    is_definition: bool,
}

#[derive(Serialize)]
pub struct Tokens {
    /// Five numbers for each.
    data: Vec<u32>,
    /// Each token's place counts from the one before.
    #[serde(skip)]
    last: Position,
}

impl Legend {
    pub fn of(client: &Client) -> Self {
        Self {
            token_types: TYPES.into_iter().filter(|name| client.has_token_type(name)).collect(),
            token_modifiers: MODIFIERS.into_iter().filter(|name| client.has_token_modifier(name)).collect(),
        }
    }

    fn encode(&self, look: Look) -> Option<[u32; 2]> {
        let token_type = self.token_types.iter().position(|&name| name == look.token_type)?;
        let modifiers = look.modifier.into_iter().chain(look.is_definition.then_some("definition"));
        let bits = modifiers.filter_map(|name| self.token_modifiers.iter().position(|&known| known == name));
        Some([token_type as u32, bits.map(|bit| 1 << bit).sum()])
    }
}

impl Look {
    const COMMENT: Self = Self { token_type: "comment", modifier: None, is_definition: false };

    fn of(token: &Tagged, page: Page) -> Option<Self> {
        let meaning = page.meaning(token);
        let name = meaning.map(|(_, symbol)| page.index.name(symbol));
        let (token_type, modifier) = match (name, token.role) {
            (Some(name), _) if name.is_label() => ("function", None),
            (Some(name), _) if name.kind == NameKind::Macro => ("macro", None),
            (Some(_), _) => ("variable", Some("readonly")),
            (None, Role::Mnemonic) => ("keyword", None),
            (None, Role::Register) => ("variable", Some("defaultLibrary")),
            (None, Role::Directive) => ("macro", Some("defaultLibrary")),
            (None, Role::Number) => ("number", None),
            (None, Role::Text) => ("string", None),
            (None, Role::Comment | Role::StackEffect) => ("comment", None),
            (None, Role::Name | Role::Mark) => return None,
        };
        let is_definition = meaning.is_some_and(|(word, symbol)| symbol.definition == Some(word));
        Some(Self { token_type, modifier, is_definition })
    }
}

impl Tokens {
    /// Few editors take a token of several lines, so each line gets its own.
    fn add(&mut self, span: Span, [token_type, modifiers]: [u32; 2], page: Page) {
        let mut start = span.start as usize;
        for line in page.text()[span.range()].split_inclusive(|&byte| byte == b'\n') {
            let part = span.at(start..start + line.trim_ascii_end().len());
            start += line.len();
            let Some(Range { start, end }) = page.build.range(part).filter(|range| range.start < range.end) else {
                continue;
            };
            let column = start.character - if start.line == self.last.line { self.last.character } else { 0 };
            let length = end.character.saturating_sub(start.character);
            self.data.extend([start.line - self.last.line, column, length, token_type, modifiers]);
            self.last = start;
        }
    }
}

pub fn in_document(workspace: &Workspace, params: InDocument) -> Option<Tokens> {
    let page = workspace.pages(&params.text_document.uri).next()?;
    Some(encode(&page.outline().tokens, page, workspace))
}

pub fn in_range(workspace: &Workspace, InRange { text_document, range }: InRange) -> Option<Tokens> {
    let page = workspace.pages(&text_document.uri).next()?;
    let start = page.build.cursor(page.file, range.start)?.start;
    let end = page.build.cursor(page.file, range.end)?.start;
    let tokens = &page.outline().tokens;
    let rest = &tokens[tokens.partition_point(|token| token.span.end <= start)..];
    Some(encode(&rest[..rest.partition_point(|token| token.span.start < end)], page, workspace))
}

fn encode(tokens: &[Tagged], page: Page, workspace: &Workspace) -> Tokens {
    let legend = Legend::of(&workspace.documents.client);
    let unassembled = unassembled_lines(page);
    let is_unassembled = |token: &Tagged| !unassembled.is_empty() && unassembled.contains(&page.line_of(token.span));
    let mut encoded = Tokens { data: Vec::new(), last: Position::default() };
    // A line that is not assembled is shown as one comment.
    for run in
        tokens.chunk_by(|left, right| is_unassembled(left) && page.line_of(left.span) == page.line_of(right.span))
    {
        let look = if is_unassembled(&run[0]) { Some(Look::COMMENT) } else { Look::of(&run[0], page) };
        if let Some(code) = look.and_then(|look| legend.encode(look)) {
            encoded.add(run[0].span.to(run[run.len() - 1].span), code, page);
        }
    }
    encoded
}
