//! A DCPU-16 1.7 with its standard devices. It shares no code with the assembler, and so can judge it.

mod clock;
mod cpu;
mod display;
mod drive;
mod keyboard;

use std::any::Any;

pub use self::clock::Clock;
pub use self::cpu::{A, B, C, Cpu, Fault, I, J, X, Y, Z};
pub use self::display::Display;
pub use self::drive::{Disk, Drive};
pub use self::keyboard::Keyboard;

pub const CYCLES_PER_SECOND: u64 = 100_000;

/// What `hwq` reports.
pub struct Identity {
    pub id: u32,
    pub version: u16,
    pub maker: u32,
}

pub trait Device: Any {
    fn identity(&self) -> Identity;

    /// Carries out the command in A.
    fn command(&mut self, cpu: &mut Cpu);

    /// Catches up with the processor's count of cycles.
    fn advance(&mut self, _cpu: &mut Cpu) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// An instruction jumped to itself.
    Halted,
    OutOfTime,
    Fault(Fault),
}

pub struct Computer {
    pub cpu: Cpu,
    devices: Vec<Box<dyn Device>>,
}

impl Computer {
    /// With `image`, high byte first, at address 0.
    pub fn new(image: &[u8]) -> Self {
        let mut cpu = Cpu::default();
        cpu.store(0, &words_of(image));
        Self { cpu, devices: Vec::new() }
    }

    pub fn with(mut self, device: impl Device) -> Self {
        self.devices.push(Box::new(device));
        self
    }

    #[track_caller]
    pub fn device<D: Device>(&mut self, number: usize) -> &mut D {
        (self.devices[number].as_mut() as &mut dyn Any).downcast_mut().expect("the device is of another kind")
    }

    /// Runs one instruction, or skips one.
    pub fn step(&mut self) -> Option<Stop> {
        let outcome = self.cpu.step(&mut self.devices);
        for device in &mut self.devices {
            device.advance(&mut self.cpu);
        }
        outcome.map_or_else(|fault| Some(Stop::Fault(fault)), |is_halted| is_halted.then_some(Stop::Halted))
    }

    /// Runs to a halt, for at most this many more cycles.
    pub fn run(&mut self, cycles: u64) -> Stop {
        let end = self.cpu.cycles + cycles;
        while self.cpu.cycles < end {
            if let Some(stop) = self.step() {
                return stop;
            }
        }
        Stop::OutOfTime
    }

    /// The text on the display that has this number.
    pub fn screen(&mut self, number: usize) -> Vec<String> {
        let display = *self.device::<Display>(number);
        display.text(&self.cpu)
    }
}

fn words_of(bytes: &[u8]) -> Vec<u16> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect()
}
