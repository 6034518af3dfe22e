//! The ranges of lines that can be folded: routines, macros, branches and other blocks, and runs of comments.

use std::cmp::Reverse;

use serde::Serialize;

use crate::lsp::page::Page;
use crate::lsp::protocol::InDocument;
use crate::lsp::workspace::Workspace;
use crate::source::Span;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fold {
    start_line: usize,
    end_line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    #[serde(skip)]
    is_routine: bool,
}

impl Fold {
    fn of(span: Span, page: Page) -> Self {
        Self { start_line: page.line_of(span), end_line: page.last_line_of(span), kind: None, is_routine: false }
    }
}

pub fn ranges(workspace: &Workspace, params: InDocument) -> Option<Vec<Fold>> {
    let page = workspace.pages(&params.text_document.uri).next()?;
    let routines =
        page.outline().routines.iter().map(|routine| Fold { is_routine: true, ..Fold::of(routine.extent, page) });
    let mut folds = Vec::from_iter(routines.chain(branches(page)).chain(comments(page)));
    folds.retain(|fold| fold.start_line < fold.end_line);
    folds.sort_by_key(|fold| (fold.start_line, Reverse(fold.end_line)));
    nest(&mut folds);
    folds.retain(|fold| fold.start_line < fold.end_line);
    folds.dedup_by_key(|fold| fold.start_line);
    folds.truncate(workspace.documents.client.most_folds());
    Some(folds)
}

/// The line that ends a branch stays in sight.
fn branches(page: Page<'_>) -> impl Iterator<Item = Fold> {
    let pairs = page.outline().blocks.iter().flat_map(|block| block.edges.windows(2));
    pairs.map(move |pair| Fold { end_line: page.line_of(pair[1]).saturating_sub(1), ..Fold::of(pair[0], page) })
}

/// Only those that have their lines to themselves.
fn comments(page: Page) -> Vec<Fold> {
    let mut folds: Vec<Fold> = Vec::new();
    let lines = page.outline().tokens.chunk_by(|left, right| page.last_line_of(left.span) == page.line_of(right.span));
    for line in lines.filter(|line| line.iter().all(|token| token.is_comment())) {
        let fold = Fold { kind: Some("comment"), ..Fold::of(line[0].span.to(line[line.len() - 1].span), page) };
        match folds.last_mut() {
            Some(above) if above.end_line + 1 == fold.start_line => above.end_line = fold.end_line,
            _ => folds.push(fold),
        }
    }
    folds
}

/// Editors drop a range that lies only partly in another. A label may stand inside a branch, so a routine gives way.
fn nest(folds: &mut [Fold]) {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..folds.len() {
        let Fold { start_line, end_line, is_routine, .. } = folds[index];
        while let Some(&outer) = open.last() {
            if folds[outer].end_line < start_line {
                open.pop();
            } else if folds[outer].end_line < end_line && folds[outer].is_routine && !is_routine {
                folds[outer].end_line = start_line.saturating_sub(1);
                open.pop();
            } else {
                folds[index].end_line = end_line.min(folds[outer].end_line);
                break;
            }
        }
        open.push(index);
    }
}
