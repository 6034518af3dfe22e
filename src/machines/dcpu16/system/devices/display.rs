//! The LEM1802 display. It keeps only addresses, and the picture is drawn from memory when somebody looks.

use super::{Identity, Reply};
use crate::machines::dcpu16::system::CYCLES_PER_SECOND;
use crate::machines::dcpu16::system::cpu::{A, B, Cpu, VideoMemory};
use crate::target::system::font::{self, FONT, GLYPH_HEIGHT, GLYPH_WIDTH};
use crate::target::system::{Character, Colour, Picture, Screen};

pub(super) const IDENTITY: Identity = Identity { id: 0x7349_f615, version: 0x1802, maker: 0x1c6c_8b36 };

const MAP_SCREEN: u16 = 0;
const MAP_FONT: u16 = 1;
const MAP_PALETTE: u16 = 2;
const DUMP_FONT: u16 = 4;
const DUMP_PALETTE: u16 = 5;

const COLUMNS: usize = 32;
const ROWS: usize = 12;
const WIDTH: usize = COLUMNS * GLYPH_WIDTH;
const HEIGHT: usize = ROWS * GLYPH_HEIGHT;
const PALETTE: [u16; 16] =
    [0x000, 0x00a, 0x0a0, 0x0aa, 0xa00, 0xa0a, 0xa50, 0xaaa, 0x555, 0x55f, 0x5f5, 0x5ff, 0xf55, 0xf5f, 0xff5, 0xfff];

const CHARACTER: u16 = 0x7f;
const BLINKS: u16 = 0x80;
/// For how long a blinking character is shown, and then hidden.
const BLINK_CYCLES: u64 = CYCLES_PER_SECOND / 2;

/// An address of 0 means that nothing is mapped. The border is not drawn, so its colour is not kept.
#[derive(Clone, Default)]
pub struct Display {
    cells: u16,
    font: u16,
    palette: u16,
    has_been_used: bool,
}

/// A cell as it looks now.
struct Cell {
    character: u8,
    ink: Colour,
    paper: Colour,
}

impl Display {
    pub fn command(&mut self, cpu: &mut Cpu) -> Reply {
        let address = cpu[B];
        match cpu[A] {
            MAP_SCREEN => {
                self.cells = address;
                if address != 0 {
                    self.has_been_used = true;
                    cpu.video_memory = VideoMemory { start: address, length: (COLUMNS * ROWS) as u16 };
                }
            }
            MAP_FONT => self.font = address,
            MAP_PALETTE => self.palette = address,
            DUMP_FONT => return dump(&FONT, address, cpu),
            DUMP_PALETTE => return dump(&PALETTE, address, cpu),
            _ => {}
        }
        Reply::Done
    }

    pub fn has_been_used(&self) -> bool {
        self.has_been_used
    }

    /// A line for each row, without the blanks at its end and the empty rows at the bottom.
    pub fn text(&self, cpu: &Cpu) -> Vec<u8> {
        let printable = |cell: &Cell| if cell.character.is_ascii_graphic() { cell.character } else { b' ' };
        let mut text = Vec::new();
        for row in self.cells(cpu).chunks(COLUMNS) {
            text.extend(Vec::from_iter(row.iter().map(printable)).trim_ascii_end());
            text.push(b'\n');
        }
        text.truncate(text.trim_ascii_end().len());
        if !text.is_empty() {
            text.push(b'\n');
        }
        text
    }

    pub fn screen(&self, cpu: &Cpu) -> Screen {
        let cells = self.cells(cpu);
        let pixel = |x: usize, y: usize| {
            let cell = &cells[y / GLYPH_HEIGHT * COLUMNS + x / GLYPH_WIDTH];
            let column = self.glyph(cell.character, cpu)[x % GLYPH_WIDTH];
            if column >> (y % GLYPH_HEIGHT) & 1 != 0 { cell.ink } else { cell.paper }
        };
        // A program's own font may have our glyphs at other codes.
        let shown = |character: u8| font::likeness(font::character_of(self.glyph(character, cpu)).unwrap_or(character));
        let as_character = |cell: &Cell| Character { shown: shown(cell.character), ink: cell.ink, paper: cell.paper };
        let characters = cells.chunks(COLUMNS).map(|row| row.iter().map(as_character).collect()).collect();
        Screen { picture: Picture::from_fn(WIDTH, HEIGHT, pixel), characters: Some(characters), border: None }
    }

    /// Row by row. A display that is disconnected is black.
    fn cells(&self, cpu: &Cpu) -> Vec<Cell> {
        let hides_blinking = cpu.tracker.cycles / BLINK_CYCLES % 2 == 1;
        let cell = |index: usize| {
            if self.cells == 0 {
                return Cell { character: b' ', ink: [0; 3], paper: [0; 3] };
            }
            let word = cpu.peek(self.cells.wrapping_add(index as u16));
            let paper = self.colour(word >> 8 & 15, cpu);
            let ink = if hides_blinking && word & BLINKS != 0 { paper } else { self.colour(word >> 12, cpu) };
            Cell { character: (word & CHARACTER) as u8, ink, paper }
        };
        (0..COLUMNS * ROWS).map(cell).collect()
    }

    fn colour(&self, index: u16, cpu: &Cpu) -> Colour {
        let word = look_up(&PALETTE, self.palette, index, cpu);
        [8, 4, 0].map(|shift| (word >> shift & 15) as u8 * 0x11)
    }

    /// Its columns from the left, each with bit 0 at the top.
    fn glyph(&self, character: u8, cpu: &Cpu) -> [u8; GLYPH_WIDTH] {
        let half = |offset| u32::from(look_up(&FONT, self.font, 2 * u16::from(character) + offset, cpu));
        (half(0) << 16 | half(1)).to_be_bytes()
    }
}

/// A word of the table that is mapped at `address`, or else of the one that is built in.
fn look_up(built_in: &[u16], address: u16, index: u16, cpu: &Cpu) -> u16 {
    if address == 0 { built_in[usize::from(index)] } else { cpu.peek(address.wrapping_add(index)) }
}

fn dump(table: &[u16], address: u16, cpu: &mut Cpu) -> Reply {
    cpu.poke_all(address, table.iter().copied());
    Reply::Took(table.len() as u32)
}
