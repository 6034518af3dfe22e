//! The generic keyboard.
//!
//! Keys from a terminal come as events, in their own time. Piped input has no time, so it is typed when the program is
//! ready: at once if it asks, and otherwise a key at a time while it listens for the keyboard's interrupt.
//!
//! Most programs only take keys from the buffer, and get one interrupt for each. Others follow which key is down, and
//! look at that on the clock's tick, as Commodore BASIC does. They miss a stroke that is too quick, and cannot tell two
//! equal ones apart without the release. So once a program has asked whether a key is down, it is typed to as a person
//! would: slowly, and with an interrupt for each release too.

use std::collections::{BTreeSet, VecDeque};

use super::{Identity, Reply};
use crate::machines::dcpu16::system::CYCLES_PER_SECOND;
use crate::machines::dcpu16::system::cpu::{A, B, C, Cpu, IA};
use crate::target::system::{Event, Input, Key, World};

pub(super) const IDENTITY: Identity = Identity { id: 0x30cf_7406, version: 1, maker: 0 };

const CLEAR: u16 = 0;
const NEXT_KEY: u16 = 1;
const IS_DOWN: u16 = 2;
const SET_MESSAGE: u16 = 3;

const BACKSPACE: u16 = 0x10;
const RETURN: u16 = 0x11;

/// A further key pushes the oldest out.
const BUFFER_SIZE: usize = 256;
/// For how many cycles a piped key is down, and then no key.
const QUICK_STROKE: u64 = CYCLES_PER_SECOND / 120;
const SLOW_STROKE: u64 = CYCLES_PER_SECOND / 20;

#[derive(Clone, Default)]
pub struct Keyboard {
    buffer: VecDeque<u16>,
    message: u16,
    /// The keys that are down on the terminal.
    down: BTreeSet<u16>,
    /// The piped key that is down.
    held: Option<u16>,
    /// The cycle at which that key is released, or else the next may be pressed.
    next_move: u64,
    follows_keys: bool,
    /// The last piped key, if it was typed unasked and has not been taken. A program that clears the buffer before its
    /// prompt means to drop what was typed too early, but a pipe cannot wait for the prompt. So it can still ask for it.
    typed_ahead: Option<u16>,
}

impl Keyboard {
    pub fn command(&mut self, cpu: &mut Cpu, world: &mut dyn World, now: u64) -> Reply {
        // A handler reads what it was called for. If it asked for more, it would take all the input at once.
        let may_ask = !(self.message != 0 && cpu[IA] != 0 && cpu.is_queueing);
        match cpu[A] {
            CLEAR => self.buffer.clear(),
            NEXT_KEY => {
                let typed_ahead = self.typed_ahead.take();
                if self.buffer.is_empty() && may_ask {
                    match typed_ahead {
                        Some(key) => self.buffer.push_back(key),
                        None => _ = self.type_next(cpu, world, now),
                    }
                }
                let key = self.buffer.pop_front();
                cpu[C] = key.unwrap_or(0);
                if key.is_none() {
                    return poll_in_vain(cpu, world);
                }
            }
            IS_DOWN => {
                self.follows_keys = true;
                if self.held.is_none() && now >= self.next_move && may_ask {
                    self.type_next(cpu, world, now);
                }
                cpu[C] = (self.held == Some(cpu[B]) || self.down.contains(&cpu[B])).into();
                if self.held.is_none() {
                    return poll_in_vain(cpu, world);
                }
            }
            SET_MESSAGE => self.message = cpu[B],
            _ => {}
        }
        Reply::Done
    }

    /// Gives the cycle of the next press or release.
    pub fn advance(&mut self, cpu: &mut Cpu, world: &mut dyn World, is_cpu_idle: bool) -> Option<u64> {
        let now = cpu.tracker.cycles;
        let is_listening = self.message != 0 && cpu[IA] != 0;
        if now >= self.next_move || (is_cpu_idle && is_listening && !self.follows_keys) {
            if self.held.take().is_some() {
                self.next_move = now + self.stroke();
                if self.follows_keys {
                    cpu.signal(self.message);
                }
            } else if is_listening && self.buffer.is_empty() {
                self.next_move = now + self.stroke();
                self.typed_ahead = self.type_next(cpu, world, now).or(self.typed_ahead);
            }
        }
        (self.held.is_some() || (is_listening && self.buffer.is_empty())).then_some(self.next_move)
    }

    pub fn may_interrupt(&self, world: &mut dyn World) -> bool {
        let may_type = |input| match input {
            Input::Byte(_) => self.buffer.is_empty(),
            Input::NotYet => true,
            Input::Ended => false,
        };
        self.message != 0 && ((self.held.is_some() && self.follows_keys) || may_type(world.peek_input()))
    }

    pub fn handle(&mut self, event: Event, cpu: &mut Cpu) {
        let (Event::Press(key) | Event::Release(key)) = event else { return };
        let Some(code) = code_of(key) else { return };
        if event == Event::Release(key) {
            self.down.remove(&code);
        } else {
            self.down.insert(code);
            if !matches!(key, Key::Shift | Key::Control | Key::Alt) {
                self.add_to_buffer(code);
            }
        }
        cpu.signal(self.message);
    }

    fn stroke(&self) -> u64 {
        if self.follows_keys { SLOW_STROKE } else { QUICK_STROKE }
    }

    /// Presses the next key of the input, if there is one.
    fn type_next(&mut self, cpu: &mut Cpu, world: &mut dyn World, now: u64) -> Option<u16> {
        let key = match world.take_input() {
            Input::Byte(b'\n') => RETURN,
            Input::Byte(b'\x08') => BACKSPACE,
            Input::Byte(byte) => byte.into(),
            Input::NotYet | Input::Ended => return None,
        };
        self.add_to_buffer(key);
        self.held = Some(key);
        self.next_move = now + self.stroke();
        self.typed_ahead = None;
        cpu.signal(self.message);
        Some(key)
    }

    fn add_to_buffer(&mut self, key: u16) {
        if self.buffer.len() == BUFFER_SIZE {
            self.buffer.pop_front();
        }
        self.buffer.push_back(key);
    }
}

/// The program has found no key.
fn poll_in_vain(cpu: &mut Cpu, world: &mut dyn World) -> Reply {
    let only_waits =
        world.peek_input() == Input::Ended && cpu.tracker.poll_in_vain(world, (cpu.registers, &cpu.memory));
    if only_waits { Reply::WaitsInVain } else { Reply::Done }
}

/// The specification has no codes for tab, escape and alt. These are the ones that programs expect.
fn code_of(key: Key) -> Option<u16> {
    Some(match key {
        Key::Character(character) => character.into(),
        Key::Tab => 0x09,
        Key::Backspace => BACKSPACE,
        Key::Enter => RETURN,
        Key::Insert => 0x12,
        Key::Delete => 0x13,
        Key::Escape => 0x1b,
        Key::Up => 0x80,
        Key::Down => 0x81,
        Key::Left => 0x82,
        Key::Right => 0x83,
        Key::Shift => 0x90,
        Key::Control => 0x91,
        Key::Alt => 0x92,
        Key::Home => return None,
    })
}
