//! Paths as z80asm treats them: as text.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::host::normalised_path;
use crate::source::Sources;

/// A library as `-l` and `-x` name it.
pub fn library_name(name: &Path) -> PathBuf {
    normalised_path(&if name.extension().is_some() { name.to_owned() } else { name.with_added_extension("lib") })
}

/// The first file that `name` is: as given, or else under one of `folders`.
pub fn look_up<'a>(name: &Path, folders: impl IntoIterator<Item = &'a PathBuf>, sources: &Sources) -> Option<PathBuf> {
    let candidates = std::iter::once(sources.project_folder().path().join(name))
        .chain(folders.into_iter().map(|folder| folder.join(name)));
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
