//! The check that every output passes before any is written: it replaces no input, and no other output.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::host::{Destination, Files, Identity};
use crate::source::{Diagnostic, Result, Sources, shown};

pub struct Guard<'a> {
    files: &'a dyn Files,
    inputs: HashSet<&'a Identity>,
    /// With the path that each was admitted under.
    outputs: HashMap<Identity, &'a Path>,
    /// The paths at which there was nothing, and so no link either.
    vacant: HashSet<&'a OsStr>,
    /// The canonical path of each folder. Thousands of objects share a few.
    folders: HashMap<OsString, PathBuf>,
}

impl<'a> Guard<'a> {
    /// For the inputs that `sources` has by now.
    pub fn new(sources: &'a Sources) -> Self {
        Self {
            files: sources.files(),
            inputs: sources.inputs().map(|(_, identity)| identity).collect(),
            outputs: HashMap::default(),
            vacant: HashSet::default(),
            folders: HashMap::default(),
        }
    }

    /// Lets an output replace this input, where that is the point of the command.
    pub fn release(&mut self, input: &Path) {
        if let Some(identity) = self.identify(input) {
            self.inputs.remove(&identity);
        }
    }

    pub fn admit(&mut self, output: &'a Path) -> Result<()> {
        let Some(destination) = self.files.destination(output) else { return Ok(()) };
        if matches!(&destination, Destination::New(path) if path.as_os_str() == output.as_os_str()) {
            self.vacant.insert(output.as_os_str());
        }
        let Some(identity) = self.identity_of(destination) else { return Ok(()) };
        if self.inputs.contains(&identity) {
            let error = Diagnostic::error(output, "the output would replace an input of this build");
            return Err(error.help("give the output another name"));
        }
        match self.outputs.insert(identity, output) {
            None => Ok(()),
            Some(first) if first == output => Err(Diagnostic::error(output, "two outputs have this name")),
            Some(first) => Err(Diagnostic::error(output, format!("this output is the same file as {}", shown(first)))),
        }
    }

    /// Whether an admitted output is a new file at just that path, so that its writer need not look again.
    pub fn is_vacant(&self, output: &Path) -> bool {
        self.vacant.contains(output.as_os_str())
    }

    /// Whether `path` leads to a regular file that is neither an input nor an output.
    pub fn is_leftover(&self, path: &Path) -> bool {
        let Some(Destination::Existing(identity)) = self.files.destination(path) else { return false };
        !self.inputs.contains(&identity) && !self.outputs.contains_key(&identity)
    }

    /// Nothing for a stream, or for a path that cannot be written and so will have its own error.
    fn identify(&mut self, path: &Path) -> Option<Identity> {
        self.identity_of(self.files.destination(path)?)
    }

    fn identity_of(&mut self, destination: Destination) -> Option<Identity> {
        let path = match destination {
            Destination::Existing(identity) => return Some(identity),
            Destination::New(path) => path,
        };
        let folder = path.parent()?;
        let canonical_folder = self.folders.entry(folder.into()).or_insert_with(|| self.files.canonical(folder));
        let canonical = canonical_folder.join(path.file_name()?);
        // Once the folder `new` is made, `new/../old` is a file that exists.
        let steps_back = folder.as_os_str().as_encoded_bytes().windows(2).any(|pair| pair == b"..");
        if steps_back && canonical != path { self.identify(&canonical) } else { Some(Identity::Path(canonical)) }
    }
}
