//! The screen, in either mode, and its service. Whatever text that draws also goes to the console.
//!
//! The cursor counts characters in text mode, and pixels in graphics mode.

use std::ops::Range;

use super::{BX, CX, DX, R8, R9, R10, SI};
use crate::machines::audr32::system::cpu::Cpu;
use crate::machines::audr32::system::memory::{FRAME_BUFFER, Memory, TEXT_SCREEN};
use crate::target::system::{Character, Colour, Picture, Screen, World, font};

const TEXT_MODE: u32 = 0xefef_efef;
const GRAPHICS_MODE: u32 = 0x1616_1616;

/// What `r10` asks of the service.
const PRINT_CHARACTER: u8 = 1;
const PUT_STRING: u8 = 2;
const CLEAR: u8 = 3;
const SET_PIXEL: u8 = 4;
const MOVE_CURSOR: u8 = 5;
const GET_COLOUR: u8 = 6;
const PRINT_NUMBER: u8 = 7;
const SET_MODE: u8 = 8;

const WIDTH: usize = 640;
const HEIGHT: usize = 480;
/// Each pixel of the font is drawn as a square of four.
const SCALE: usize = 2;
const CELL_WIDTH: usize = SCALE * font::GLYPH_WIDTH;
const CELL_HEIGHT: usize = SCALE * font::GLYPH_HEIGHT;
const COLUMNS: usize = WIDTH / CELL_WIDTH;
/// A character, its ink and its paper.
const CELL_BYTES: usize = 3;
const PIXEL_BYTES: usize = 4;
const LONGEST_STRING: usize = 1 << 16;
const BACKSPACE: u8 = 8;

const PALETTE: [u32; 16] = [
    0x000000, 0x0000dd, 0x00dd00, 0x00dddd, 0xdd0000, 0xdd00dd, 0xdddd00, 0x9b9b9b, //
    0x4a4a4a, 0x0000ff, 0x00ff00, 0x00ffff, 0xff0000, 0xff00ff, 0xffff00, 0xffffff,
];

#[derive(Clone)]
pub struct Display {
    pub mode: u32,
    cursor: Point,
    /// The program has done more than print, which the console shows as well.
    has_placed_text: bool,
    /// A service has taken as long as thousands of instructions, so the run should pause for the user's sake.
    pub has_worked_hard: bool,
}

#[derive(Clone, Copy, Default)]
struct Point {
    x: usize,
    y: usize,
}

/// Indices of the palette.
#[derive(Clone, Copy, Default)]
struct Colours {
    ink: u8,
    paper: u8,
}

impl Display {
    pub fn new() -> Self {
        Self { mode: GRAPHICS_MODE, cursor: Point::default(), has_placed_text: false, has_worked_hard: false }
    }

    pub fn is_used(&self, memory: &Memory) -> bool {
        self.has_placed_text || memory.has_drawn
    }

    pub fn switch_to(&mut self, mode: u32, memory: &mut Memory) {
        self.mode = mode;
        self.clear(Colours::default(), memory);
    }

    /// `int 0x10`.
    pub fn serve(&mut self, cpu: &mut Cpu, world: &mut dyn World) {
        let Cpu { registers, memory, .. } = cpu;
        let [_, _, ink, paper] = registers[BX].to_be_bytes();
        let colours = Colours { ink, paper };
        let place = Point { x: usize::from(registers[R8] as u16), y: usize::from(registers[R9] as u16) };
        let service = registers[R10] as u8;
        self.has_placed_text |= matches!(service, PUT_STRING | SET_PIXEL | MOVE_CURSOR);
        match service {
            PRINT_CHARACTER => self.print(&[registers[DX] as u8], colours, memory, world),
            PUT_STRING => {
                let bytes = memory.bytes_from(registers[SI]).take(LONGEST_STRING);
                let text = match registers[CX] {
                    0 => Vec::from_iter(bytes.take_while(|&byte| byte != 0)),
                    length => Vec::from_iter(bytes.take(length as usize)),
                };
                self.put_string(&text, place, colours, memory, world);
            }
            CLEAR => self.clear(colours, memory),
            SET_PIXEL if self.mode == GRAPHICS_MODE => set_pixel(place.x, place.y, paper, memory),
            MOVE_CURSOR => self.cursor = place,
            GET_COLOUR => registers[DX] = colour_at(paper),
            PRINT_NUMBER => {
                let number =
                    if registers[CX] == 0 { i64::from(registers[DX]) } else { registers[DX].cast_signed().into() };
                self.print(number.to_string().as_bytes(), colours, memory, world);
            }
            SET_MODE => self.switch_to(registers[DX], memory),
            _ => {}
        }
    }

    /// How far the cursor goes for a character, and for a line.
    fn pitch(&self) -> (usize, usize) {
        if self.mode == TEXT_MODE { (1, 1) } else { (CELL_WIDTH, CELL_HEIGHT) }
    }

