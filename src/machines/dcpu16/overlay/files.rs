//! Whether the overlays fit the window and the disk; the disk's image; the map.

use std::path::PathBuf;

use super::Paging;
use crate::link::{Layout, Step};
use crate::machines::dcpu16::link_set::LinkSet;
use crate::program::Output;
use crate::source::{Diagnostic, Diagnostics, Place, Result, Sources, counted};

/// The first words of an overlay disk: `OVL1`.
pub const MARK: [u16; 2] = [0x4f56, 0x4c31];
pub const SECTOR_WORDS: u64 = 512;
pub const SECTORS: u64 = 1440;
/// The stacks have the memory from here up.
const HIGHEST_WINDOW_END: u64 = 0xfe00;

/// The sizes and places that a layout gives.
struct Geometry {
    pager_end: u64,
    window: u64,
    window_size: u64,
    overlays: Vec<OnDisk>,
    /// With sector 0.
    sectors: u64,
}

struct OnDisk {
    sector: u64,
    length: u64,
}

impl Paging<'_> {
    fn geometry(&self, set: &LinkSet, layout: &Layout) -> Geometry {
        let value = |name: &str| self.runtime.value(name, set, layout) as u64;
        let (window, mut overlays, mut sectors) = (value("WINDOW"), Vec::new(), 1u64);
        for number in 1..self.parts.len() {
            let length = value(&format!("END_{number}")).saturating_sub(window);
            overlays.push(OnDisk { sector: sectors, length });
            sectors = sectors.saturating_add(length.div_ceil(SECTOR_WORDS));
        }
        Geometry { pager_end: value("PAGER_END"), window, window_size: value("WINDOW_SIZE"), overlays, sectors }
    }

    pub fn misfits(&self, set: &LinkSet, layout: &Layout) -> Vec<Diagnostic> {
        let geometry = self.geometry(set, layout);
        let checks = [geometry.check_start(), geometry.check_end(&self.settings.overlays), geometry.check_disk()];
        checks.into_iter().filter_map(Result::err).collect()
    }

    /// Gives the disk and any map, and tells the pager the disk's checksum. There are no [`Self::misfits`].
    pub fn seal(
        &self,
        plan: &[Step],
        layout: &Layout,
        set: &mut LinkSet,
        sources: &Sources,
    ) -> Result<(Output, Option<Output>)> {
        let patched = set.linker().patch(layout, &mut Diagnostics::new(sources));
        let mut contents = Vec::new();
        for steps in &self.parts(plan)[1..] {
            contents.push(bstr::concat(patched.segments(steps, layout)?.iter().map(|segment| &segment.bytes)));
        }
        let (geometry, checksum) = (self.geometry(set, layout), checksum(&contents));
        self.runtime.set_checksum(set, checksum);
        let disk = Output::new(&self.settings.disk, geometry.disk(&contents, checksum));
        let map = self.settings.map.as_ref().map(|path| Output::new(path, self.map(&geometry, set, layout, sources)));
        Ok((disk, map))
    }

    fn map(&self, geometry: &Geometry, set: &LinkSet, layout: &Layout, sources: &Sources) -> Vec<u8> {
        let mut text = format!("window {:#06x} {}\n", geometry.window, geometry.window_size).into_bytes();
        for ((OnDisk { sector, length }, files), number) in
            geometry.overlays.iter().zip(&self.settings.overlays).zip(1..)
        {
            let files = bstr::join(",", files.iter().map(|file| file.as_os_str().as_encoded_bytes()));
            text.extend(
                [format!("overlay {number} sector {sector} words {length} ").as_bytes(), &files, b"\n"].concat(),
            );
        }
        let names = set.full_names(sources);
        for (index, stub) in self.stubs.iter().enumerate() {
            let [address, target] =
                ["__stub", "TARGET"].map(|it| self.runtime.value(format!("{it}_{index}"), set, layout));
            let line = format!("stub {address:#06x} overlay {} {target:#06x} ", stub.overlay);
            text.extend([line.as_bytes(), &names[stub.target.module][&stub.target.symbol], b"\n"].concat());
        }
        text
    }
}

impl Geometry {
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
        let (start, end) = (self.window, self.window.saturating_add(self.window_size));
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

    fn disk(&self, contents: &[Vec<u8>], checksum: u16) -> Vec<u8> {
        let offset = |sector| (2 * SECTOR_WORDS * sector) as usize;
        let mut header = MARK.to_vec();
        header.extend([self.overlays.len() as u16, self.window as u16, self.window_size as u16, checksum]);
        header.extend(self.overlays.iter().flat_map(|it| [it.sector as u16, it.length as u16]));
        let mut disk: Vec<u8> = header.into_iter().flat_map(u16::to_be_bytes).collect();
        for (overlay, content) in self.overlays.iter().zip(contents) {
            disk.resize(offset(overlay.sector), 0);
            disk.extend(content);
        }
        disk.resize(offset(SECTORS), 0);
        disk
    }
}

pub fn checksum(contents: &[Vec<u8>]) -> u16 {
    let words = contents.iter().flat_map(|content| content.as_chunks().0).map(|&pair| u16::from_be_bytes(pair));
    words.fold(0, |sum, word| sum.wrapping_mul(31).wrapping_add(word))
}
