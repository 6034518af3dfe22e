//! The teletype, the paper tape and the clock.
//!
//! Each device has two flags. A start pulse makes it *busy*, and when its work is over it is *done*, which asks for an
//! interrupt unless the device is masked.

use std::path::PathBuf;
use std::sync::Arc;

use super::CYCLES_PER_SECOND;
use crate::program::Output;
use crate::source::limits::FILE_SIZE;
use crate::target::system::{Input, World};

/// In the order in which their interrupts are answered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Device {
    Clock,
    Reader,
    Punch,
    Keyboard,
    Printer,
}

struct Wiring {
    device: Device,
    code: u16,
    /// Its bit in the mask of `MSKO`.
    mask_bit: u16,
}

/// In the order of [`Device`].
const DEVICES: [Wiring; 5] = [
    Wiring { device: Device::Clock, code: 0o14, mask_bit: 0o4 },
    Wiring { device: Device::Reader, code: 0o12, mask_bit: 0o20 },
    Wiring { device: Device::Punch, code: 0o13, mask_bit: 0o4 },
    Wiring { device: Device::Keyboard, code: 0o10, mask_bit: 0o2 },
    Wiring { device: Device::Printer, code: 0o11, mask_bit: 0o1 },
];

/// How long a character takes. These are far quicker than the real devices.
const CHARACTER_CYCLES: u64 = 100;
/// Between two keys that interrupt.
const KEY_CYCLES: u64 = 5000;
/// Ticks a second, by the clock's buffer.
const CLOCK_RATES: [u64; 4] = [60, 10, 100, 1000];
const NEVER: u64 = u64::MAX;

impl Device {
    pub fn with_code(code: u16) -> Option<Self> {
        DEVICES.iter().find(|wiring| wiring.code == code).map(|wiring| wiring.device)
    }
}

#[derive(Clone, Copy)]
pub struct State {
    pub is_busy: bool,
    pub is_done: bool,
    pub buffer: u8,
    /// The cycle at which its work is over.
    due: u64,
}

const IDLE: State = State { is_busy: false, is_done: false, buffer: 0, due: NEVER };

#[derive(Clone)]
pub struct Devices {
    states: [State; DEVICES.len()],
    pub mask: u16,
    next_key_at: u64,
    tape: Arc<[u8]>,
    frames_read: usize,
    pub punched: Option<Output>,
}

impl Devices {
    pub fn new(tape: &[u8], punch: Option<PathBuf>) -> Self {
        let punched = punch.map(|path| Output::new(path, Vec::new()));
        Self { states: [IDLE; _], mask: 0, next_key_at: 0, tape: tape.into(), frames_read: 0, punched }
    }

    pub fn state(&mut self, device: Device) -> &mut State {
        &mut self.states[device as usize]
    }

    /// `IORST`.
    pub fn reset(&mut self) {
        self.states = [IDLE; _];
        self.mask = 0;
    }

    pub fn start(&mut self, device: Device, now: u64, world: &mut dyn World) {
        let buffer = self.state(device).buffer;
        let due = match device {
            Device::Clock => (now + 1).next_multiple_of(CYCLES_PER_SECOND / CLOCK_RATES[usize::from(buffer & 3)]),
            Device::Reader if self.frames_read < self.tape.len() => now + CHARACTER_CYCLES,
            Device::Reader | Device::Keyboard => NEVER,
            Device::Punch => {
                if let Some(punched) =
                    self.punched.as_mut().filter(|tape| FILE_SIZE.allows(tape.bytes.len() as u64 + 1))
                {
                    punched.bytes.push(buffer);
                }
                now + CHARACTER_CYCLES
            }
            Device::Printer => {
                world.print(buffer & 0x7f);
                now + CHARACTER_CYCLES
            }
        };
        *self.state(device) = State { is_busy: true, is_done: false, buffer, due };
    }

    pub fn clear(&mut self, device: Device) {
        *self.state(device) = State { buffer: self.state(device).buffer, ..IDLE };
    }

    fn complete(&mut self, device: Device, buffer: u8) {
        *self.state(device) = State { is_done: true, buffer, ..IDLE };
    }

    /// Ends the work that is due. Gives the cycle at which more is.
    pub fn advance(&mut self, now: u64) -> u64 {
        for Wiring { device, .. } in DEVICES {
            let State { due, mut buffer, .. } = *self.state(device);
            if due <= now {
                if device == Device::Reader {
                    buffer = self.tape[self.frames_read];
                    self.frames_read += 1;
                }
                self.complete(device, buffer);
            }
        }
        self.states.iter().map(|state| state.due).min().unwrap_or(NEVER)
    }

    /// Types the next key, unless the last still waits. Gives what the console had, if it was asked.
    pub fn type_key(&mut self, now: u64, world: &mut dyn World) -> Option<Input> {
        let input = (!self.state(Device::Keyboard).is_done).then(|| world.take_input());
        if let Some(Input::Byte(key)) = input {
            self.complete(Device::Keyboard, key & 0x7f);
        }
        self.next_key_at = now + KEY_CYCLES;
        input
    }

    /// For a program that has interrupts on. Gives the cycle at which to look for a key again.
    pub fn type_for_interrupt(&mut self, now: u64, world: &mut dyn World) -> u64 {
        if self.is_masked(Device::Keyboard) {
            return NEVER;
        }
        if now >= self.next_key_at {
            self.type_key(now, world);
        }
        self.next_key_at
    }

    fn is_masked(&self, device: Device) -> bool {
        self.mask & DEVICES[device as usize].mask_bit != 0
    }

    /// The code of the first device that asks for an interrupt.
    pub fn interrupting(&self) -> Option<u16> {
        let asks = |device: Device| self.states[device as usize].is_done && !self.is_masked(device);
        DEVICES.iter().find(|wiring| asks(wiring.device)).map(|wiring| wiring.code)
    }

    /// Whether any device asks for an interrupt or will, with no key typed.
    pub fn will_interrupt(&self) -> bool {
        let is_at_work = |device: Device| self.states[device as usize].due != NEVER && !self.is_masked(device);
        self.interrupting().is_some() || DEVICES.iter().any(|wiring| is_at_work(wiring.device))
    }

    /// What the console has for a keyboard that may interrupt.
    pub fn awaited_key(&self, world: &mut dyn World) -> Input {
        if self.is_masked(Device::Keyboard) { Input::Ended } else { world.peek_input() }
    }
}
