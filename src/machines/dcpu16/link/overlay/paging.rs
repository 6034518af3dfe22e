//! A program that has been split into overlays, and the files that go with it: the disk and the map.

use std::ops::Range;

use bstr::ByteVec;

use super::geometry::Geometry;
use super::references::Stub;
use super::runtime::Runtime;
use super::settings::Settings;
use crate::link::{Layout, Step};
use crate::machines::dcpu16::format::disk::{self, OnDisk};
use crate::machines::dcpu16::link::link_set::LinkSet;
use crate::program::Output;
use crate::source::{Diagnostic, Diagnostics, Result, Sources};

pub struct Paging<'s> {
    settings: &'s Settings,
    runtime: Runtime,
    stubs: Vec<Stub>,
    /// The steps of the resident part, and then those of each overlay.
    parts: Vec<Range<usize>>,
}

/// A program without overlays has neither file.
#[derive(Default)]
pub struct Sealed {
    pub disk: Option<Output>,
    pub map: Option<Output>,
}

impl<'s> Paging<'s> {
    pub(super) fn new(settings: &'s Settings, runtime: Runtime, stubs: Vec<Stub>, parts: Vec<Range<usize>>) -> Self {
        Self { settings, runtime, stubs, parts }
    }

    /// The resident part, and then each overlay. Each starts a segment.
    pub fn parts<'p>(&self, plan: &'p [Step]) -> Vec<&'p [Step]> {
        self.parts.iter().map(|steps| &plan[steps.clone()]).collect()
    }

    /// The errors for what does not fit in memory, or on the disk.
    pub fn misfits(&self, set: &LinkSet, layout: &Layout) -> Vec<Diagnostic> {
        self.geometry(set, layout).misfits(&self.settings.overlays)
    }

    /// Gives the disk and any map, and tells the pager the disk's checksum. There must be no [`Self::misfits`].
    pub fn seal(&self, plan: &[Step], layout: &Layout, set: &mut LinkSet, sources: &Sources) -> Result<Sealed> {
        // The program is patched again once it has the checksum, and any messages come then.
        let patched = set.linker().patch(layout, &mut Diagnostics::new(sources));
        let mut contents = Vec::new();
        for steps in &self.parts(plan)[1..] {
            contents.push(bstr::concat(patched.segments(steps, layout)?.iter().map(|segment| &segment.bytes)));
        }
        let geometry = self.geometry(set, layout);
        let checksum = disk::checksum(&contents);
        self.runtime.set_checksum(set, checksum);
        let window = geometry.window..geometry.window + geometry.window_size;
        let disk = Output::new(&self.settings.disk, disk::encode(window, &geometry.overlays, &contents, checksum));
        let map = self.settings.map.as_ref().map(|path| Output::new(path, self.map(&geometry, set, layout, sources)));
        Ok(Sealed { disk: Some(disk), map })
    }

    fn geometry(&self, set: &LinkSet, layout: &Layout) -> Geometry {
        Geometry::new(self.settings.overlays.len(), &self.runtime, set, layout)
    }

    fn map(&self, geometry: &Geometry, set: &LinkSet, layout: &Layout, sources: &Sources) -> Vec<u8> {
        let mut text = format!("window {:#06x} {}\n", geometry.window, geometry.window_size).into_bytes();
        let overlays = geometry.overlays.iter().zip(&self.settings.overlays);
        for (number, (OnDisk { sector, length }, files)) in (1..).zip(overlays) {
            text.push_str(format!("overlay {number} sector {sector} words {length} "));
            text.push_str(bstr::join(",", files.iter().map(|file| file.as_os_str().as_encoded_bytes())));
            text.push(b'\n');
        }
        let names = set.full_names(sources);
        for (index, stub) in self.stubs.iter().enumerate() {
            let address = self.runtime.value(format!("__stub_{index}"), set, layout);
            let target = self.runtime.value(format!("TARGET_{index}"), set, layout);
            text.push_str(format!("stub {address:#06x} overlay {} {target:#06x} ", stub.overlay));
            text.push_str(&names[stub.target.module][&stub.target.symbol]);
            text.push(b'\n');
        }
        text
    }
}
