//! A library: a chain of objects, each as it was.

use std::path::{Path, PathBuf};

use super::codes::{LIBRARY_SIGNATURE, NONE};
use super::paths::{library_name, look_up};
use super::raw::{Checked, RawObject, Strings, Words, check_signature};
use super::writer::Writer;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Place, Result, Sources, limits, quoted_path};

const FIRST_MEMBER: i32 = 12;
const LIBRARY_SIZE: Limit = Limit { unit: "bytes in a library", ..limits::FILE_SIZE };

pub struct Library<'s> {
    pub path: &'s Path,
    /// Not yet checked.
    pub members: Vec<&'s [u8]>,
}

impl<'s> Library<'s> {
    /// As `-l` names it.
    pub fn find(name: &Path, folders: &[PathBuf], sources: &'s Sources) -> Result<Self> {
        let name = library_name(name);
        let missing = || Diagnostic::error(Place::Nowhere, format!("cannot find the library {}", quoted_path(&name)));
        Self::read(&look_up(&name, folders, sources).ok_or_else(missing)?, sources)
    }

    pub fn read(path: &Path, sources: &'s Sources) -> Result<Self> {
        let file = sources.read_input(path)?;
        let mut library = Self { path: sources.path(file), members: Vec::new() };
        members(sources.bytes(file), &mut library.members).map_err(|fault| library.damaged(&fault))?;
        Ok(library)
    }

    pub fn damaged(&self, fault: &str) -> Diagnostic {
        Diagnostic::error(self.path, format!("cannot read the library: {fault}"))
    }
}

/// Finds as many as it can. They come before the strings, so a file that is cut short still has some.
pub fn members<'s>(file: &'s [u8], found: &mut Vec<&'s [u8]>) -> Checked<()> {
    let strings = check_signature(file, LIBRARY_SIGNATURE, "library")?.word()?;
    let mut offset = FIRST_MEMBER;
    while offset != NONE {
        let mut words = Words::at(file, offset)?;
        let [next, size] = words.words()?;
        let member = words.bytes(size)?;
        if !member.is_empty() {
            found.push(member);
        }
        if next != NONE && i64::from(next) < i64::from(offset) + 8 + i64::from(size) {
            return Err("its chain of members does not move forward".into());
        }
        offset = next;
    }
    Strings::at(file, strings).map(|_| ())
}

/// Each member is an object that has been read or written without fault.
pub fn write_library(members: &[&[u8]]) -> Result<Vec<u8>> {
    let size: u64 = members.iter().map(|member| member.len() as u64 + 8).sum();
    LIBRARY_SIZE.check(size, Place::Nowhere)?;
    let mut out = Writer::new(LIBRARY_SIGNATURE, 1, size as usize, members.len());
    for member in members {
        out.words([out.bytes.len() + 8 + member.len(), member.len()].map(|word| word as i32));
        out.bytes.extend_from_slice(member);
        for name in RawObject::new(member).iter().flat_map(RawObject::public_names).flatten() {
            out.string(name);
        }
    }
    out.words([NONE, 0]);
    Ok(out.finish(0))
}
