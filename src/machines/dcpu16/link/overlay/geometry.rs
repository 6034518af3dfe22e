//! The sizes and places that a layout gives the overlays, and whether they fit the window and the disk.

use std::path::PathBuf;

use super::runtime::Runtime;
use crate::link::Layout;
use crate::machines::dcpu16::format::disk::{OnDisk, SECTOR_WORDS, SECTORS};
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::source::{Diagnostic, Place, Result, counted};

/// The stacks have the memory from here up.
const HIGHEST_WINDOW_END: u64 = 0xfe00;

pub struct Geometry {
    pager_end: u64,
    pub window: u64,
    pub window_size: u64,
    pub overlays: Vec<OnDisk>,
    /// How many are in use, counting sector 0.
    sectors: u64,
}

impl Geometry {
    pub fn new(overlay_count: usize, runtime: &Runtime, set: &LinkSet, layout: &Layout) -> Self {
        let value = |name: &str| runtime.value(name, set, layout) as u64;
        let window = value("WINDOW");
        let mut overlays = Vec::new();
        let mut sectors = 1u64;
        for number in 1..=overlay_count {
            let length = value(&format!("END_{number}")).saturating_sub(window);
            overlays.push(OnDisk { sector: sectors, length });
            sectors = sectors.saturating_add(length.div_ceil(SECTOR_WORDS));
        }
        Self { pager_end: value("PAGER_END"), window, window_size: value("WINDOW_SIZE"), overlays, sectors }
    }

    /// The errors for what does not fit. `files` are the modules of each overlay.
    pub fn misfits(&self, files: &[Vec<PathBuf>]) -> Vec<Diagnostic> {
        [self.check_start(), self.check_end(files), self.check_disk()].into_iter().filter_map(Result::err).collect()
    }

    fn check_start(&self) -> Result<()> {
        let Self { window, pager_end, .. } = *self;
        if window >= pager_end {
            return Ok(());
        }
        let message = format!("the overlay window starts at {window:#06x}, before the pager ends at {pager_end:#06x}");
        let help = format!("raise --overlay-window by {}, or leave it out", counted(pager_end - window, "word"));
        Err(Diagnostic::error(Place::Nowhere, message).help(help))
    }

    fn check_end(&self, files: &[Vec<PathBuf>]) -> Result<()> {
        let start = self.window;
        let end = start.saturating_add(self.window_size);
        if end <= HIGHEST_WINDOW_END {
            return Ok(());
        }
        let lengths = self.overlays.iter().map(|overlay| overlay.length).zip(files);
        let (length, files) = lengths.rev().max_by_key(|&(length, _)| length).expect("there is an overlay");
        let message =
            format!("this overlay of {} needs a window from {start:#06x} to {end:#06x}", counted(length, "word"));
        let excess = counted(end - HIGHEST_WINDOW_END, "word");
        let help = format!("that is {excess} too high: the stacks have the memory from {HIGHEST_WINDOW_END:#06x} up");
        Err(Diagnostic::error(files[0].as_path(), message).help(help))
    }

    fn check_disk(&self) -> Result<()> {
        if self.sectors <= SECTORS {
            return Ok(());
        }
        let message =
            format!("the overlays need {} sectors, and the disk has room for {}", self.sectors - 1, SECTORS - 1);
        let help = format!("each overlay takes whole sectors of {SECTOR_WORDS} words");
        Err(Diagnostic::error(Place::Nowhere, message).help(help))
    }
}
