//! CP/M's file calls, on the program's folder. A file's place is all in its FCB, so nothing stays open here.

use std::path::{Path, PathBuf};

use super::fcb::{self, ANY, Fcb, Name, RECORD_BYTES, RECORDS_PER_EXTENT};
use super::function::*;
use crate::host::{FileKind, Folder};
use crate::machines::z80::system::cpu::Processor;

/// What the calls give.
const DONE: u8 = 0;
const NO_DATA: u8 = 1;
const DISK_FULL: u8 = 2;
const BEYOND_DISK: u8 = 6;
const NOT_FOUND: u8 = 0xff;

/// A file has at most 8 MiB.
const MOST_RECORDS: u64 = 1 << 16;
const END_OF_TEXT: u8 = 0x1a;
const UNUSED_ENTRY: u8 = 0xe5;
const NAMES_KEPT: usize = 16;

#[derive(Clone)]
pub struct Drive {
    /// The address that records are read to and written from.
    pub buffer: u16,
    /// The entries that a search has yet to give, the last first.
    found: Vec<Vec<u8>>,
    /// The files that were used last, since to find a name in any case takes a listing of the folder.
    known: Vec<(Name, PathBuf)>,
}

struct File {
    name: Name,
    path: PathBuf,
    size: u64,
}

impl Drive {
    pub fn new(buffer: u16) -> Self {
        Self { buffer, found: Vec::new(), known: Vec::new() }
    }

    pub fn serve(&mut self, function: u8, fcb: &mut Fcb, processor: &mut Processor, folder: &mut dyn Folder) -> u8 {
        let or_not_found = |outcome: Option<()>| outcome.map_or(NOT_FOUND, |()| DONE);
        match function {
            OPEN => or_not_found(self.open(fcb, folder)),
            // To close a file, or to set its attributes, only finds it.
            CLOSE | SET_ATTRIBUTES => or_not_found(self.find(fcb.name(), folder).map(drop)),
            SEARCH_FIRST => {
                self.search(fcb, folder);
                or_not_found(self.give_entry(processor))
            }
            SEARCH_NEXT => or_not_found(self.give_entry(processor)),
            DELETE => or_not_found(delete(fcb.name(), folder)),
            READ | WRITE => {
                fcb.go_to(fcb.record());
                let transfer = if function == READ { Self::read_record } else { Self::write_record };
                let result = transfer(self, fcb, processor, folder);
                if result == DONE {
                    fcb.advance();
                }
                result
            }
            MAKE => or_not_found(self.make(fcb, folder)),
            RENAME => or_not_found(self.rename(fcb, folder)),
            READ_RANDOM | WRITE_RANDOM | WRITE_RANDOM_WITH_ZEROS if fcb.random_record() >= MOST_RECORDS => BEYOND_DISK,
            READ_RANDOM | WRITE_RANDOM | WRITE_RANDOM_WITH_ZEROS => {
                fcb.go_to(fcb.random_record());
                let transfer = if function == READ_RANDOM { Self::read_record } else { Self::write_record };
                transfer(self, fcb, processor, folder)
            }
            GET_FILE_SIZE => {
                let file = self.find(fcb.name(), folder);
                let size = file.as_ref().map_or(0, |file| file.size);
                fcb.set_random_record(size.div_ceil(RECORD_BYTES).min(MOST_RECORDS));
                or_not_found(file.map(drop))
            }
            SET_RANDOM_RECORD => {
                fcb.set_random_record(fcb.record());
                DONE
            }
            _ => unreachable!("it is no file call"),
        }
    }

    fn find(&mut self, name: Name, folder: &mut dyn Folder) -> Option<File> {
        if let Some((_, path)) = self.known.iter().find(|(known, _)| *known == name)
            && let Some(size) = folder.size_of(path)
        {
            return Some(File { name, path: path.clone(), size });
        }
        let file = matching(name, folder).into_iter().next()?;
        self.known.truncate(NAMES_KEPT - 1);
        self.known.insert(0, (file.name, file.path.clone()));
        Some(file)
    }

    fn open(&mut self, fcb: &mut Fcb, folder: &mut dyn Folder) -> Option<()> {
        fcb.open();
        let file = self.find(fcb.name(), folder).filter(|file| fcb.extent() < extent_count(file.size))?;
        if fcb.name().0.contains(&ANY) {
            fcb.set_name(file.name);
        }
        fcb.note_size(file.size);
        Some(())
    }

