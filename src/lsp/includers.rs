//! The files of a workspace that may include a given one.
//!
//! Only a build can tell what a source includes, and a workspace may hold thousands. So a search of their text for the
//! file's name narrows them down to a few, which the caller then builds.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::HashSet;

use crate::host::Files;
use crate::machines::TARGETS;

/// A workspace may be a home folder. The nearest entries come first.
const MOST_ENTRIES: usize = 20_000;
const MOST_BYTES: usize = 64 << 20;
const MOST_FOUND: usize = 16;
/// Those of sources that tell no machine.
const COMMON_ENDINGS: [&str; 7] = ["asm", "s", "inc", "i", "a80", "mac", "def"];

/// Those under `root` that name `file`, or name one that does, and so on. The outermost come first.
pub fn find(file: &Path, root: &Path, files: &dyn Files) -> Vec<PathBuf> {
    let mut others = read_all(sources_near(file, root, files), files);
    let mut levels = vec![vec![file.to_owned()]];
    let mut room = MOST_FOUND;
    while let Some(inner @ [_, ..]) = levels.last().map(Vec::as_slice) {
        let found = others.extract_if(.., |(_, text)| inner.iter().any(|path| names(text, path)));
        let outer = Vec::from_iter(found.take(room).map(|(path, _)| path));
        room -= outer.len();
        levels.push(outer);
    }
    levels.drain(1..).rev().flatten().collect()
}

/// `text` is in lower case, since one dialect finds files in any case.
fn names(text: &[u8], file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes().to_ascii_lowercase();
    let is_in_word = |at: usize| text.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    text.find_iter(&name).any(|at| !is_in_word(at.wrapping_sub(1)) && !is_in_word(at + name.len()))
}

fn read_all(paths: Vec<PathBuf>, files: &dyn Files) -> Vec<(PathBuf, Vec<u8>)> {
    let mut texts = Vec::new();
    let mut size = 0;
    for path in paths {
        let Ok(mut contents) = files.read(&path) else { continue };
        size += contents.bytes.len();
        if size > MOST_BYTES {
            break;
        }
        contents.bytes.make_ascii_lowercase();
        texts.push((path, contents.bytes));
    }
    texts
}

/// Canonical paths: first those under the file's own folder, then those under its parent, and so on up to `root`.
fn sources_near(file: &Path, root: &Path, files: &dyn Files) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut seen = HashSet::from_iter([file.to_owned()]);
    let mut entries = 0;
    for start in file.ancestors().skip(1).take_while(|folder| folder.starts_with(root)) {
        let mut waiting = VecDeque::from([start.to_owned()]);
        seen.insert(start.to_owned());
        while let Some(folder) = waiting.pop_front() {
            let mut names = files.list(&folder);
            names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
            names.sort();
            for path in names.iter().map(|name| folder.join(name)) {
                entries += 1;
                if entries > MOST_ENTRIES {
                    return found;
                }
                let is_folder = files.is_folder(&path);
                if !is_folder && !may_be_source(path.extension(), file) {
                    continue;
                }
                // A link may lead out of the workspace, or round in a circle.
                let path = files.canonical(&path);
                if path.starts_with(root) && seen.insert(path.clone()) {
                    if is_folder { waiting.push_back(path) } else { found.push(path) }
                }
            }
        }
    }
    found
}

fn may_be_source(ending: Option<&OsStr>, included: &Path) -> bool {
    let Some(ending) = ending else { return false };
    let of_targets = TARGETS.iter().flat_map(|target| target.source_endings).copied();
    let of_dialects = TARGETS.iter().flat_map(|target| target.dialects).filter_map(|dialect| dialect.source_ending);
    let known = of_targets.chain(of_dialects).chain(COMMON_ENDINGS).map(OsStr::new);
    known.chain(included.extension()).any(|known| known.eq_ignore_ascii_case(ending))
}
