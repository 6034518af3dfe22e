//! The generic clock.

use super::Identity;
use crate::machines::dcpu16::system::CYCLES_PER_SECOND;
use crate::machines::dcpu16::system::cpu::{A, B, C, Cpu};

pub(super) const IDENTITY: Identity = Identity { id: 0x12d0_b402, version: 1, maker: 0 };

const SET_PERIOD: u16 = 0;
const GET_TICKS: u16 = 1;
const SET_MESSAGE: u16 = 2;

#[derive(Clone, Default)]
pub struct Clock {
    /// In sixtieths of a second. At 0 the clock stands.
    period: u16,
    /// The cycle at which the period was set.
    started: u64,
    ticks: u64,
    message: u16,
}

impl Clock {
    pub fn command(&mut self, cpu: &mut Cpu, now: u64) {
        match cpu[A] {
            SET_PERIOD => *self = Self { period: cpu[B], started: now, ticks: 0, message: self.message },
            GET_TICKS => cpu[C] = self.ticks as u16,
            SET_MESSAGE => self.message = cpu[B],
            _ => {}
        }
    }

    /// Gives the cycle of the next tick.
    pub fn advance(&mut self, cpu: &mut Cpu) -> Option<u64> {
        while self.next_tick()? <= cpu.tracker.cycles {
            self.ticks += 1;
            cpu.signal(self.message);
        }
        self.next_tick()
    }

    /// A period is no whole number of cycles, so each tick is counted from the start.
    fn next_tick(&self) -> Option<u64> {
        let sixtieths = (self.ticks + 1) * u64::from(self.period);
        (self.period != 0).then(|| self.started + (sixtieths * CYCLES_PER_SECOND).div_ceil(60))
    }

    pub fn may_interrupt(&self) -> bool {
        self.period != 0 && self.message != 0
    }
}
