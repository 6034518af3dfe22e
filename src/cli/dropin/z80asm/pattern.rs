//! File names with `*`, `?` and `**`. Every other character is plain, `[` too, and a name need not be UTF-8.
//!
//! The walk is ours, since that of the crate `glob` follows links under `**` and passes over such names.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};

use glob::Pattern;

use crate::host::normalised_path;

pub fn is_pattern(name: &Path) -> bool {
    name.as_os_str().as_encoded_bytes().iter().any(|byte| b"*?".contains(byte))
}

/// Sorted by bytes, part by part.
pub fn matching_files(pattern: &Path) -> Vec<PathBuf> {
    let mut parts: Vec<Component> = pattern.components().collect();
    if parts.last().is_some_and(|last| last.as_os_str() == "**") {
        parts.push(Component::Normal("*".as_ref()));
    }
    let mut paths = vec![PathBuf::new()];
    for part in parts.iter().map(|part| part.as_os_str()) {
        if part == "**" {
            let mut index = 0;
            while let Some(folder) = paths.get(index).cloned() {
                // A link to a folder is not followed, since it may lead back.
                let folders = entries(&folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                paths.extend(folders.map(|entry| folder.join(entry.file_name())));
                index += 1;
            }
        } else if is_pattern(part.as_ref()) {
            let pattern = pattern_of(part);
            let children =
                paths.iter().flat_map(|folder| entries(folder).map(move |entry| (folder, entry.file_name())));
            let matching = children.filter(|(_, name)| pattern.matches(&name.to_string_lossy()));
            paths = matching.map(|(folder, name)| folder.join(name)).collect();
        } else {
            paths.iter_mut().for_each(|path| path.push(part));
        }
        paths.sort_unstable();
        paths.dedup();
    }
    paths.iter().filter(|path| path.is_file()).map(|path| normalised_path(path)).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten()
}

/// One part of a path, as a pattern.
fn pattern_of(part: &OsStr) -> Pattern {
    let mut characters = Vec::from_iter(part.to_string_lossy().chars());
    // Inside a part, `**` means what `*` does.
    characters.dedup_by(|first, second| (*first, *second) == ('*', '*'));
    Pattern::new(&String::from_iter(characters).replace('[', "[[]")).expect("every bracket is escaped")
}
