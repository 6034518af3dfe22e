//! The first step of a call: each input is read or assembled, in parallel, and becomes a unit.

use std::borrow::Cow;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::job::Variant;
use crate::machines::z80::asm::z88dk::{Assembled, Options, Relay, Shared, Source, assemble};
use crate::machines::z80::format::{SymbolList, read_object, write_object};
use crate::machines::z80::object::{Object, Provenance, SectionTable};
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, FileId, Place, Result, Sources};

const CALL_SIZE: Limit = Limit { max: 320 << 20, unit: "bytes from all sources" };

#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Source(&'a Path),
    /// A source that is not read from its file.
    Text(FileId),
    Object(&'a Path),
    /// The object is up to date, and is used if it is sound and for this CPU.
    Either {
        source: &'a Path,
        object: &'a Path,
    },
}

/// What is written beside a source. It stands or falls with that source alone.
#[derive(Default)]
pub struct SourceFiles {
    pub object: Option<Vec<u8>>,
    pub symbols: Option<Vec<u8>>,
    pub listing: Option<Vec<u8>>,
}

/// An input on its way to the goal.
pub struct Unit<'s> {
    pub provenance: Provenance,
    /// Kept only where the goal, a shared section table or the debug information needs it.
    pub object: Option<Object<'s>>,
    /// The object as a file.
    pub bytes: Option<Cow<'s, [u8]>>,
    pub diagnostics: Diagnostics<'s>,
    symbols: Option<Vec<u8>>,
    listing: Option<Vec<u8>>,
}

impl<'s> Unit<'s> {
    fn empty(provenance: Provenance, diagnostics: Diagnostics<'s>) -> Self {
        Self { provenance, object: None, bytes: None, diagnostics, symbols: None, listing: None }
    }

    /// Says whether there was an error among them.
    pub fn hand_over_messages(&mut self, all: &mut Diagnostics<'s>) -> bool {
        let own = std::mem::replace(&mut self.diagnostics, all.fork());
        let has_failed = own.has_errors();
        all.append(own);
        has_failed
    }

    pub fn into_files(self) -> SourceFiles {
        SourceFiles { object: self.bytes.map(Cow::into_owned), symbols: self.symbols, listing: self.listing }
    }
}

enum Opened<'s> {
    Source(FileId),
    Object(Box<Object<'s>>, &'s [u8]),
}

/// How inputs become units.
pub struct Loader<'a> {
    pub options: &'a Options,
    /// What an object file must suit. Without it, one for any CPU is taken.
    pub variant: Option<Variant>,
    /// The objects will share a section table, so none can be written before all are there.
    pub joins_sections: bool,
    pub wants_symbols: bool,
    pub threads: Option<NonZero<usize>>,
}

impl Loader<'_> {
    /// One unit for each input.
    pub fn load<'s>(&self, inputs: &[Input], relay: &Relay, diagnostics: &Diagnostics<'s>) -> Result<Vec<Unit<'s>>> {
        let sources = diagnostics.sources();
        let opened =
            sources.host().map_in_parallel(self.threads, inputs.len(), |index| self.open(inputs[index], sources));
        let source = |(index, opened): (usize, &Result<Opened>)| match opened {
            Ok(Opened::Source(file)) => Some(Source { file: *file, is_first: index == 0 }),
            _ => None,
        };
        let files = Vec::from_iter(opened.iter().enumerate().filter_map(source));
        let mut assembled = self.assemble_all(&files, relay, diagnostics)?.into_iter();
        let mut units = Vec::with_capacity(inputs.len());
        for (opened, input) in opened.into_iter().zip(inputs) {
            units.push(match opened {
                Ok(Opened::Source(_)) => assembled.next().expect("each source has been assembled"),
                Ok(Opened::Object(object, bytes)) => Unit {
                    object: self.keeps_object(true).then_some(*object),
                    bytes: Some(bytes.into()),
                    ..Unit::empty(Provenance::File, diagnostics.fork())
                },
                Err(error) => {
                    let provenance = if let Input::Source(_) = input { Provenance::Source } else { Provenance::File };
                    let mut unit = Unit::empty(provenance, diagnostics.fork());
                    unit.diagnostics.push(error);
                    unit
                }
            });
        }
        Ok(units)
    }

    fn open<'s>(&self, input: Input, sources: &'s Sources) -> Result<Opened<'s>> {
        match input {
            Input::Text(file) => Ok(Opened::Source(file)),
            Input::Source(path) => sources.read_input(path).map(Opened::Source),
            Input::Object(path) => self.open_object(path, sources),
            Input::Either { source, object } => {
                sources.register_input(source);
                self.open_object(object, sources).or_else(|_| sources.read_input(source).map(Opened::Source))
            }
        }
    }

    fn open_object<'s>(&self, path: &Path, sources: &'s Sources) -> Result<Opened<'s>> {
        let bytes = sources.bytes(sources.read_input(path)?);
        let object = read_object(bytes, path, sources)?;
        let theirs = Variant { cpu: object.details.cpu, swaps_ix_iy: object.details.swaps_ix_iy };
        if let Some(ours) = self.variant
            && !ours.accepts(theirs)
        {
            let message = format!("the object is for {}, and this build for {}", theirs.describe(), ours.describe());
            return Err(Diagnostic::error(path, message));
        }
        Ok(Opened::Object(Box::new(object), bytes))
    }

    fn assemble_all<'s>(
        &self,
        files: &[Source],
        relay: &Relay,
        diagnostics: &Diagnostics<'s>,
    ) -> Result<Vec<Unit<'s>>> {
        let host = diagnostics.sources().host();
        let shared = Shared::new(host);
        let first_turn = relay.next_turn();
        let total_size = AtomicU64::new(0);
        let units = host.map_in_parallel(self.threads, files.len(), |index| {
            let counters = relay.counters(first_turn + index);
            if !CALL_SIZE.allows(total_size.load(Ordering::Relaxed)) {
                return None;
            }
            let assembled = assemble(files[index], self.options, counters, &shared, diagnostics.fork());
            total_size.fetch_add(assembled.object.size(), Ordering::Relaxed);
            host.progress.count_file();
            Some(self.unit_of_source(assembled))
        });
        // Which sources came in time depends on the threads, so none of them counts.
        CALL_SIZE.check(total_size.into_inner(), Place::Nowhere)?;
        Ok(units.into_iter().flatten().collect())
    }

    fn keeps_object(&self, is_sound: bool) -> bool {
        self.options.wants_debug_info || (is_sound && self.joins_sections)
    }

    fn unit_of_source<'s>(&self, Assembled { object, listing, diagnostics }: Assembled<'s>) -> Unit<'s> {
        let is_sound = !diagnostics.has_errors();
        let symbols = (is_sound && self.wants_symbols).then(|| SymbolList::before_linking(&object).sym());
        let bytes =
            (is_sound && !self.joins_sections).then(|| write_object(&object, &SectionTable::of(&object)).into());
        let object = self.keeps_object(is_sound).then_some(object);
        Unit { provenance: Provenance::Source, object, bytes, diagnostics, symbols, listing }
    }
}
