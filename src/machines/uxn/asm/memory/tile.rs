//! Sprites, drawn in the source one row of eight pixels at a time.
//!
//! A tile of two bits a pixel is stored as two planes: eight bytes of low bits, and then eight of high bits. So each of
//! its rows writes one byte at the address and another eight bytes further on.

use super::emitter::Emitter;
use crate::machines::uxn::asm::context::{Context, Input};
use crate::object::Content;
use crate::source::{Result, quoted};

const PLANE_SIZE: u32 = 8;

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

/// `\-row` or `\=row`. A `;` ends the last row of a tile, and steps over its second plane.
pub fn emit_tile_row(row: &[u8], depth: Depth, emitter: &mut Emitter, context: &mut Context) -> Result<()> {
    let is_last = row.ends_with(b";");
    let pixels = row.strip_suffix(b";").unwrap_or(row);
    let (low, high) = planes(pixels, depth, &mut context.input)?;
    let high_at = emitter.memory().address().saturating_add(PLANE_SIZE);
    emitter.emit(&[low], Content::Data, context)?;
    if depth == Depth::OneBit {
        return Ok(());
    }
    emitter.store(high_at, high, context)?;
    if is_last {
        emitter.skip_stored(PLANE_SIZE);
    }
    Ok(())
}

/// The low and the high bits of a row's colours.
fn planes(pixels: &[u8], depth: Depth, input: &mut Input) -> Result<(u8, u8)> {
    if pixels.len() != 8 {
        return Err(input.fault("is not a row of a tile").help("a row is eight pixels, and then `;` or nothing"));
    }
    let mut low = 0;
    let mut high = 0;
    for &pixel in pixels {
        let Some(colour) = depth.colour(pixel) else {
            return Err(input.fault(format!("holds {}, which is no colour", quoted([pixel]))).help(depth.palette()));
        };
        low = low << 1 | colour & 1;
        high = high << 1 | colour >> 1;
    }
    Ok((low, high))
}
