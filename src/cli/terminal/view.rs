//! A machine's screen, drawn in a terminal. The last picture stays when the run ends.
//!
//! A screen of characters is drawn as text. Any other has two pixels in each character, as the colours of a half block,
//! and is made smaller until it fits.

use std::io::{self, Write};

use crossterm::style::{Color, Print, ResetColor, SetBackgroundColor, SetForegroundColor};
use crossterm::{cursor, event, execute, queue, terminal};

use crate::target::system::{Character, Colour, Picture, Screen};

const UPPER_HALF: char = '\u{2580}';
/// In pixels.
const BORDER: usize = 8;

pub struct View {
    /// What the terminal shows, row by row.
    shown: Vec<Vec<Character>>,
    /// How many of the machine's pixels a character is wide and high.
    cell_size: (usize, usize),
    has_mouse: bool,
}

impl View {
    /// Scrolls what the terminal holds out of the way.
    pub fn new(has_mouse: bool) -> Self {
        let (_, rows) = size();
        _ = execute!(io::stdout(), cursor::Hide, Print("\n".repeat(rows)));
        if has_mouse {
            _ = execute!(io::stdout(), event::EnableMouseCapture);
        }
        Self { shown: Vec::new(), cell_size: (1, 2), has_mouse }
    }

    /// The middle of a character, in the machine's pixels.
    pub fn pixel_at(&self, column: u16, row: u16) -> (u16, u16) {
        let (width, height) = self.cell_size;
        ((usize::from(column) * width + width / 2) as u16, (usize::from(row) * height + height / 2) as u16)
    }

    /// Writes only the characters that have changed.
    pub fn draw(&mut self, screen: &Screen) -> io::Result<()> {
        let wanted = self.characters_of(screen);
        let mut text = Vec::new();
        let shape = |rows: &[Vec<Character>]| (rows.len(), rows.first().map(Vec::len));
        if shape(&wanted) != shape(&self.shown) {
            queue!(text, ResetColor, terminal::Clear(terminal::ClearType::All))?;
            self.shown.clear();
        }
        let mut colours = None;
        for (y, row) in wanted.iter().enumerate() {
            let mut cursor_at = None;
            for (x, character) in row.iter().enumerate() {
                if self.shown.get(y).is_some_and(|shown| shown[x] == *character) {
                    continue;
                }
                if cursor_at != Some(x) {
                    queue!(text, cursor::MoveTo(x as u16, y as u16))?;
                }
                if colours.replace((character.ink, character.paper)) != Some((character.ink, character.paper)) {
                    queue!(
                        text,
                        SetForegroundColor(colour(character.ink)),
                        SetBackgroundColor(colour(character.paper))
                    )?;
                }
                queue!(text, Print(if character.shown.is_control() { ' ' } else { character.shown }))?;
                cursor_at = Some(x + 1);
            }
        }
        self.shown = wanted;
        let mut stdout = io::stdout();
        stdout.write_all(&text)?;
        stdout.flush()
    }

    fn characters_of(&mut self, screen: &Screen) -> Vec<Vec<Character>> {
        let (columns, rows) = size();
        // One row is left for the prompt that follows.
        let rows = (rows - 1).max(1);
        let framed = screen.border.map(|colour| screen.picture.with_border(colour, BORDER));
        let picture = framed.as_ref().unwrap_or(&screen.picture);
        if let Some(characters) = &screen.characters {
            let longest = characters.iter().map(Vec::len).max().unwrap_or(0);
            self.cell_size = (picture.width / longest.max(1), picture.height / characters.len().max(1));
            return characters.iter().take(rows).map(|row| row[..row.len().min(columns)].to_vec()).collect();
        }
        let scale = picture.width.div_ceil(columns).max(picture.height.div_ceil(2 * rows)).max(1);
        self.cell_size = (scale, 2 * scale);
        let character = |x, y| Character {
            shown: UPPER_HALF,
            ink: mean(picture, x, y, scale),
            paper: mean(picture, x, y + scale, scale),
        };
        let row = |y| (0..picture.width).step_by(scale).map(|x| character(x, y)).collect();
        (0..picture.height).step_by(2 * scale).map(row).collect()
    }
}

impl Drop for View {
    fn drop(&mut self) {
        if self.has_mouse {
            _ = execute!(io::stdout(), event::DisableMouseCapture);
        }
        _ = execute!(io::stdout(), ResetColor, cursor::MoveTo(0, self.shown.len() as u16), cursor::Show);
    }
}

/// Columns and rows, at least one of each.
fn size() -> (usize, usize) {
    let (columns, rows) = terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0).unwrap_or((80, 24));
    (columns.into(), rows.into())
}

fn colour([r, g, b]: Colour) -> Color {
    Color::Rgb { r, g, b }
}

/// The mean colour of a square of pixels. Below the picture it is black.
fn mean(picture: &Picture, left: usize, top: usize, side: usize) -> Colour {
    let mut sums = [0; 3];
    let mut count = 0;
    for row in picture.pixels.chunks(picture.width).skip(top).take(side) {
        for pixel in row.iter().skip(left).take(side) {
            sums.iter_mut().zip(pixel).for_each(|(sum, &part)| *sum += usize::from(part));
            count += 1;
        }
    }
    sums.map(|sum| (sum / count.max(1)) as u8)
}
