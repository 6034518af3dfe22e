//! The LEM1802 display, as far as its memory goes. It draws no pixels, so its own font is blank.

use super::{A, B, Cpu, Device, Identity};

const COLUMNS: u16 = 32;
const ROWS: u16 = 12;
const FONT: [u16; 256] = [0; 256];
const PALETTE: [u16; 16] =
    [0x000, 0x00a, 0x0a0, 0x0aa, 0xa00, 0xa0a, 0xa50, 0xaaa, 0x555, 0x55f, 0x5f5, 0x5ff, 0xf55, 0xf5f, 0xff5, 0xfff];

/// An address of 0 means that nothing is mapped.
#[derive(Clone, Copy, Default)]
pub struct Display {
    pub cells: u16,
    pub font: u16,
    pub palette: u16,
    pub border: u16,
}

impl Display {
    /// A line for each row, less the blanks at its end. There are none while it is disconnected.
    pub(super) fn text(&self, cpu: &Cpu) -> Vec<String> {
        let character = |cell: &u16| Some(char::from(*cell as u8 & 0x7f)).filter(char::is_ascii_graphic).unwrap_or(' ');
        let cells = cpu.load(self.cells, if self.cells == 0 { 0 } else { COLUMNS * ROWS });
        cells
            .chunks(COLUMNS.into())
            .map(|row| row.iter().map(character).collect::<String>().trim_end().into())
            .collect()
    }
}

impl Device for Display {
    fn identity(&self) -> Identity {
        Identity { id: 0x7349_f615, version: 0x1802, maker: 0x1c6c_8b36 }
    }

    fn command(&mut self, cpu: &mut Cpu) {
        let command = cpu.registers[A];
        let b = cpu.registers[B];
        let mut copy = |words: &[u16]| {
            cpu.store(b, words);
            cpu.cycles += words.len() as u64;
        };
        match command {
            0 => self.cells = b,
            1 => self.font = b,
            2 => self.palette = b,
            3 => self.border = b & 15,
            4 => copy(&FONT),
            5 => copy(&PALETTE),
            _ => {}
        }
    }
}
