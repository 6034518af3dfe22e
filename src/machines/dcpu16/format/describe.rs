//! An overlay disk, for `polyasm inspect`.

use super::disk::{MARK, SECTOR_BYTES, SECTOR_WORDS, SECTORS, checksum};
use crate::machines::dcpu16::isa::words_in;
use crate::target::description::Value::{Address, Count};
use crate::target::description::{Description, Topic};

const DISK_BYTES: usize = SECTOR_BYTES * SECTORS as usize;

pub fn describe(disk: &[u8]) -> Option<Description<'_>> {
    let mut words = words_in(disk).take(SECTOR_WORDS as usize);
    let is_marked = words.by_ref().take(MARK.len()).eq(MARK);
    if !is_marked {
        return None;
    }
    Some(Description::of("DCPU-16 overlay disk", "disk", |description| read(disk, words.map(i64::from), description)))
}

/// `words` are those of the first sector, after the mark.
fn read(disk: &[u8], mut words: impl Iterator<Item = i64>, description: &mut Description) -> Result<(), String> {
    if disk.len() != DISK_BYTES {
        description.fault = Some(format!("it has {} bytes, and a disk has {DISK_BYTES}", disk.len()));
    }
    let count = words.next();
    let window = words.next();
    let window_size = words.next();
    let stored_sum = words.next();
    description.header = vec![
        ("overlays", count.map(Count).into()),
        ("window", window.map(Address).into()),
        ("window_size", window_size.map(Count).into()),
        ("checksum", stored_sum.map(Address).into()),
    ];
    let mut contents = Vec::new();
    for number in 1..=count.unwrap_or(0) {
        let (sector, size) =
            words.next().zip(words.next()).ok_or("its list of overlays runs out of the first sector")?;
        let name = format!("overlay {number}").into();
        let address = window.map(Address).into();
        let row = [("name", name), ("address", address), ("size", Count(size)), ("sector", Count(sector))];
        description.add(Topic::Sections, row)?;
        let content = disk.get(sector as usize * SECTOR_BYTES..).and_then(|rest| rest.get(..2 * size as usize));
        contents.extend(description.tolerate(match content {
            _ if Some(size) > window_size => Err(format!("overlay {number} is larger than the window")),
            Some(content) => Ok(content.to_vec()),
            None => Err(format!("overlay {number} lies past the end of the disk")),
        }));
    }
    let sum = checksum(&contents);
    if stored_sum == Some(sum.into()) { Ok(()) } else { Err(format!("the checksum of its overlays is {sum:#06x}")) }
}
