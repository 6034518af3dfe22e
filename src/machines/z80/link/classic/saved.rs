//! Which files a source may save. It is not trusted, so each name is judged by the file that it really leads to.

use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;

use crate::host::{Destination, Entry, NOWHERE, is_descriptor};
use crate::machines::z80::asm::classic::SavedFile;
use crate::program::Output;
use crate::source::{Diagnostic, Diagnostics, PROJECT_FILE, Sources, quoted};
use crate::target::Job;

const SOURCE_ENDINGS: [&str; 5] = ["asm", "a80", "z80", "inc", "s"];

pub fn admit(saved: Vec<SavedFile>, job: &Job, diagnostics: &mut Diagnostics) -> Vec<Output> {
    if saved.is_empty() {
        return Vec::new();
    }
    let sources = diagnostics.sources();
    let current = sources.project_folder().path();
    let is_in_a_folder = !is_descriptor(&job.output) && job.output != Path::new(NOWHERE);
    let folders = [Some(current), job.output.parent().filter(|_| is_in_a_folder)];
    let folders = Vec::from_iter(folders.into_iter().flatten().map(|folder| sources.files().canonical(folder)));
    let mut outputs = Vec::new();
    for SavedFile { name, span, bytes } in saved {
        let written = name.to_path_lossy();
        let path = current.join(&written);
        match objection(&written, &path, &folders, sources) {
            Some(why) => {
                diagnostics.push(Diagnostic::error(span, format!("a source may not save {}: {why}", quoted(&name))))
            }
            None => outputs.push(Output::new(path, bytes)),
        }
    }
    outputs
}

/// `written` is the name in the source, and `path` the same from the host's current folder.
fn objection(written: &Path, path: &Path, folders: &[PathBuf], sources: &Sources) -> Option<&'static str> {
    let files = sources.files();
    let real = match files.destination(path) {
        Some(Destination::New(end_of_links)) => files.canonical(&end_of_links),
        _ => files.canonical(path),
    };
    let mut below = folders.iter().filter_map(|folder| real.strip_prefix(folder).ok()).peekable();
    let is_hidden = |path: &Path| {
        path.components().any(|part| matches!(part, Component::Normal(name) if name.as_encoded_bytes()[0] == b'.'))
    };
    let has_source_ending = |path: &Path| {
        path.extension().is_some_and(|own| SOURCE_ENDINGS.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
    };
    let is_project_file = |path: &Path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(PROJECT_FILE));
    Some(match files.entry(path) {
        _ if below.peek().is_none() => "it is below neither the current folder nor the output's",
        _ if (written.is_relative() && is_hidden(written)) || below.all(is_hidden) => {
            "it is hidden, or in a hidden folder"
        }
        Some(Entry::File { identity, .. }) if sources.inputs().any(|(_, input)| *input == identity) => {
            "this build reads it"
        }
        _ if has_source_ending(written) || has_source_ending(&real) => "it has the ending of a source",
        _ if is_project_file(written) || is_project_file(&real) => "it is the file of a project",
        Some(Entry::Folder | Entry::Stream) => "it is no regular file",
        _ => return None,
    })
}
