//! Paths as z80asm treats them: as text.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::source::Sources;

/// With no `.`, no `x/..` and no doubled slash.
pub fn normalised(path: &[u8]) -> Cow<'_, [u8]> {
    let is_separator = |byte: &u8| *byte == b'/' || (cfg!(windows) && *byte == b'\\');
    let parts = || path.split(is_separator);
    if parts().all(|part| !matches!(part, b"" | b"." | b"..")) {
        return path.into();
    }
    // On Windows, two slashes start the name of a server.
    let root = &b"//"[..path.iter().take(1 + usize::from(cfg!(windows))).take_while(|byte| is_separator(byte)).count()];
    let (is_absolute, mut kept) = (!root.is_empty(), Vec::<&[u8]>::new());
    for part in parts().filter(|part| !matches!(*part, b"" | b".")) {
        if part != b".." || (kept.pop_if(|last| *last != b"..").is_none() && !is_absolute) {
            kept.push(part);
        }
    }
    match (is_absolute, kept.join(&b'/')) {
        (true, joined) => [root, joined.as_slice()].concat().into(),
        (false, joined) if joined.is_empty() => b".".into(),
        (false, joined) => joined.into(),
    }
}

pub fn normalised_path(path: &Path) -> PathBuf {
    normalised(path.as_os_str().as_encoded_bytes()).to_path_lossy().into_owned()
}

/// A library as `-l` and `-x` name it.
pub fn library_name(name: &Path) -> PathBuf {
    normalised_path(&if name.extension().is_some() { name.to_owned() } else { name.with_added_extension("lib") })
}

/// The first file that `name` is: as given, or else under one of `folders`.
pub fn look_up<'a>(name: &Path, folders: impl IntoIterator<Item = &'a PathBuf>, sources: &Sources) -> Option<PathBuf> {
    let candidates = std::iter::once(name.to_owned()).chain(folders.into_iter().map(|folder| folder.join(name)));
    candidates.map(|path| normalised_path(&path)).find(|path| sources.is_file(path))
}

/// The file of a section that starts its own.
pub fn section_binary(main: &Path, section: &[u8]) -> PathBuf {
    // An object file may give a section any name, and that must not lead to another folder.
    let section: Vec<u8> = section.iter().map(|&byte| if b"/\\".contains(&byte) { b'_' } else { byte }).collect();
    [main.with_extension("").as_os_str().as_encoded_bytes(), b"_", &section, b".bin"]
        .concat()
        .to_path_lossy()
        .into_owned()
}
