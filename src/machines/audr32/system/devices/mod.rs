//! The ports, the services behind `int`, and the table of handlers.

mod clock;
mod drive;
mod keyboard;
mod screen;

use self::clock::Clock;
use self::drive::Drive;
use self::keyboard::Keyboard;
use self::screen::Display;
use super::CYCLES_PER_SECOND;
use super::cpu::Cpu;
use crate::machines::audr32::isa::REGISTERS;
use crate::target::system::{Disk, Input, Stop, World};

/// The devices are looked at once a millisecond.
pub const TICK_CYCLES: u64 = CYCLES_PER_SECOND / 1000;

const SERIAL_PORT: u16 = 0x10;
const KEYBOARD_PORT: u16 = 0x20;
const WAIT_PORT: u16 = 0x3a;
const HANDLERS_PORT: u16 = 0x3b;
const CLOCK_VALUE_PORT: u16 = 0x40;
const CLOCK_COMMAND_PORT: u16 = 0x41;
const DISK_COMMAND_PORT: u16 = 0x59;
const DISK_A_PORT: u16 = 0x5a;
const DISK_B_PORT: u16 = 0x5b;
const POWER_PORT: u16 = 0x60;
const SCREEN_MODE_PORT: u16 = 0x70;

/// The numbers of interrupts.
const KEY: u32 = 0x01;
const CLOCK: u32 = 0x03;
const DISK_SERVICE: u32 = 0x05;
const DISK_DONE: u32 = 0x0e;
const SCREEN_SERVICE: u32 = 0x10;
const HANDLERS_SERVICE: u32 = 0x14;
const KEYBOARD_SERVICE: u32 = 0x16;
const INTERRUPTS: usize = 65;

/// Indices of [`Cpu::device_registers`].
const HAS_DISK: usize = 1;
const SCREEN_MODE: usize = 3;
const TIME: usize = 4;
const CLOCK_INTERVAL: usize = 5;
const START_TIME: usize = 6;

/// The registers that the services use.
const AX: u8 = register("ax");
const BX: u8 = register("bx");
const CX: u8 = register("cx");
const DX: u8 = register("dx");
const SI: u8 = register("si");
const R8: u8 = register("r8");
const R9: u8 = register("r9");
const R10: u8 = register("r10");

const fn register(name: &str) -> u8 {
    let mut number = 0;
    while !REGISTERS[number].eq_ignore_ascii_case(name) {
        number += 1;
    }
    number as u8
}

/// What the CPU stands still for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaited {
    AnyInterrupt,
    Interrupt(u32),
    Cycle(u64),
}

#[derive(Clone)]
pub struct Devices {
    pub display: Display,
    pub keyboard: Keyboard,
    pub drive: Drive,
    clock: Clock,
    handlers: [Option<u32>; INTERRUPTS],
    pub awaited: Option<Awaited>,
    pub next_tick: u64,
}

impl Devices {
    pub fn new(disk: Option<Disk>) -> Self {
        Self {
            display: Display::new(),
            keyboard: Keyboard::new(),
            drive: Drive::new(disk),
            clock: Clock::default(),
            handlers: [None; _],
            awaited: None,
            next_tick: 0,
        }
    }

    pub fn input(&mut self, port: u16, cpu: &mut Cpu, world: &mut dyn World) -> Result<(), Stop> {
        cpu.registers[DX] = match port {
            SERIAL_PORT => u32::MAX,
            KEYBOARD_PORT => self.keyboard.take(cpu, world)?.scan_code.into(),
            CLOCK_VALUE_PORT => self.clock.value,
            DISK_A_PORT => self.drive.arguments[0],
            DISK_B_PORT => self.drive.arguments[1],
            SCREEN_MODE_PORT => self.display.mode,
            WAIT_PORT | HANDLERS_PORT | CLOCK_COMMAND_PORT | DISK_COMMAND_PORT | POWER_PORT => 0,
            _ => return Err(absent(port)),
        };
        Ok(())
    }

