//! Holding a program against the memory that there is.
//!
//! Nothing here moves a byte, since the sources have said where all goes. A driver lists its program as [`Piece`]s, and
//! these checks read only that list, so they are the same for a dialect that has no modules.

mod banks;
pub mod checks;
mod fit;
mod image;
mod pieces;

use std::ops::Range;

use tiny_sort::stable::sort_by_key;

pub use self::banks::check_jump;
pub use self::image::{IMAGE_SIZE, check_overlaps};
pub use self::pieces::{Holds, Opens, Piece};
use crate::object::{Address, Unit};
use crate::program::{AreaUse, Areas, Program, common_addresses, gaps_between};
use crate::source::Diagnostics;

/// What a build is told of memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryMap {
    pub areas: Areas,
    /// The unit that stands where the program stores none.
    pub filler: u16,
    /// The output is one image of memory.
    pub is_image: bool,
}

impl MemoryMap {
    /// Whether there is anything to check. The checks name statements, so the job must then want debug information.
    pub fn is_checked(&self) -> bool {
        self.is_image || !self.areas.is_empty()
    }

    /// Reports what does not fit, and gives the use of each area.
    pub fn check(&self, pieces: &[Piece], unit: Unit, diagnostics: &mut Diagnostics) -> Vec<AreaUse> {
        let runs = Vec::from_iter(pieces::runs(pieces));
        for &run in &runs {
            fit::check(run, &self.areas, unit, diagnostics);
        }
        if self.is_image && self.areas.rom().next().is_none() {
            diagnostics.report(image::check_size(pieces, &self.areas, unit));
        }
        self.uses(runs.iter().map(|run| run.addresses()).collect())
    }

    /// Leaves the RAM areas out of a program, and tells it of the ROM. A driver calls this after the checks.
    pub fn apply_to(&self, program: &mut Program) {
        self.areas.leave_out_ram(program);
        program.rom = self.areas.rom().collect();
        program.filler = self.filler;
    }

    fn uses(&self, mut taken: Vec<Range<Address>>) -> Vec<AreaUse> {
        sort_by_key(&mut taken, |addresses| addresses.start);
        let free = gaps_between(taken.into_iter(), Address(0)..Address(i64::MAX));
        let uses = self.areas.iter().map(|area| {
            let from_start = &free[free.partition_point(|gap| gap.end <= area.addresses.start)..];
            let touching = from_start.iter().take_while(|gap| gap.start < area.addresses.end);
            let gaps = touching.map(|gap| common_addresses(gap, &area.addresses)).collect();
            AreaUse { area: area.clone(), gaps }
        });
        uses.collect()
    }
}
