//! An image from records, whose bytes may lie anywhere.
//!
//! A machine's loader knows only raw images. So the records are laid out as one, with zeros in the gaps, and the gaps
//! are then cut out of its parts.

use std::ops::Range;

use super::IMAGE_SIZE;
use crate::object::Address;
use crate::output::RecordFormat;
use crate::program::{Program, Segment};
use crate::source::Sources;
use crate::target::Target;
use crate::target::decoder::{Image, Part, Setup};

/// `file` is the text that `program` came from.
pub fn load<'s>(
    target: &Target,
    setup: Setup,
    format: RecordFormat,
    file: &[u8],
    program: Program,
    sources: &'s Sources,
) -> Result<Image<'s>, String> {
    let end_of = |segment: &Segment| segment.address.0 + program.unit.count(segment.bytes.len()) as i64;
    let runs = Vec::from_iter(program.segments.iter().map(|segment| segment.address.0..end_of(segment)));
    let (start, origin) = start_and_origin(target, setup, &runs)?;
    let size = runs.last().map_or(0, |last| last.end - start) as u64 * program.unit.bytes() as u64;
    if !IMAGE_SIZE.allows(size) {
        return Err(format!("its records are spread over {size} bytes, which is {IMAGE_SIZE}"));
    }
    let memory = sources.keep(program.memory_from(Address(start)));
    let mut image = (target.load)(memory, Setup { origin: Some(origin as u32), ..setup })?;
    image.set_format(format.name());
    let has_gaps_filled = !cut_out_gaps(&mut image, &runs, origin);

    let entry = program.entry.map(|entry| entry.0);
    let entry = entry.filter(|entry| runs.iter().any(|run| run.contains(entry)));
    image.entries.extend(entry);
    let named_entry = entry.filter(|&entry| entry != origin).and_then(|entry| image.decoder.entry_symbol(entry));
    let rebuilt_entry = named_entry.as_ref().map_or(origin, |symbol| symbol.address);
    image.symbols.extend(named_entry);

    let rebuilt = Program { entry: Some(Address(rebuilt_entry)), ..program };
    if has_gaps_filled {
        image.caveat = Some("That file loads the same bytes, and zeros in the gaps.");
    } else if !format.encode(&rebuilt).is_ok_and(|ours| ours == file) {
        image.caveat = Some("That file loads the same bytes, in other records.");
    }
    Ok(image)
}

/// The first address of the raw image, and the `--origin` that goes with it.
fn start_and_origin(target: &Target, setup: Setup, runs: &[Range<i64>]) -> Result<(i64, i64), String> {
    let empty = (target.load)(&[], Setup { origin: None, ..setup })?;
    let usual_origin = empty.entries[0];
    let given = setup.origin.map(i64::from);
    let Some(first) = runs.first().map(|run| run.start) else {
        return Ok((empty.origin, given.unwrap_or(usual_origin)));
    };
    if !empty.has_fixed_start {
        if let Some(memory) = target.address_space.filter(|memory| first as u64 >= memory.size) {
            return Err(format!("its records start at {first:#x}, and the last address is {:#x}", memory.size - 1));
        }
        return match given {
            Some(given) if given != first => Err(format!("its records start at {first:#x}, and not at the --origin")),
            _ => Ok((first, first)),
        };
    }
    if first < empty.origin {
        return Err(format!("it has bytes at {first:#x}, and a program starts at {:#x}", empty.origin));
    }
    let code = runs.iter().find(|run| run.end > usual_origin);
    Ok((empty.origin, given.unwrap_or(code.map_or(usual_origin, |run| run.start.max(usual_origin)))))
}

/// Says whether none is left. A language with no way to step over a gap keeps its zeros.
fn cut_out_gaps(image: &mut Image, runs: &[Range<i64>], origin: i64) -> bool {
    let can_step_over = image.decoder.step_to(origin, 0).is_some();
    let has_part_at_origin = image.parts.iter().any(|part| part.addresses.start == origin);
    let mut is_whole = true;
    let mut written = 0;
    for mut part in std::mem::take(&mut image.parts) {
        let Range { start, end } = part.addresses;
        let inside = &runs[runs.partition_point(|run| run.end <= start)..runs.partition_point(|run| run.start < end)];
        let pieces = inside.iter().map(|run| run.start.max(start)..run.end.min(end));
        if !can_step_over || start == end {
            // What lies below the origin can end early, since `--origin` places the rest.
            if has_part_at_origin && end <= origin {
                part.addresses.end = pieces.clone().next_back().map_or(start, |last| last.end);
            }
            is_whole &= pieces.map(|piece| piece.end - piece.start).sum::<i64>() == part.addresses.end - start;
            image.parts.push(part);
            continue;
        }
        for (piece, run) in pieces.zip(inside) {
            let follows_gap = piece.start == run.start && written > 0;
            let opening = if follows_gap { image.decoder.step_to(piece.start, written) } else { None };
            written += piece.end - piece.start;
            image.parts.push(Part {
                opening: opening.unwrap_or_else(|| part.opening.clone()),
                addresses: piece,
                ..part
            });
        }
    }
    if can_step_over {
        image.gaps = runs.windows(2).map(|pair| pair[0].end..pair[1].start).collect();
    }
    is_whole
}
