//! The results of a test file.

use std::path::Path;

use serde_json::{Value, json};

use super::project::Project;
use crate::run::testing::{Ready, TestFile};
use crate::source::{Diagnostic, Diagnostics, Place, Severity, Sources, Span};

impl Project {
    /// The page's settings come before the file's own, so its tests are of the program that the page shows.
    pub fn test(&self, name: &str) -> String {
        let sources = self.sources();
        let mut faults = Diagnostics::new(&sources);
        let read = TestFile::read(Path::new(name), self.project_file(), self.flags.clone(), &mut faults);
        let Some((file, project)) = faults.report(read) else { return report(None, &faults) };
        file.prepare(project, |_| true, faults, report)
    }
}

fn report(ready: Option<Ready>, diagnostics: &Diagnostics) -> String {
    let mut results = Vec::new();
    if let Some(Ready { mut runner, tests, .. }) = ready {
        for verdict in tests.iter().map(|test| runner.run(test)) {
            let mut messages = diagnostics.fork();
            messages.extend(verdict.messages);
            let cycles = verdict.cycles.map(|cycles| cycles.to_string());
            results.push(json!({ "name": verdict.name, "cycles": cycles, "problems": problems(&messages) }));
        }
    }
    json!({ "problems": problems(diagnostics), "tests": results }).to_string()
}

fn problems(diagnostics: &Diagnostics) -> Vec<Value> {
    diagnostics.iter().map(|diagnostic| problem(diagnostic, diagnostics.sources())).collect()
}

fn problem(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let notes = diagnostic.notes.iter().map(|(span, note)| format!("{}: {note}", sources.position(*span)));
    let lines = [diagnostic.message.clone()].into_iter().chain(diagnostic.help.clone()).chain(notes);
    let position = |span: Span| json!({ "line": sources.line_around(span).0, "character": sources.utf16_column(span) });
    let place = match diagnostic.place {
        Place::Span(span) if sources.has_text(span) => {
            let file = sources.files().canonical(sources.path(sources.real(span.file)));
            json!({ "file": file.to_string_lossy(), "start": position(span), "end": position(Span { start: span.end, ..span }) })
        }
        _ => Value::Null,
    };
    let severity = if diagnostic.severity == Severity::Note { "info" } else { diagnostic.severity.name() };
    json!({ "severity": severity, "message": Vec::from_iter(lines).join("\n"), "place": place })
}
