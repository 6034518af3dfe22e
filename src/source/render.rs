//! Diagnostics as text, for people and for programs.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use bstr::ByteSlice;

use super::{Diagnostic, Place, Position, Severity, Sources, Span, Via, quoted};

/// How many links are shown at each end of a long chain.
const CHAIN_ENDS: usize = 3;
/// How many bytes of a line are shown on each side of a span's start.
const EXCERPT_REACH: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    #[default]
    Human,
    Short,
    Json,
}

/// The text of one diagnostic, with its line end. Only `Human` has colours.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, format: MessageFormat) -> String {
    let rendered = match format {
        MessageFormat::Human => human(diagnostic, sources) + "\n",
        MessageFormat::Short => short(diagnostic, sources),
        MessageFormat::Json => json(diagnostic, sources),
    };
    rendered + "\n"
}

fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

fn human(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(diagnostic.message.as_str());
    let mut main = Group::with_title(diagnostic.name.into_iter().fold(title, |title, name| title.id(name.0)));
    match diagnostic.place {
        Place::Nowhere => {}
        Place::File(ref path) => main = main.element(Origin::path(path.to_string_lossy())),
        Place::Span(span) => main = main.elements(located(span, sources)),
    }
    main = main.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help.as_str())));
    let notes = diagnostic.notes.iter().map(|(span, text)| {
        Group::with_title(Level::NOTE.secondary_title(text.as_str())).elements(located(*span, sources))
    });
    Renderer::styled().render(&std::iter::once(main).chain(notes).collect::<Vec<_>>())
}

/// A place, its line with a caret, and the way there.
fn located(span: Span, sources: &Sources) -> Vec<Element<'_>> {
    let position = sources.position(span);
    let mut elements = vec![Origin::path(position.to_string()).into()];
    if position.column.is_some() {
        let (line, marked) = excerpt(span, sources);
        let snippet = Snippet::source(line).line_start(position.line.max(0) as usize);
        elements.push(snippet.annotation(AnnotationKind::Primary.span(marked)).into());
    }
    elements.extend(chain_lines(span, sources).into_iter().map(|line| Level::NOTE.message(line).into()));
    elements
}

/// The line around a span as UTF-8, and the span within that.
fn excerpt(span: Span, sources: &Sources) -> (String, Range<usize>) {
    let (text, (_, line)) = (sources.text(span.file), sources.line_around(span));
    let start = span.start as usize;
    let before = &text[line.start.max(start.saturating_sub(EXCERPT_REACH))..start];
    let rest = text[start..line.end.min(start + EXCERPT_REACH)].trim_ascii_end();
    let (marked, after) = rest.split_at(span.range().len().min(rest.len()));
    let [before, marked, after] = [before, marked, after].map(|part| part.to_str_lossy());
    (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len())
}

/// A long chain loses its middle, but never its outermost macro call.
fn chain_lines(span: Span, sources: &Sources) -> Vec<String> {
    let chain: Vec<Via> = sources.chain(span).collect();
    let outermost_call = chain.iter().rposition(|via| matches!(via, Via::Macro(_)));
    let (mut lines, mut hidden) = (Vec::new(), 0);
    for (index, &via) in chain.iter().enumerate() {
        if index >= CHAIN_ENDS && index + CHAIN_ENDS < chain.len() && Some(index) != outermost_call {
            hidden += 1;
            continue;
        }
        if hidden > 0 {
            lines.push(format!("... through {} more", std::mem::take(&mut hidden)));
        }
        lines.push(describe_link(via, sources));
    }
    lines
}

fn describe_link(via: Via, sources: &Sources) -> String {
    match via {
        Via::Include(span) => format!("included from {}", sources.position(span)),
        Via::Macro(span) => {
            format!("in the macro {}, called at {}", quoted(sources.spelling(span)), sources.position(span))
        }
    }
}

/// The message with all that explains it, for the formats that have one line.
fn full_message(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let mut parts = vec![diagnostic.message.clone()];
    if let Place::Span(span) = diagnostic.place {
        parts.extend(sources.outermost_call(span).map(|call| describe_link(Via::Macro(call), sources)));
    }
    parts.extend(diagnostic.notes.iter().map(|(span, text)| format!("{text}: {}", sources.position(*span))));
    parts.extend(diagnostic.help.clone());
    parts.join("; ")
}

fn short(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let place = match diagnostic.place {
        Place::Nowhere => String::new(),
        Place::File(ref path) => format!("{}: ", path.display()),
        Place::Span(span) => format!("{}: ", sources.position(span)),
    };
    let name = diagnostic.name.map(|name| format!(" [{}]", name.0)).unwrap_or_default();
    format!("{place}{}: {}{name}", severity_name(diagnostic.severity), full_message(diagnostic, sources))
}

fn json(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let (path, line, column) = match diagnostic.place {
        Place::Nowhere => (None, None, None),
        Place::File(ref path) => (Some(path.as_path()), None, None),
        Place::Span(span) => {
            let Position { path, line, column } = sources.position(span);
            (Some(path), Some(line), column)
        }
    };
    let object = serde_json::json!({
        "severity": severity_name(diagnostic.severity),
        "name": diagnostic.name.map(|name| name.0),
        "file": path.map(|path| path.to_string_lossy()),
        "line": line,
        "column": column,
        "message": full_message(diagnostic, sources),
    });
    object.to_string()
}
