//! The medium in a drive.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::program::Output;
use crate::source::{Diagnostic, Result, Sources};

/// A copy shares the sectors that have not been written, and so is cheap.
#[derive(Clone)]
pub struct Disk {
    /// Absent for a disk that the build made, whose changes are thrown away.
    path: Option<PathBuf>,
    sector_bytes: usize,
    original: Arc<Vec<u8>>,
    written: BTreeMap<usize, Vec<u8>>,
}

impl Disk {
    pub fn in_memory(image: Vec<u8>, sector_bytes: usize) -> Self {
        Self { path: None, sector_bytes, original: Arc::new(image), written: BTreeMap::new() }
    }

    /// The file must exist and be a whole number of sectors, so that a slip of the fingers names no other file.
    /// It does not count among the build's inputs, since it is written again.
    pub fn open(path: &Path, sector_bytes: usize, sources: &Sources) -> Result<Self> {
        let refuse = |why| Diagnostic::error(path, format!("cannot use the file as a disk: {why}"));
        if sources.files().identify(path).is_none() {
            return Err(refuse("it does not exist, or is no regular file".to_owned()));
        }
        let image = sources.files().read(path).map_err(|error| refuse(error.to_string()))?.bytes;
        if image.is_empty() || !image.len().is_multiple_of(sector_bytes) {
            return Err(refuse(format!("its {} bytes are no whole number of sectors of {sector_bytes}", image.len())));
        }
        Ok(Self { path: Some(path.to_owned()), ..Self::in_memory(image, sector_bytes) })
    }

    pub fn sector_count(&self) -> usize {
        self.original.len() / self.sector_bytes
    }

    pub fn read(&self, sector: usize) -> Option<&[u8]> {
        match self.written.get(&sector) {
            Some(bytes) => Some(bytes),
            None => self.original.chunks_exact(self.sector_bytes).nth(sector),
        }
    }

    /// Says whether the disk has that sector. `bytes` are one whole sector.
    pub fn write(&mut self, sector: usize, bytes: Vec<u8>) -> bool {
        assert_eq!(bytes.len(), self.sector_bytes);
        let exists = sector < self.sector_count();
        if exists {
            self.written.insert(sector, bytes);
        }
        exists
    }

    pub fn bytes_written(&self) -> usize {
        self.written.len() * self.sector_bytes
    }

    /// The file with its changes, if it is one and has any.
    pub fn changed_file(&self) -> Option<Output> {
        let path = self.path.as_ref().filter(|_| !self.written.is_empty())?;
        let mut image = self.original.to_vec();
        for (sector, bytes) in &self.written {
            image[sector * self.sector_bytes..][..self.sector_bytes].copy_from_slice(bytes);
        }
        Some(Output::new(path, image))
    }
}
