//! The shape of one source: its tokens, its blocks, and the text of each macro and routine.

use tiny_sort::stable::sort_by_key;

use super::build::Build;
use super::index::Index;
use crate::program::NameKind;
use crate::source::Span;
use crate::syntax::tagging::{BlockKind, Edge, Tagged};

/// A closer passes over at most so many blocks that were left open.
const UNCLOSED_PASSED: usize = 16;

/// Each list is in the order of the text.
pub struct Outline {
    pub tokens: Vec<Tagged>,
    /// Only those that are closed.
    pub blocks: Vec<Block>,
    pub macros: Vec<Definition>,
    /// Each reaches from a label that is not local to the next such, as in a map.
    pub routines: Vec<Definition>,
}

pub struct Block {
    pub kind: BlockKind,
    /// The token that opens it, those that start its later branches, and the one that closes it.
    pub edges: Vec<Span>,
}

#[derive(Clone, Copy)]
pub struct Definition {
    /// An index into [`Index::symbols`].
    pub symbol: usize,
    pub name: Span,
    pub extent: Span,
}

impl Outline {
    pub fn new(file: Span, index: &Index, build: &Build) -> Self {
        let tokens = (index.vocabulary.tag)(build.sources.text(file.file), file);
        let mut outline = Self { blocks: blocks_in(&tokens), tokens, macros: Vec::new(), routines: Vec::new() };
        let mut defined = Vec::new();
        for (symbol, meaning) in index.symbols.iter().enumerate() {
            let name = meaning.definition.filter(|name| name.file == file.file);
            defined.extend(name.map(|name| (Definition { symbol, name, extent: name }, index.name(meaning))));
        }
        sort_by_key(&mut defined, |(definition, _)| definition.name.start);

        let macros = defined.iter().filter(|(_, name)| name.kind == NameKind::Macro);
        outline.macros = macros.filter_map(|&(definition, _)| outline.with_body(definition, build)).collect();
        defined.retain(|(definition, name)| {
            name.is_label() && !name.is_local && around(&outline.macros, definition.name).is_none()
        });
        let following = defined.iter().skip(1).map(|(next, _)| Some(next.name)).chain([None]);
        let routines = defined.iter().zip(following).map(|(&(label, _), next)| outline.up_to(label, next, build));
        outline.routines = routines.collect();
        outline
    }

    /// Nothing for a name that only stands for text.
    fn with_body(&self, definition: Definition, build: &Build) -> Option<Definition> {
        let name = definition.name;
        let (_, line) = build.sources.line_around(name);
        // The name may stand before the directive, or after it.
        let next = self.blocks.partition_point(|block| block.edges[0].end <= name.start);
        let mut nearest = [next, next.wrapping_sub(1)].into_iter().filter_map(|index| self.blocks.get(index));
        let body =
            nearest.find(|block| block.kind == BlockKind::Body && line.contains(&block.edges[0].range().start))?;
        let extent = Span { start: name.start.min(body.edges[0].start), end: body.edges.last()?.end, ..name };
        Some(Definition { extent, ..definition })
    }

    /// The comments and macros before the next label are no part of the routine.
    fn up_to(&self, label: Definition, next: Option<Span>, build: &Build) -> Definition {
        let limit = next.map_or(u32::MAX, |next| {
            let line_start = build.sources.line_around(next).1.start as u32;
            if line_start > label.name.start { line_start } else { next.start }
        });
        let first = self.tokens.partition_point(|token| token.span.end <= label.name.start);
        let own = &self.tokens[first..][..self.tokens[first..].partition_point(|token| token.span.end <= limit)];
        let last = own.iter().rfind(|token| !token.is_comment() && around(&self.macros, token.span).is_none());
        Definition { extent: last.map_or(label.name, |last| label.name.to(last.span)), ..label }
    }

    /// The index of the token that holds the start of `place`, or else of the one that ends there.
    pub fn token_at(&self, place: Span) -> Option<usize> {
        let index = self.tokens.partition_point(|token| token.span.start <= place.start).checked_sub(1)?;
        (place.start <= self.tokens[index].span.end).then_some(index)
    }

    /// The macro that `place` is in, or else the routine.
    pub fn definition_around(&self, place: Span) -> Option<Definition> {
        around(&self.macros, place).or_else(|| around(&self.routines, place))
    }
}

fn around(definitions: &[Definition], place: Span) -> Option<Definition> {
    let last = *definitions[..definitions.partition_point(|other| other.extent.start < place.end)].last()?;
    (place.start < last.extent.end).then_some(last)
}

fn blocks_in(tokens: &[Tagged]) -> Vec<Block> {
    let mut closed = Vec::new();
    let mut open: Vec<Block> = Vec::new();
    for token in tokens {
        let kind = match token.edge {
            Some(Edge::Opens(kind)) => {
                open.push(Block { kind, edges: vec![token.span] });
                continue;
            }
            Some(Edge::StartsBranch) => Some(BlockKind::Condition),
            Some(Edge::Closes(kind)) => kind,
            Some(Edge::EndsSource) | None => continue,
        };
        let is_meant = |block: &Block| kind.is_none_or(|kind| kind == block.kind);
        let Some(passed) = open.iter().rev().take(UNCLOSED_PASSED).position(is_meant) else { continue };
        let index = open.len() - 1 - passed;
        open.truncate(index + 1);
        open[index].edges.push(token.span);
        if token.edge != Some(Edge::StartsBranch) {
            closed.extend(open.pop());
        }
    }
    sort_by_key(&mut closed, |block| block.edges[0].start);
    closed
}
