//! The generic keyboard.

use std::collections::{BTreeSet, VecDeque};

use super::{A, B, C, Cpu, Device, Identity};

#[derive(Default)]
pub struct Keyboard {
    typed: VecDeque<u16>,
    down: BTreeSet<u16>,
    message: u16,
    /// Those that have not raised their interrupts yet.
    events: usize,
}

impl Keyboard {
    pub const RETURN: u16 = 0x11;

    /// ASCII, with a line feed for the return key.
    pub fn type_text(&mut self, text: &str) {
        self.typed.extend(text.bytes().map(|byte| if byte == b'\n' { Self::RETURN } else { byte.into() }));
        self.events += text.len();
    }

    pub fn press(&mut self, key: u16) {
        self.events += usize::from(self.down.insert(key));
    }

    pub fn release(&mut self, key: u16) {
        self.events += usize::from(self.down.remove(&key));
    }
}

impl Device for Keyboard {
    fn identity(&self) -> Identity {
        Identity { id: 0x30cf_7406, version: 1, maker: 0 }
    }

    fn command(&mut self, cpu: &mut Cpu) {
        match cpu.registers[A] {
            0 => self.typed.clear(),
            1 => cpu.registers[C] = self.typed.pop_front().unwrap_or(0),
            2 => cpu.registers[C] = self.down.contains(&cpu.registers[B]).into(),
            3 => self.message = cpu.registers[B],
            _ => {}
        }
    }

    fn advance(&mut self, cpu: &mut Cpu) {
        for _ in 0..std::mem::take(&mut self.events) {
            cpu.signal(self.message);
        }
    }
}