    pub fn output(&mut self, port: u16, value: u32, cpu: &mut Cpu, world: &mut dyn World) -> Result<(), Stop> {
        match port {
            SERIAL_PORT => world.print(value as u8),
            WAIT_PORT if matches!(value, KEY | CLOCK) => self.awaited = Some(Awaited::Interrupt(value)),
            WAIT_PORT => {
                return Err(Stop::unsupported("a wait for interrupt", value, Some("only 1 and 3 come by themselves")));
            }
            HANDLERS_PORT => self.install_handlers(value, cpu),
            CLOCK_VALUE_PORT => self.clock.value = value,
            CLOCK_COMMAND_PORT => self.awaited = self.clock.command(value, cpu.memory.tracker.cycles, world),
            DISK_COMMAND_PORT => {
                if self.drive.command(value, &mut cpu.memory) {
                    self.raise(DISK_DONE, cpu);
                }
            }
            DISK_A_PORT => self.drive.arguments[0] = value,
            DISK_B_PORT => self.drive.arguments[1] = value,
            POWER_PORT if value == 0 => return Err(Stop::Ended(0)),
            SCREEN_MODE_PORT => self.display.switch_to(value, &mut cpu.memory),
            KEYBOARD_PORT | POWER_PORT => {}
            _ => return Err(absent(port)),
        }
        self.show_state(cpu);
        Ok(())
    }

    /// `int`: the service, if there is one, and then the handler.
    pub fn interrupt(&mut self, number: u32, cpu: &mut Cpu, world: &mut dyn World) -> Result<(), Stop> {
        match number {
            DISK_SERVICE => self.drive.serve(cpu),
            SCREEN_SERVICE => self.display.serve(cpu, world),
            HANDLERS_SERVICE if cpu.registers[R10] == 1 => self.install_handlers(cpu.registers[DX], cpu),
            KEYBOARD_SERVICE => self.keyboard.serve(cpu, world)?,
            _ => {}
        }
        self.show_state(cpu);
        self.raise(number, cpu);
        Ok(())
    }

    /// A millisecond has passed.
    pub fn tick(&mut self, cpu: &mut Cpu, world: &mut dyn World) -> Result<(), Stop> {
        let now = cpu.memory.tracker.cycles;
        self.next_tick = (now + 1).next_multiple_of(TICK_CYCLES);
        self.awaited.take_if(|awaited| matches!(*awaited, Awaited::Cycle(end) if end <= now));
        let [time, start] = self.clock.times(now, world);
        cpu.device_registers[TIME] = time;
        cpu.device_registers[START_TIME] = start;
        self.show_state(cpu);
        if now > 0 && self.clock.tick() {
            self.raise(CLOCK, cpu);
        }
        let waits_for_key = self.awaited == Some(Awaited::Interrupt(KEY));
        if self.handler(KEY).is_some() || waits_for_key {
            match self.keyboard.type_for_interrupt(waits_for_key, world) {
                Input::Byte(_) => self.raise(KEY, cpu),
                Input::NotYet if waits_for_key => return Err(Stop::Waiting),
                Input::Ended if waits_for_key => return Err(Stop::Ended(0)),
                Input::NotYet | Input::Ended => {}
            }
        }
        Ok(())
    }

    /// Whether a handler will be called, if the program does nothing more.
    pub fn may_interrupt(&self, world: &mut dyn World) -> bool {
        self.handler(CLOCK).is_some() || (self.handler(KEY).is_some() && self.keyboard.may_interrupt(world))
    }

    fn handler(&self, number: u32) -> Option<u32> {
        *self.handlers.get(number as usize)?
    }

    fn raise(&mut self, number: u32, cpu: &mut Cpu) {
        self.awaited.take_if(|awaited| [Awaited::AnyInterrupt, Awaited::Interrupt(number)].contains(awaited));
        // The VM stands still as a whole while a port makes it wait.
        if let Some(routine) = self.handler(number).filter(|_| self.awaited.is_none()) {
            cpu.call::<true>(routine);
        }
    }

    /// The table has its length in bytes, and then each interrupt's number with the address of its handler.
    fn install_handlers(&mut self, table: u32, cpu: &mut Cpu) {
        const ENTRY_BYTES: usize = 5;
        for offset in (0..cpu.memory.peek(table)).step_by(ENTRY_BYTES) {
            let entry = table.wrapping_add(1).wrapping_add(offset.into());
            if let Some(handler) = self.handlers.get_mut(usize::from(cpu.memory.peek(entry))) {
                *handler = Some(cpu.memory.read::<true>(entry.wrapping_add(1), 4));
            }
        }
    }

    /// Fills in the device registers that a program can read as memory.
    fn show_state(&self, cpu: &mut Cpu) {
        cpu.device_registers[HAS_DISK] = self.drive.disk.is_some().into();
        cpu.device_registers[SCREEN_MODE] = self.display.mode;
        cpu.device_registers[CLOCK_INTERVAL] = self.clock.interval;
    }
}

fn absent(port: u16) -> Stop {
    let help = match port {
        0x89..=0x8b => Some("this is the VM's sound, which polyasm lacks"),
        0x90 | 0x9a => Some("this is the VM's floating-point unit, which polyasm lacks"),
        _ => None,
    };
    Stop::unsupported("port", port.into(), help)
}
