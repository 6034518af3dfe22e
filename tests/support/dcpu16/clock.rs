//! The generic clock.

use super::{A, B, C, CYCLES_PER_SECOND, Cpu, Device, Identity};

#[derive(Default)]
pub struct Clock {
    /// Sixtieths of a second to a tick, or 0 if it stands.
    period: u64,
    started: u64,
    ticks: u64,
    message: u16,
}

impl Device for Clock {
    fn identity(&self) -> Identity {
        Identity { id: 0x12d0_b402, version: 1, maker: 0 }
    }

    fn command(&mut self, cpu: &mut Cpu) {
        match cpu.registers[A] {
            0 => {
                self.period = cpu.registers[B].into();
                self.started = cpu.cycles;
                self.ticks = 0;
            }
            1 => cpu.registers[C] = self.ticks as u16,
            2 => self.message = cpu.registers[B],
            _ => {}
        }
    }

    fn advance(&mut self, cpu: &mut Cpu) {
        let due = ((cpu.cycles - self.started) * 60).checked_div(self.period * CYCLES_PER_SECOND);
        while Some(self.ticks) < due {
            self.ticks += 1;
            cpu.signal(self.message);
        }
    }
}
