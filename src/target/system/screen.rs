//! A system's screen, and the keys and the mouse of whoever looks at it.

pub struct Screen {
    pub picture: Picture,
    /// Present on a screen of characters, which a terminal shows better as text than as pixels. Row by row.
    pub characters: Option<Vec<Vec<Character>>>,
    /// What surrounds the picture, if a program can choose that. It has no pixels, and is no part of a screenshot.
    pub border: Option<Colour>,
}

/// Red, green and blue.
pub type Colour = [u8; 3];

/// One pixel for each of the machine's.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// Row by row.
    pub pixels: Vec<Colour>,
}

impl Picture {
    /// `pixel` gets the column and the row.
    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> Colour) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for row in 0..height {
            pixels.extend((0..width).map(|column| pixel(column, row)));
        }
        Self { width, height, pixels }
    }

    pub fn with_border(&self, colour: Colour, thickness: usize) -> Self {
        Self::from_fn(self.width + 2 * thickness, self.height + 2 * thickness, |x, y| {
            let x = x.wrapping_sub(thickness);
            let y = y.wrapping_sub(thickness);
            if x < self.width && y < self.height { self.pixels[y * self.width + x] } else { colour }
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Character {
    pub shown: char,
    pub ink: Colour,
    pub paper: Colour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Press(Key),
    /// A terminal tells only of presses, so this comes a few frames after each.
    Release(Key),
    /// In pixels. Bits 0, 1 and 2 of `buttons` are the left, the middle and the right.
    Mouse {
        x: u16,
        y: u16,
        buttons: u8,
    },
    /// Down is positive.
    Scroll(i8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// Printable ASCII.
    Character(u8),
    Enter,
    Backspace,
    Tab,
    Escape,
    Insert,
    Delete,
    Home,
    Up,
    Down,
    Left,
    Right,
    /// These three are pressed just before the key that they go with.
    Shift,
    Control,
    Alt,
}