    fn make(&mut self, fcb: &mut Fcb, folder: &mut dyn Folder) -> Option<()> {
        let new = fcb.name().to_file()?;
        fcb.open();
        match self.find(fcb.name(), folder) {
            // A program may make a file's later extents itself.
            Some(_) if fcb.extent() > 0 => {}
            Some(old) => folder.create(&old.path).ok()?,
            None => folder.create(Path::new(&new)).ok()?,
        }
        fcb.note_size(0);
        Some(())
    }

    /// It never replaces another file.
    fn rename(&mut self, fcb: &Fcb, folder: &mut dyn Folder) -> Option<()> {
        let new = fcb.new_name().to_file().filter(|_| self.find(fcb.new_name(), folder).is_none())?;
        let old = self.find(fcb.name(), folder)?;
        folder.rename(&old.path, Path::new(&new)).ok()
    }

    /// The file of an FCB, unless that stands beyond the largest.
    fn file_at(&mut self, fcb: &Fcb, folder: &mut dyn Folder) -> Option<File> {
        self.find(fcb.name(), folder).filter(|_| fcb.record() < MOST_RECORDS)
    }

    fn read_record(&mut self, fcb: &mut Fcb, processor: &mut Processor, folder: &mut dyn Folder) -> u8 {
        let Some(file) = self.file_at(fcb, folder) else { return NO_DATA };
        fcb.note_size(file.size);
        let mut record = [END_OF_TEXT; RECORD_BYTES as usize];
        let Ok(1..) = folder.read_at(&file.path, fcb.record() * RECORD_BYTES, &mut record) else { return NO_DATA };
        processor.poke_all(self.buffer, &record);
        DONE
    }

    fn write_record(&mut self, fcb: &mut Fcb, processor: &mut Processor, folder: &mut dyn Folder) -> u8 {
        let Some(file) = self.file_at(fcb, folder) else { return DISK_FULL };
        let offset = fcb.record() * RECORD_BYTES;
        // A short last record reads as padded, and must stay so when another follows it.
        let start = file.size.min(offset);
        let mut bytes = vec![END_OF_TEXT; (start.next_multiple_of(RECORD_BYTES) - start) as usize];
        bytes.resize((offset - start) as usize, 0);
        bytes.extend(processor.bytes_from(self.buffer).take(RECORD_BYTES as usize));
        if folder.write_at(&file.path, start, &bytes).is_err() {
            return DISK_FULL;
        }
        fcb.note_size(file.size.max(offset + RECORD_BYTES));
        DONE
    }

    fn search(&mut self, fcb: &Fcb, folder: &mut dyn Folder) {
        const MOST_ENTRIES: usize = 1 << 14;
        let (pattern, only_extent) = fcb.pattern();
        let entries_of = |File { name, size, .. }| {
            let extents = (0..extent_count(size)).filter(move |&extent| only_extent.is_none_or(|only| only == extent));
            extents.map(move |extent| fcb::directory_entry(name, extent, size))
        };
        self.found = matching(pattern, folder).into_iter().flat_map(entries_of).take(MOST_ENTRIES).collect();
        self.found.reverse();
    }

    /// As the first of the four in a record of the directory.
    fn give_entry(&mut self, processor: &mut Processor) -> Option<()> {
        let mut record = self.found.pop()?;
        record.resize(RECORD_BYTES as usize, UNUSED_ENTRY);
        processor.poke_all(self.buffer, &record);
        Some(())
    }
}

/// An empty file has one.
fn extent_count(size: u64) -> u64 {
    size.div_ceil(RECORD_BYTES).clamp(1, MOST_RECORDS).div_ceil(RECORDS_PER_EXTENT)
}

fn matching(pattern: Name, folder: &mut dyn Folder) -> Vec<File> {
    let as_file = |(path, kind): (String, FileKind)| {
        let FileKind::File { size } = kind else { return None };
        Some(File { name: Name::of_file(&path).filter(|&name| pattern.matches(name))?, path: path.into(), size })
    };
    folder.list(Path::new("")).unwrap_or_default().into_iter().filter_map(as_file).collect()
}

/// Nothing if no file has gone.
fn delete(pattern: Name, folder: &mut dyn Folder) -> Option<()> {
    let deleted = matching(pattern, folder).iter().filter(|file| folder.remove(&file.path).is_ok()).count();
    (deleted > 0).then_some(())
}
