//! The Spectrum's forty keys, in eight rows of five. Each clear bit of a port's high byte reads one row.

use super::FRAME_CYCLES;
use crate::machines::z80::system::cpu::Reading;
use crate::target::system::{Event, Input, Key, World};

/// Row by row, each from its bit 0. `^` is caps shift, and `$` is symbol shift.
const PLAIN: &[u8; 40] = b"^zxcvasdfgqwert1234509876poiuy\nlkjh $mnb";
/// What each key gives with symbol shift, or else a blank.
const SYMBOLS: &[u8; 40] = b" : ?/        <>!@#$%_)('&\";    =+-^  .,*";
const CAPS_SHIFT: u64 = 1;
const SYMBOL_SHIFT: u64 = 1 << 36;

/// A piped key is down for so long. The ROM takes a key again only after it has been up for five frames.
const HELD_CYCLES: u64 = 3 * FRAME_CYCLES;
const CYCLES_PER_KEY: u64 = 10 * FRAME_CYCLES;
/// BASIC reads no key while it takes a line in.
const CYCLES_PER_LINE: u64 = 50 * FRAME_CYCLES;

/// A set of keys has a bit for each.
#[derive(Clone, Default)]
pub struct Keyboard {
    /// By the user, on a terminal that shows the screen.
    pressed: u64,
    /// From the console's input.
    typed: u64,
    typed_until: u64,
    next_key_at: u64,
}

impl Keyboard {
    pub fn read(&mut self, port: u16, now: u64, world: &mut dyn World) -> Reading {
        let input = (now >= self.next_key_at).then(|| world.take_input());
        if let Some(Input::Byte(byte)) = input {
            self.typed = keys_for(byte);
            self.typed_until = now + HELD_CYCLES;
            self.next_key_at = now + if matches!(byte, b'\n' | b'\r') { CYCLES_PER_LINE } else { CYCLES_PER_KEY };
        }
        let down = self.pressed | if now < self.typed_until { self.typed } else { 0 };
        let rows = (0..8).filter(|row| port >> 8 & 1 << row == 0);
        let columns = rows.fold(0, |columns, row| columns | (down >> (5 * row)) as u8 & 0x1f);
        // Bit 6 is the tape's input, which is silent.
        let byte = !columns & !0x40;
        if input == Some(Input::Ended) { Reading::InVain(byte) } else { Reading::Byte(byte) }
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Press(key) => self.pressed |= keys_of(key),
            Event::Release(key) => self.pressed &= !keys_of(key),
            Event::Mouse { .. } | Event::Scroll(_) => {}
        }
    }
}

fn keys_of(key: Key) -> u64 {
    match key {
        Key::Character(character) => keys_for(character),
        Key::Enter => keys_for(b'\n'),
        Key::Backspace | Key::Delete => keys_for(8),
        Key::Escape => CAPS_SHIFT | keys_for(b' '),
        Key::Left => CAPS_SHIFT | keys_for(b'5'),
        Key::Down => CAPS_SHIFT | keys_for(b'6'),
        Key::Up => CAPS_SHIFT | keys_for(b'7'),
        Key::Right => CAPS_SHIFT | keys_for(b'8'),
        Key::Tab => CAPS_SHIFT | SYMBOL_SHIFT,
        Key::Control | Key::Alt => SYMBOL_SHIFT,
        // A character says itself which shift it needs.
        Key::Shift | Key::Insert | Key::Home => 0,
    }
}

/// None for a character that the keyboard cannot type at one stroke.
fn keys_for(character: u8) -> u64 {
    let place_in = |keys: &[u8], character| keys.iter().position(|&known| known == character).map(|place| 1 << place);
    match character {
        8 => CAPS_SHIFT | keys_for(b'0'),
        b'\r' => keys_for(b'\n'),
        b'A'..=b'Z' => CAPS_SHIFT | keys_for(character.to_ascii_lowercase()),
        b'a'..=b'z' | b'0'..=b'9' | b' ' | b'\n' => place_in(PLAIN, character).unwrap_or(0),
        _ => place_in(SYMBOLS, character).map_or(0, |key| key | SYMBOL_SHIFT),
    }
}
