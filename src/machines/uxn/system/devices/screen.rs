//! The Screen device: two layers of four colours, in which the foreground's colour 0 lets the background through.

use std::ops::Range;
use std::sync::Arc;

use super::Ports;
use crate::machines::uxn::system::memory::Page;
use crate::target::system::{Colour, Picture};

pub const DEVICE: u8 = 0x20;
pub const VECTOR: u8 = 0x20;
const WIDTH: u8 = 0x22;
const HEIGHT: u8 = 0x24;
const AUTO: u8 = 0x26;
const X: u8 = 0x28;
const Y: u8 = 0x2a;
const ADDRESS: u8 = 0x2c;
const PIXEL: u8 = 0x2e;
const SPRITE: u8 = 0x2f;

// The bits of `auto`. Its high digit is the number of further sprites to draw.
const AUTO_X: u8 = 0x01;
const AUTO_Y: u8 = 0x02;
const AUTO_ADDRESS: u8 = 0x04;

// The bits of `pixel` and `sprite`. The low digit is the colour.
const FLIP_X: u8 = 0x10;
const FLIP_Y: u8 = 0x20;
const FOREGROUND: u8 = 0x40;
const FILL: u8 = 0x80;
const TWO_PLANES: u8 = 0x80;

const LONGEST_SIDE: u16 = 2048;
/// A tile's width and height, and the bytes in one of its planes.
const TILE: u16 = 8;

#[derive(Clone)]
pub struct Screen {
    width: u16,
    height: u16,
    /// Row by row, with the background in bits 0 and 1 and the foreground in bits 2 and 3. Empty while all are 0.
    pixels: Arc<Vec<u8>>,
    is_used: bool,
}

impl Screen {
    pub fn new() -> Self {
        Self { width: 512, height: 320, pixels: Arc::default(), is_used: false }
    }

    pub fn is_used(&self) -> bool {
        self.is_used
    }

    /// 0 until it has been drawn on.
    pub fn pixel_count(&self) -> usize {
        self.pixels.len()
    }

    pub fn read(&self, port: u8) -> Option<u8> {
        let side = match port & !1 {
            WIDTH => self.width,
            HEIGHT => self.height,
            _ => return None,
        };
        Some(side.to_be_bytes()[usize::from(port & 1)])
    }

    /// Gives the number of pixels that it may have changed.
    pub fn write(&mut self, port: u8, ports: &mut Ports, ram: &Page) -> usize {
        self.is_used = true;
        match port {
            _ if port == WIDTH + 1 => self.resize(ports.short(WIDTH), self.height),
            _ if port == HEIGHT + 1 => self.resize(self.width, ports.short(HEIGHT)),
            PIXEL if ports[PIXEL] & FILL != 0 => self.fill(ports),
            PIXEL => self.draw_pixel(ports),
            SPRITE => self.draw_sprites(ports, ram),
            _ => 0,
        }
    }

    pub fn picture(&self, palette: [Colour; 4]) -> Picture {
        let shown = |&pixel: &u8| palette[usize::from(if pixel >> 2 != 0 { pixel >> 2 } else { pixel })];
        let mut pixels = Vec::from_iter(self.pixels.iter().map(shown));
        pixels.resize(self.area(), palette[0]);
        Picture { width: self.width.into(), height: self.height.into(), pixels }
    }

    fn area(&self) -> usize {
        usize::from(self.width) * usize::from(self.height)
    }

    /// A new size clears both layers.
    fn resize(&mut self, width: u16, height: u16) -> usize {
        let [width, height] = [width, height].map(|side| side.clamp(1, LONGEST_SIDE));
        if (width, height) != (self.width, self.height) {
            *self = Self { width, height, pixels: Arc::default(), is_used: true };
        }
        self.area()
    }

