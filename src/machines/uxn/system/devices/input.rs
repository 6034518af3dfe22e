//! The Controller and Mouse devices. An event waits here until no vector runs.

use std::collections::VecDeque;

use super::{Ports, console};
use crate::target::system::{Event, Key};

const CONTROLLER_VECTOR: u8 = 0x80;
const BUTTONS: u8 = 0x82;
const KEY: u8 = 0x83;
const MOUSE_VECTOR: u8 = 0x90;
const MOUSE_X: u8 = 0x92;
const MOUSE_Y: u8 = 0x94;
const MOUSE_BUTTONS: u8 = 0x96;
const SCROLL_Y: u8 = 0x9c;

/// A program whose vector never ends takes none.
const MOST_EVENTS: usize = 4096;

#[derive(Clone, Default)]
pub struct Inputs {
    events: VecDeque<Event>,
    /// The event whose vector runs.
    current: Option<Event>,
}

impl Inputs {
    pub fn queue(&mut self, event: Event) {
        if self.events.len() < MOST_EVENTS {
            self.events.push_back(event);
        }
    }

    /// Puts events in the ports, up to the first for which the program has a vector.
    pub fn next_vector(&mut self, ports: &mut Ports) -> Option<u16> {
        while let Some(event) = self.events.pop_front() {
            self.current = Some(event);
            if let Some(vector @ 1..) = deliver(event, ports).map(|port| ports.short(port)) {
                return Some(vector);
            }
            self.finish_vector(ports);
        }
        None
    }

    /// A key and a turn of the wheel last only for their vector.
    pub fn finish_vector(&mut self, ports: &mut Ports) {
        match self.current.take() {
            Some(Event::Press(_)) => ports[KEY] = 0,
            Some(Event::Scroll(_)) => ports.set_short(SCROLL_Y, 0),
            _ => {}
        }
    }
}

pub fn has_vector(ports: &Ports) -> bool {
    ports.short(CONTROLLER_VECTOR) != 0 || ports.short(MOUSE_VECTOR) != 0
}

/// Gives the port of the vector that is to hear of the event.
fn deliver(event: Event, ports: &mut Ports) -> Option<u8> {
    match event {
        Event::Press(key) => match meaning(key)? {
            Meaning::Button(bit) => ports[BUTTONS] |= bit,
            // The screen has taken the terminal, which is the console too.
            Meaning::Code(code) if ports.short(CONTROLLER_VECTOR) == 0 => {
                console::deliver(if key == Key::Enter { b'\n' } else { code }, console::Type::Input, ports);
                return Some(console::VECTOR);
            }
            Meaning::Code(code) => ports[KEY] = code,
        },
        Event::Release(key) => match meaning(key)? {
            Meaning::Button(bit) => ports[BUTTONS] &= !bit,
            Meaning::Code(_) => return None,
        },
        Event::Mouse { x, y, buttons } => {
            ports.set_short(MOUSE_X, x);
            ports.set_short(MOUSE_Y, y);
            ports[MOUSE_BUTTONS] = buttons;
            return Some(MOUSE_VECTOR);
        }
        Event::Scroll(steps) => {
            ports.set_short(SCROLL_Y, i16::from(steps).cast_unsigned());
            return Some(MOUSE_VECTOR);
        }
    }
    Some(CONTROLLER_VECTOR)
}

/// What a key is to the Controller.
enum Meaning {
    /// A bit of the port `button`: A, B, Select, Start, and then the four directions.
    Button(u8),
    Code(u8),
}

fn meaning(key: Key) -> Option<Meaning> {
    Some(match key {
        Key::Control => Meaning::Button(0x01),
        Key::Alt => Meaning::Button(0x02),
        Key::Shift => Meaning::Button(0x04),
        Key::Home => Meaning::Button(0x08),
        Key::Up => Meaning::Button(0x10),
        Key::Down => Meaning::Button(0x20),
        Key::Left => Meaning::Button(0x40),
        Key::Right => Meaning::Button(0x80),
        Key::Character(code) => Meaning::Code(code),
        Key::Backspace => Meaning::Code(0x08),
        Key::Tab => Meaning::Code(b'\t'),
        Key::Enter => Meaning::Code(b'\r'),
        Key::Escape => Meaning::Code(0x1b),
        Key::Delete => Meaning::Code(0x7f),
        Key::Insert => return None,
    })
}
