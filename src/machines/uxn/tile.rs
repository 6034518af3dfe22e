//! Sprites, drawn in the source one row of eight pixels at a time.

use super::assembly::Assembly;
use crate::object::Content;
use crate::source::{Result, quoted};

/// How far a tile's high bits lie after its low bits.
const PLANE: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    OneBit,
    TwoBits,
}

impl Depth {
    fn colour(self, pixel: u8) -> Option<u8> {
        match (pixel, self) {
            (b'.' | b'0', _) => Some(0),
            (b'#' | b'1', _) => Some(1),
            (b'X' | b'2', Self::TwoBits) => Some(2),
            (b'*' | b'3', Self::TwoBits) => Some(3),
            _ => None,
        }
    }

    fn palette(self) -> &'static str {
        match self {
            Self::OneBit => "after `\\-` a pixel is one of `.#` or `01`",
            Self::TwoBits => "after `\\=` a pixel is one of `.#X*` or `0123`",
        }
    }
}

impl Assembly<'_, '_> {
    pub fn tile_row(&mut self, row: &[u8], depth: Depth) -> Result<()> {
        let (pixels, is_last) = row.strip_suffix(b";").map_or((row, false), |pixels| (pixels, true));
        let (low, high) = self.planes(pixels, depth)?;
        let high_at = self.memory.address().saturating_add(PLANE);
        self.emit(&[low], Content::Data)?;
        if depth == Depth::OneBit {
            return Ok(());
        }
        if self.run.recorder.is_some() {
            self.claim(high_at, 1, Content::Data);
        }
        let stored = self.memory.store(high_at, high);
        self.judge(stored)?;
        if is_last {
            self.memory.skip(PLANE);
            self.memory.raise_length();
        }
        Ok(())
    }

    /// The low and the high bits of a row's colours.
    fn planes(&mut self, pixels: &[u8], depth: Depth) -> Result<(u8, u8)> {
        if pixels.len() != 8 {
            return Err(self.fault("is not a row of a tile").help("a row is eight pixels, and then `;` or nothing"));
        }
        pixels.iter().try_fold((0, 0), |(low, high), &pixel| match depth.colour(pixel) {
            Some(colour) => Ok((low << 1 | colour & 1, high << 1 | colour >> 1)),
            None => Err(self.fault(format!("holds {}, which is no colour", quoted([pixel]))).help(depth.palette())),
        })
    }
}
