//! A build's messages, as the protocol wants them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range};

use super::build::Build;
use super::documents::Documents;
use crate::source::{Diagnostic, Place, Severity, Span, Via};

/// Of a longer chain, only the outermost call is added.
const LINKS_SHOWN: usize = 8;

pub fn by_file(
    messages: &[Diagnostic],
    build: &Build,
    documents: &Documents,
) -> BTreeMap<PathBuf, Vec<lsp_types::Diagnostic>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    let home = build.home();
    for message in messages {
        let (path, range, prefix) = match anchor(&message.place, build) {
            Ok((path, range)) => (path, range, String::new()),
            Err(prefix) => (home.clone(), Range::default(), prefix),
        };
        let help = message.help.as_ref().map(|help| format!("\n{help}")).unwrap_or_default();
        files.entry(path).or_default().push(lsp_types::Diagnostic {
            range,
            severity: Some(match message.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note => DiagnosticSeverity::INFORMATION,
            }),
            code: message.check.map(|check| NumberOrString::String(check.name.into())),
            source: Some("polyasm".into()),
            message: format!("{prefix}{}{help}", message.message),
            related_information: Some(related(message, build, documents)).filter(|related| !related.is_empty()),
            ..lsp_types::Diagnostic::default()
        });
    }
    files
}

/// Where the editor can show `place`; or else how a message names it.
fn anchor(place: &Place, build: &Build) -> Result<(PathBuf, Range), String> {
    let shown = |span: Span| Some((build.path(span)?.to_owned(), build.range(span)?));
    match place {
        Place::Nowhere => Err(String::new()),
        Place::File(path) => build
            .span(&build.sources.files().canonical(path), 0..0)
            .and_then(shown)
            .ok_or(format!("{}: ", crate::source::shown(path))),
        Place::Span(span) => shown(*span).ok_or_else(|| format!("{}: ", build.sources.position(*span))),
    }
}

fn related(message: &Diagnostic, build: &Build, documents: &Documents) -> Vec<DiagnosticRelatedInformation> {
    let mut places = message.notes.clone();
    if let Place::Span(span) = message.place {
        let mut links = Vec::from_iter(build.sources.chains.of(span).take(LINKS_SHOWN));
        let outermost =
            build.sources.chains.outermost_call(span).filter(|&call| links.iter().all(|via| via.span() != call));
        links.extend(outermost.map(Via::Macro));
        places.extend(links.into_iter().map(|via| match via {
            Via::Include(span) => (span, "included from here".into()),
            Via::Macro(span) => (span, "in the macro that is called here".into()),
        }));
    }
    let located =
        |(span, message)| Some(DiagnosticRelatedInformation { location: build.location(span, documents)?, message });
    places.into_iter().filter_map(located).collect()
}
