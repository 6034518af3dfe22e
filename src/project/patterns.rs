//! Patterns among the sources, such as `src/*.asm`.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::host::{Files, Pattern, Wildcards};
use crate::source::{Diagnostic, Place, Result, quoted_path};

/// Puts each pattern's matches in its place, less the files that are named before it. `key` is where the list stands.
pub fn expand(sources: &[PathBuf], key: &Place, files: &dyn Files) -> Result<Vec<PathBuf>> {
    let mut expanded: Vec<PathBuf> = Vec::new();
    for source in sources {
        let Some(pattern) = Pattern::new(source, Wildcards::Shell).filter(|_| !files.is_file(source)) else {
            expanded.push(source.clone());
            continue;
        };
        let matches = matches(&pattern, source, files).map_err(|message| Diagnostic::error(key.clone(), message));
        let mut named = HashSet::from_iter(expanded.iter().map(|path| files.canonical(path)));
        let matches = matches.map_err(|error| error.or_in(source))?;
        expanded.extend(matches.into_iter().filter(|path| named.insert(files.canonical(path))));
    }
    Ok(expanded)
}

fn matches(pattern: &Pattern, written: &Path, files: &dyn Files) -> Result<Vec<PathBuf>, String> {
    match files.matches(pattern) {
        Ok(paths) if paths.is_empty() => Err(format!("no file matches {}", quoted_path(written))),
        Ok(paths) => Ok(paths),
        Err(limit) => Err(format!("{} is {limit}", quoted_path(written))),
    }
}
