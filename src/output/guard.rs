//! The check that every output passes before any is written: it replaces no input, and no other output.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::destination::{Destination, is_descriptor};
use crate::source::{Diagnostic, Identity, Result, Sources, canonical, normalised_path, shown};

pub struct Guard<'a> {
    is_in_memory: bool,
    inputs: HashSet<&'a Identity>,
    /// With the path that each was admitted under.
    outputs: HashMap<Identity, &'a Path>,
    /// The one spelling of each folder. Thousands of objects share a few.
    folders: HashMap<OsString, PathBuf>,
}

impl<'a> Guard<'a> {
    /// For the inputs that `sources` has by now.
    pub fn new(sources: &'a Sources) -> Self {
        Self {
            is_in_memory: sources.is_in_memory(),
            inputs: sources.inputs().map(|(_, identity)| identity).collect(),
            outputs: HashMap::default(),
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
        let Some(identity) = self.identify(output) else { return Ok(()) };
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

    /// Removes what an earlier build left at `path`, unless that is an input, an output or no regular file.
    pub fn remove_stale(&self, path: &Path) -> Result<()> {
        let is_free = |identity| !self.inputs.contains(&identity) && !self.outputs.contains_key(&identity);
        match Destination::of(path) {
            Ok(Destination::File { path: target, existing: Some(metadata) })
                if is_free(Identity::of(&target, &metadata)) =>
            {
                fs::remove_file(path)
                    .map_err(|error| Diagnostic::error(path, format!("cannot remove the old file: {error}")))
            }
            _ => Ok(()),
        }
    }

    /// Nothing for a stream, or for a path that cannot be written and so will have its own error.
    fn identify(&mut self, path: &Path) -> Option<Identity> {
        if self.is_in_memory {
            return (!is_descriptor(path)).then(|| Identity::Path(normalised_path(path)));
        }
        let Ok(Destination::File { path, existing }) = Destination::of(path) else { return None };
        if let Some(metadata) = existing {
            return Some(Identity::of(&path, &metadata));
        }
        let folder = path.parent()?;
        let resolved = self.folders.entry(folder.into()).or_insert_with(|| canonical(&Path::new(".").join(folder)));
        let resolved = resolved.join(path.file_name()?);
        // Once the folder `new` is made, `new/../old` is a file that exists.
        let steps_back = folder.as_os_str().as_encoded_bytes().windows(2).any(|pair| pair == b"..");
        if steps_back && resolved != path { self.identify(&resolved) } else { Some(Identity::Path(resolved)) }
    }
}
