//! The Spectrum's screen: a bitmap whose rows are interleaved, and a pair of colours for each square of 8 pixels.

use std::ops::Range;

use crate::machines::z80::format::spectrum::{ATTRIBUTES, BLACK_ON_WHITE, RAM_START};
use crate::target::system::{Colour, Picture, Screen};

const WIDTH: usize = 256;
const HEIGHT: usize = 192;
const BITMAP: Range<usize> = RAM_START..ATTRIBUTES.start;
const BRIGHT: u8 = 0x40;
const FLASHES: u8 = 0x80;
const FRAMES_PER_FLASH: u64 = 16;

pub fn clear(memory: &mut [u8]) {
    clear_pixels(memory);
    memory[ATTRIBUTES].fill(BLACK_ON_WHITE);
}

pub fn clear_pixels(memory: &mut [u8]) {
    memory[BITMAP].fill(0);
}

pub fn is_clear(memory: &[u8]) -> bool {
    memory[BITMAP] == [0; BITMAP.end - BITMAP.start]
        && memory[ATTRIBUTES] == [BLACK_ON_WHITE; ATTRIBUTES.end - ATTRIBUTES.start]
}

pub fn draw(memory: &[u8], border: u8, frame: u64) -> Screen {
    let is_flash_inverted = frame / FRAMES_PER_FLASH % 2 == 1;
    let pixel = |x: usize, y: usize| {
        let row = y & 0xc0 | (y & 7) << 3 | y >> 3 & 7;
        let is_set = memory[BITMAP][row * WIDTH / 8 + x / 8] << (x % 8) & 0x80 != 0;
        let attribute = memory[ATTRIBUTES][y / 8 * WIDTH / 8 + x / 8];
        let is_ink = is_set != (attribute & FLASHES != 0 && is_flash_inverted);
        colour(if is_ink { attribute } else { attribute >> 3 }, attribute & BRIGHT != 0)
    };
    Screen { picture: Picture::from_fn(WIDTH, HEIGHT, pixel), characters: None, border: Some(colour(border, false)) }
}

/// Bits 0, 1 and 2 are blue, red and green.
fn colour(bits: u8, is_bright: bool) -> Colour {
    let level = if is_bright { 0xff } else { 0xd7 };
    [2, 4, 1].map(|bit| if bits & bit != 0 { level } else { 0 })
}
