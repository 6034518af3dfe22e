//! File names with `*`, `?` and `**`. Every other character is plain, `[` too, and a name need not be UTF-8.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::source::normalised_path;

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
                let folders = entries(&folder).filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
                paths.extend(folders.map(|entry| folder.join(entry.file_name())));
                index += 1;
            }
        } else if is_pattern(part.as_ref()) {
            let matching = |folder: &PathBuf| {
                let names = entries(folder).map(|entry| entry.file_name());
                Vec::from_iter(
                    names
                        .filter(|name| matches(part.as_encoded_bytes(), name.as_encoded_bytes()))
                        .map(|name| folder.join(name)),
                )
            };
            paths = paths.iter().flat_map(matching).collect();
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

/// Only the last `*` is ever tried again, since it can take up whatever an earlier one might have.
fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut last_star: Option<(&[u8], &[u8])> = None;
    loop {
        (pattern, name) = match (pattern, name, last_star) {
            ([], [], _) => return true,
            ([b'*', rest @ ..], _, _) => *last_star.insert((rest, name)),
            ([b'?', rest @ ..], [_, ..], _) => (rest, &name[bstr::decode_utf8(name).1..]),
            ([wanted, rest @ ..], [found, others @ ..], _) if wanted == found => (rest, others),
            (_, _, Some((rest, [_, others @ ..]))) => *last_star.insert((rest, others)),
            _ => return false,
        };
    }
}
