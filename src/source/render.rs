//! Diagnostics as text, for people and for programs.

use super::human::Page;
use super::{Diagnostic, Place, Position, Sources, Span, Via, quoted, shown};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    #[default]
    Human,
    Short,
    Json,
    /// `Human`, under the first line that editors know from compilers.
    #[value(skip)]
    Classic,
}

/// The text of one diagnostic, with its line end. Only `Human` has colours.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, format: MessageFormat, is_coloured: bool) -> String {
    let rendered = match format {
        MessageFormat::Human => human(diagnostic, sources, is_coloured),
        MessageFormat::Classic => classic(diagnostic, sources),
        MessageFormat::Short => short(diagnostic, sources),
        MessageFormat::Json => json(diagnostic, sources),
    };
    rendered + "\n"
}

fn human(diagnostic: &Diagnostic, sources: &Sources, is_coloured: bool) -> String {
    let mut text = String::with_capacity(512);
    Page { text: &mut text, sources, is_coloured }.diagnostic(diagnostic).expect("a string takes any text");
    text
}

fn classic(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let position = |span| Position { column: None, ..sources.position(span) };
    let mut text = one_line(diagnostic, &diagnostic.message, position);
    let details = human(diagnostic, sources, false);
    // The title and the place have been given.
    let given = if diagnostic.place == Place::Nowhere { 1 } else { 2 };
    details.lines().skip(given).filter(|line| !line.is_empty()).for_each(|line| text.extend(["\n ", line]));
    text
}

pub(super) fn describe_link(via: Via, sources: &Sources) -> String {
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
        parts.extend(sources.chains.outermost_call(span).map(|call| describe_link(Via::Macro(call), sources)));
    }
    parts.extend(diagnostic.notes.iter().map(|(span, text)| format!("{text}: {}", sources.position(*span))));
    parts.extend(diagnostic.help.clone());
    parts.join("; ")
}

fn short(diagnostic: &Diagnostic, sources: &Sources) -> String {
    one_line(diagnostic, &full_message(diagnostic, sources), |span| sources.position(span))
}

/// `PLACE: SEVERITY: MESSAGE [NAME]`, as compilers write it.
fn one_line<'s>(diagnostic: &Diagnostic, message: &str, position: impl Fn(Span) -> Position<'s>) -> String {
    let place = match diagnostic.place {
        Place::Nowhere => String::new(),
        Place::File(ref path) => format!("{}: ", shown(path)),
        Place::Span(span) => format!("{}: ", position(span)),
    };
    let name = diagnostic.check.map(|check| format!(" [{}]", check.name)).unwrap_or_default();
    format!("{place}{}: {message}{name}", diagnostic.severity.name())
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
        "severity": diagnostic.severity.name(),
        "name": diagnostic.check.map(|check| check.name),
        "file": path.map(|path| path.to_string_lossy()),
        "line": line,
        "column": column,
        "message": full_message(diagnostic, sources),
    });
    object.to_string()
}
