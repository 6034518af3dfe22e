//! A font of our own, for the DCPU-16's display and for Audr32's. `font.txt` is a drawing of it.
//!
//! Below 0x20 it has rules, shades and blocks at the codes where the DCPU-16's original has them, since programs draw with those.

pub const GLYPH_WIDTH: usize = 4;
pub const GLYPH_HEIGHT: usize = 8;
const GLYPHS: usize = 128;

/// Two words to a glyph: its four columns from the left, a byte each, with bit 0 at the top.
pub static FONT: [u16; 2 * GLYPHS] = read_drawing(include_bytes!("font.txt"));

/// The drawing has bands of 16 glyphs side by side. `#` is ink and `.` is paper, and all else only spaces them out.
const fn read_drawing(drawing: &[u8]) -> [u16; 2 * GLYPHS] {
    const BAND_WIDTH: usize = 16 * GLYPH_WIDTH;
    let mut font = [0; 2 * GLYPHS];
    let mut pixels = 0;
    let mut rest = drawing;
    while let [mark, after @ ..] = rest {
        if let b'#' | b'.' = mark {
            let line = pixels / BAND_WIDTH;
            let column = line / GLYPH_HEIGHT * BAND_WIDTH + pixels % BAND_WIDTH;
            let bit = line % GLYPH_HEIGHT + if column.is_multiple_of(2) { 8 } else { 0 };
            font[column / 2] |= ((*mark == b'#') as u16) << bit;
            pixels += 1;
        }
        rest = after;
    }
    assert!(pixels == GLYPHS * GLYPH_WIDTH * GLYPH_HEIGHT);
    font
}

/// Whether a pixel of a glyph is ink.
pub fn is_ink(character: u8, x: usize, y: usize) -> bool {
    let columns = FONT[2 * usize::from(character & 0x7f) + x / 2].to_be_bytes();
    columns[x % 2] >> y & 1 != 0
}

/// The character whose glyph has these columns.
pub fn character_of(columns: [u8; GLYPH_WIDTH]) -> Option<u8> {
    let words = [[columns[0], columns[1]], [columns[2], columns[3]]].map(u16::from_be_bytes);
    FONT.as_chunks().0.iter().rposition(|&glyph| glyph == words).map(|character| character as u8)
}

/// What a terminal shows for a glyph.
pub fn likeness(character: u8) -> char {
    const BELOW_BLANK: &str = "    ±÷·─│┌┐┘└├┬┤┴┼╲╱◣◤◥◢░▒▓▀▄▐▌█";
    match character {
        0x7f => '°',
        _ => BELOW_BLANK.chars().nth(character.into()).unwrap_or(character.into()),
    }
}
