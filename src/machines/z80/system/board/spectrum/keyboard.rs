//! The Spectrum's forty keys, in eight rows of five. Each clear bit of a port's high byte reads one row.

use std::collections::VecDeque;

use super::FRAME_CYCLES;
use crate::machines::z80::system::cpu::{Processor, Reading};
use crate::target::system::{Event, Input, Key, World};

/// Row by row, each from its bit 0. `^` is caps shift, and `$` is symbol shift.
const PLAIN: &[u8; 40] = b"^zxcvasdfgqwert1234509876poiuy\nlkjh $mnb";
/// What each key gives with symbol shift, or else a blank.
const SYMBOLS: &[u8; 40] = b" : ?/        <>!@#$%_)('&\";    =+-^  .,*";
const CAPS_SHIFT: u64 = 1;
const SYMBOL_SHIFT: u64 = 1 << 36;

/// A typed key is down for so many frames. The ROM takes a key again only after it has been up for five.
const FRAMES_HELD: u64 = 3;
const FRAMES_PER_KEY: u64 = 10;
/// Just after a reset, the ROM scans the keyboard but drops what it finds.
const FRAMES_AFTER_RESET: u64 = 100;
/// The ROM's variable, and its bit which says that a key has come and has not been taken.
const FLAGS: u16 = 0x5c3b;
const KEY_WAITS: u8 = 0x20;
const BACKSPACE: u8 = 8;
const MOST_WAITING: usize = 1024;

/// A set of keys has a bit for each.
#[derive(Clone, Default)]
pub struct Keyboard {
    /// By the user, on a terminal that shows the screen.
    pressed: u64,
    /// What came from there too fast, as a paste does. It is typed as piped input is.
    waiting: VecDeque<u64>,
    typed: u64,
    /// These three count frames.
    typed_until: u64,
    next_key_at: u64,
    last_read_at: Option<u64>,
}

impl Keyboard {
    pub fn read(&mut self, port: u16, processor: &Processor, world: &mut dyn World) -> Reading {
        let frame = processor.tracker.cycles / FRAME_CYCLES;
        let is_of_rom = processor.state.registers.pc < processor.rom_end;
        let is_ready = frame >= self.next_key_at && !(is_of_rom && processor.peek(FLAGS) & KEY_WAITS != 0);
        // A key that went down in the middle of a scan could be seen without its shift.
        if self.last_read_at != Some(frame) && is_ready {
            self.type_next(frame, world);
        }
        self.last_read_at = Some(frame);
        let down = self.pressed | if frame < self.typed_until { self.typed } else { 0 };
        let rows = (0..8).filter(|row| port >> 8 & 1 << row == 0);
        let columns = rows.fold(0, |columns, row| columns | (down >> (5 * row)) as u8 & 0x1f);
        // Bit 6 is the tape's input, which is silent.
        let byte = !columns & !0x40;
        let is_in_vain = frame >= self.next_key_at && self.waiting.is_empty() && world.peek_input() == Input::Ended;
        if is_in_vain { Reading::InVain(byte) } else { Reading::Byte(byte) }
    }

    fn type_next(&mut self, frame: u64, world: &mut dyn World) {
        let from_console = || if let Input::Byte(byte) = world.take_input() { Some(keys_for(byte)) } else { None };
        if let Some(keys) = self.waiting.pop_front().or_else(from_console) {
            self.typed = keys;
            self.typed_until = frame + FRAMES_HELD;
            self.next_key_at = frame + FRAMES_PER_KEY;
        }
    }

    pub fn wait_for_reset(&mut self) {
        self.next_key_at = FRAMES_AFTER_RESET;
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Press(key) => {
                let keys = keys_of(key);
                let other_keys = self.pressed & !(keys | CAPS_SHIFT | SYMBOL_SHIFT);
                if other_keys == 0 && self.waiting.is_empty() {
                    self.pressed |= keys;
                } else if keys != 0 && self.waiting.len() < MOST_WAITING {
                    self.next_key_at = self.next_key_at.max(self.last_read_at.unwrap_or(0) + FRAMES_PER_KEY);
                    self.waiting.push_back(keys);
                }
            }
            Event::Release(key) => self.pressed &= !keys_of(key),
            Event::Mouse { .. } | Event::Scroll(_) => {}
        }
    }
}

fn keys_of(key: Key) -> u64 {
    match key {
        Key::Character(character) => keys_for(character),
        Key::Enter => keys_for(b'\n'),
        Key::Backspace | Key::Delete => keys_for(BACKSPACE),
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

/// No keys for a character that the keyboard cannot type at one stroke.
fn keys_for(character: u8) -> u64 {
    let place_in = |keys: &[u8], character| keys.iter().position(|&known| known == character).map(|place| 1 << place);
    match character {
        BACKSPACE => CAPS_SHIFT | keys_for(b'0'),
        b'\r' => keys_for(b'\n'),
        b'A'..=b'Z' => CAPS_SHIFT | keys_for(character.to_ascii_lowercase()),
        b'a'..=b'z' | b'0'..=b'9' | b' ' | b'\n' => place_in(PLAIN, character).unwrap_or(0),
        _ => place_in(SYMBOLS, character).map_or(0, |key| key | SYMBOL_SHIFT),
    }
}
