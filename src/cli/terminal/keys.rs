//! The keys and the mouse of a terminal in raw mode.

use std::time::{Duration, Instant};

use crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use crossterm::terminal;

use super::view::View;
use crate::target::system::{Event, Key};

/// A terminal tells of no release. A key counts as held for this long: a few frames, so that a game sees it.
const HOLD: Duration = Duration::from_millis(80);

pub enum Typed {
    Interrupt,
    EndOfInput,
    /// For the console, while no screen is shown.
    Byte(u8),
    Event(Event),
}

pub struct Keyboard {
    held: Vec<Key>,
    pressed_at: Instant,
    buttons: u8,
}

impl Keyboard {
    pub fn new() -> Self {
        // If this fails, keys still come, a line at a time.
        _ = terminal::enable_raw_mode();
        Self { held: Vec::new(), pressed_at: Instant::now(), buttons: 0 }
    }

    /// What has happened since the last call. With a screen that is at most one key, which the program then sees alone.
    pub fn read(&mut self, view: Option<&View>) -> Vec<Typed> {
        let mut typed = Vec::new();
        if self.pressed_at.elapsed() >= HOLD {
            self.release(&mut typed);
        }
        while event::poll(Duration::ZERO).unwrap_or(false) {
            match (event::read(), view) {
                (Ok(event::Event::Key(key)), _) if key.kind == KeyEventKind::Release => {}
                (Ok(event::Event::Key(key)), _) if is_control(key, 'c') => typed.push(Typed::Interrupt),
                (Ok(event::Event::Key(key)), None) if is_control(key, 'd') => typed.push(Typed::EndOfInput),
                (Ok(event::Event::Key(key)), None) => typed.extend(bytes_of(key).into_iter().map(Typed::Byte)),
                (Ok(event::Event::Key(key)), Some(_)) => {
                    self.press(key, &mut typed);
                    break;
                }
                (Ok(event::Event::Mouse(mouse)), Some(view)) => typed.push(Typed::Event(self.mouse(mouse, view))),
                (Ok(_), _) => {}
                (Err(_), _) => break,
            }
        }
        typed
    }

    fn release(&mut self, typed: &mut Vec<Typed>) {
        typed.extend(self.held.drain(..).rev().map(|key| Typed::Event(Event::Release(key))));
    }

    fn press(&mut self, event: KeyEvent, typed: &mut Vec<Typed>) {
        let Some(key) = key_of(event.code) else { return };
        self.release(typed);
        let modifiers =
            [(KeyModifiers::SHIFT, Key::Shift), (KeyModifiers::CONTROL, Key::Control), (KeyModifiers::ALT, Key::Alt)];
        self.held.extend(modifiers.into_iter().filter(|&(bit, _)| event.modifiers.contains(bit)).map(|(_, key)| key));
        self.held.push(key);
        self.pressed_at = Instant::now();
        typed.extend(self.held.iter().map(|&key| Typed::Event(Event::Press(key))));
    }

    fn mouse(&mut self, event: MouseEvent, view: &View) -> Event {
        let bit_of = |button| match button {
            MouseButton::Left => 1,
            MouseButton::Middle => 2,
            MouseButton::Right => 4,
        };
        match event.kind {
            MouseEventKind::ScrollDown => return Event::Scroll(1),
            MouseEventKind::ScrollUp => return Event::Scroll(-1),
            MouseEventKind::Down(button) => self.buttons |= bit_of(button),
            MouseEventKind::Up(button) => self.buttons &= !bit_of(button),
            _ => {}
        }
        let (x, y) = view.pixel_at(event.column, event.row);
        Event::Mouse { x, y, buttons: self.buttons }
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        _ = terminal::disable_raw_mode();
    }
}

fn is_control(key: KeyEvent, letter: char) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers.contains(KeyModifiers::CONTROL)
}

/// What a console gets.
fn bytes_of(key: KeyEvent) -> Vec<u8> {
    match key.code {
        KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => vec![letter as u8 & 0x1f],
        KeyCode::Char(character) => character.to_string().into_bytes(),
        KeyCode::Enter => vec![b'\n'],
        KeyCode::Backspace => vec![8],
        KeyCode::Tab => vec![b'\t'],
        KeyCode::Esc => vec![0x1b],
        KeyCode::Delete => vec![0x7f],
        KeyCode::Up => b"\x1b[A".to_vec(),
        KeyCode::Down => b"\x1b[B".to_vec(),
        KeyCode::Right => b"\x1b[C".to_vec(),
        KeyCode::Left => b"\x1b[D".to_vec(),
        _ => Vec::new(),
    }
}

fn key_of(code: KeyCode) -> Option<Key> {
    Some(match code {
        KeyCode::Char(character @ ' '..='~') => Key::Character(character as u8),
        KeyCode::Enter => Key::Enter,
        KeyCode::Backspace => Key::Backspace,
        KeyCode::Tab => Key::Tab,
        KeyCode::Esc => Key::Escape,
        KeyCode::Insert => Key::Insert,
        KeyCode::Delete => Key::Delete,
        KeyCode::Home => Key::Home,
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        _ => return None,
    })
}