    /// As a teletype, but a full screen is cleared and does not scroll.
    fn print(&mut self, text: &[u8], colours: Colours, memory: &mut Memory, world: &mut dyn World) {
        let (across, down) = self.pitch();
        for &byte in text {
            world.print(byte);
            if byte == b'\n' || self.cursor.x >= COLUMNS * across {
                self.cursor = Point { x: 0, y: self.cursor.y + down };
            }
            if byte == b'\n' {
                continue;
            }
            if self.cursor.y >= HEIGHT / CELL_HEIGHT * down {
                self.clear(colours, memory);
            }
            if byte == BACKSPACE {
                self.cursor.x = self.cursor.x.saturating_sub(across);
                self.put(b' ', self.cursor, colours, memory);
            } else {
                self.put(byte, self.cursor, colours, memory);
                self.cursor.x += across;
            }
        }
    }

    fn put_string(&mut self, text: &[u8], start: Point, colours: Colours, memory: &mut Memory, world: &mut dyn World) {
        let (across, down) = self.pitch();
        let mut place = start;
        for &byte in text {
            world.print(byte);
            if byte == b'\n' {
                place = Point { x: start.x, y: place.y + down };
            } else {
                self.put(byte, place, colours, memory);
                place.x += across;
            }
        }
        if self.mode != TEXT_MODE {
            self.cursor = place;
        }
        self.has_worked_hard = true;
    }

    fn put(&self, character: u8, Point { x, y }: Point, Colours { ink, paper }: Colours, memory: &mut Memory) {
        if self.mode == TEXT_MODE {
            let offset = (y * COLUMNS + x) * CELL_BYTES;
            if offset < TEXT_SCREEN.len() {
                memory.poke_all(TEXT_SCREEN.start + offset as u32, &[character, ink, paper]);
            }
            return;
        }
        for row in 0..CELL_HEIGHT {
            for column in 0..CELL_WIDTH {
                set_pixel(x + column, y + row, if is_ink(character, column, row) { ink } else { paper }, memory);
            }
        }
    }

    /// Only the present mode's memory, since a change of mode clears the other's.
    fn clear(&mut self, Colours { ink, paper }: Colours, memory: &mut Memory) {
        self.cursor = Point::default();
        if self.mode == TEXT_MODE {
            memory.poke_all(TEXT_SCREEN.start, &[b' ', ink, paper].repeat(TEXT_SCREEN.len() / CELL_BYTES));
        } else {
            memory.poke_all(FRAME_BUFFER.start, &colour_at(paper).to_be_bytes().repeat(WIDTH * HEIGHT));
        }
        self.has_worked_hard = true;
    }

    pub fn screen(&self, memory: &Memory) -> Screen {
        if self.mode == TEXT_MODE { text_screen(memory) } else { graphics_screen(memory) }
    }
}

fn graphics_screen(memory: &Memory) -> Screen {
    let (pixels, _) = bytes_in(FRAME_BUFFER, memory).as_chunks::<PIXEL_BYTES>();
    let pixels = pixels.iter().map(|&[_, red, green, blue]| [red, green, blue]).collect();
    Screen { picture: Picture { width: WIDTH, height: HEIGHT, pixels }, characters: None, border: None }
}

fn text_screen(memory: &Memory) -> Screen {
    let as_character = |&[byte, ink, paper]: &[u8; CELL_BYTES]| Character {
        shown: if byte.is_ascii_graphic() { byte.into() } else { ' ' },
        ink: as_colour(ink),
        paper: as_colour(paper),
    };
    let rows = bytes_in(TEXT_SCREEN, memory).as_chunks().0.chunks(COLUMNS);
    let characters: Vec<Vec<Character>> = rows.map(|row| row.iter().map(as_character).collect()).collect();
    let mut pixels = Vec::with_capacity(WIDTH * HEIGHT);
    for y in 0..HEIGHT {
        for cell in &characters[y / CELL_HEIGHT] {
            // Most cells are blank, and this runs for every frame.
            if cell.shown == ' ' {
                pixels.extend_from_slice(&[cell.paper; CELL_WIDTH]);
            } else {
                let colour = |x| if is_ink(cell.shown as u8, x, y % CELL_HEIGHT) { cell.ink } else { cell.paper };
                pixels.extend((0..CELL_WIDTH).map(colour));
            }
        }
    }
    let picture = Picture { width: WIDTH, height: HEIGHT, pixels };
    Screen { picture, characters: Some(characters), border: None }
}

fn bytes_in(addresses: Range<u32>, memory: &Memory) -> &[u8] {
    &memory.bytes[addresses.start as usize..addresses.end as usize]
}

fn is_ink(character: u8, x: usize, y: usize) -> bool {
    character.is_ascii_graphic() && font::is_ink(character, x / SCALE, y / SCALE)
}

fn colour_at(index: u8) -> u32 {
    PALETTE[usize::from(index) % PALETTE.len()]
}

fn as_colour(index: u8) -> Colour {
    let [_, red, green, blue] = colour_at(index).to_be_bytes();
    [red, green, blue]
}

fn set_pixel(x: usize, y: usize, colour: u8, memory: &mut Memory) {
    if x < WIDTH && y < HEIGHT {
        memory.poke_all(FRAME_BUFFER.start + ((y * WIDTH + x) * PIXEL_BYTES) as u32, &colour_at(colour).to_be_bytes());
    }
}