    /// The one that a byte for `pixel` or `sprite` names.
    fn layer(&mut self, control: u8) -> Layer<'_> {
        let area = self.area();
        let pixels = Arc::make_mut(&mut self.pixels);
        pixels.resize(area, 0);
        Layer { pixels, width: self.width, height: self.height, shift: if control & FOREGROUND != 0 { 2 } else { 0 } }
    }

    /// From the position to a corner, which the flips choose.
    fn fill(&mut self, ports: &Ports) -> usize {
        let control = ports[PIXEL];
        let span = |position: u16, side: u16, flip: u8| {
            if control & flip != 0 { 0..position.min(side) } else { position.min(side)..side }
        };
        let columns = span(ports.short(X), self.width, FLIP_X);
        let rows = span(ports.short(Y), self.height, FLIP_Y);
        let count = (columns.len() + 1) * rows.len();
        self.layer(control).fill(columns, rows, control & 3);
        count
    }

    fn draw_pixel(&mut self, ports: &mut Ports) -> usize {
        let control = ports[PIXEL];
        self.layer(control).set(ports.short(X), ports.short(Y), control & 3);
        advance(ports, X, u16::from(ports[AUTO] & AUTO_X != 0));
        advance(ports, Y, u16::from(ports[AUTO] & AUTO_Y != 0));
        1
    }

    /// The position moves on along the axis that `auto` names, so a row of several sprites lies across that axis.
    fn draw_sprites(&mut self, ports: &mut Ports, ram: &Page) -> usize {
        let control = ports[SPRITE];
        let auto = ports[AUTO];
        let step = |axis: u8, flip: u8| match (auto & axis != 0, control & flip != 0) {
            (false, _) => 0,
            (true, false) => TILE,
            (true, true) => TILE.wrapping_neg(),
        };
        let size = if control & TWO_PLANES != 0 { 2 * TILE } else { TILE };
        let count = (auto >> 4) + 1;
        let mut x = ports.short(X);
        let mut y = ports.short(Y);
        let mut layer = self.layer(control);
        for _ in 0..count {
            layer.draw_tile(x, y, ram, ports.short(ADDRESS), control);
            x = x.wrapping_add(step(AUTO_Y, FLIP_X));
            y = y.wrapping_add(step(AUTO_X, FLIP_Y));
            advance(ports, ADDRESS, if auto & AUTO_ADDRESS != 0 { size } else { 0 });
        }
        advance(ports, X, step(AUTO_X, FLIP_X));
        advance(ports, Y, step(AUTO_Y, FLIP_Y));
        usize::from(count) * usize::from(TILE * TILE)
    }
}

fn advance(ports: &mut Ports, port: u8, step: u16) {
    ports.set_short(port, ports.short(port).wrapping_add(step));
}

/// The colour that a blending mode gives to each of a tile's four values. In modes 0, 5, a and f, 0 is not drawn.
fn blend(mode: u8) -> [Option<u8>; 4] {
    let first = mode & 3;
    [(!mode.is_multiple_of(5)).then_some(mode >> 2), Some(first), Some(first % 3 + 1), Some((first + 1) % 3 + 1)]
}

struct Layer<'a> {
    pixels: &'a mut [u8],
    width: u16,
    height: u16,
    /// Where its two bits are in a pixel.
    shift: u8,
}

impl Layer<'_> {
    fn set(&mut self, x: u16, y: u16, colour: u8) {
        if x < self.width && y < self.height {
            let pixel = &mut self.pixels[usize::from(y) * usize::from(self.width) + usize::from(x)];
            *pixel = *pixel & !(3 << self.shift) | colour << self.shift;
        }
    }

    fn fill(&mut self, columns: Range<u16>, rows: Range<u16>, colour: u8) {
        for y in rows {
            let row = &mut self.pixels[usize::from(y) * usize::from(self.width)..];
            for pixel in &mut row[columns.start.into()..columns.end.into()] {
                *pixel = *pixel & !(3 << self.shift) | colour << self.shift;
            }
        }
    }

    /// Coordinates wrap round, so that a tile may hang over the top or the left edge.
    fn draw_tile(&mut self, x: u16, y: u16, ram: &Page, address: u16, control: u8) {
        let colours = blend(control & 0xf);
        let place = |index: u16, flip: u8| if control & flip != 0 { TILE - 1 - index } else { index };
        let byte = |offset: u16| ram[usize::from(address.wrapping_add(offset))];
        for row in 0..TILE {
            let low = byte(row);
            let high = if control & TWO_PLANES != 0 { byte(TILE + row) } else { 0 };
            for column in 0..TILE {
                let bit = TILE - 1 - column;
                if let Some(colour) = colours[usize::from(low >> bit & 1 | (high >> bit & 1) << 1)] {
                    self.set(x.wrapping_add(place(column, FLIP_X)), y.wrapping_add(place(row, FLIP_Y)), colour);
                }
            }
        }
    }
}
