//! The CPU and its devices, as the engine runs them.

use super::CYCLES_PER_SECOND;
use super::cpu::{Cpu, DeviceRegisters, Registers, Request};
use super::devices::{Awaited, Devices};
use super::memory::{self, Memory};
use super::operations::Operation;
use crate::machines::audr32::BOOT_ROM;
use crate::machines::audr32::isa::{self, IP, SP};
use crate::object::{Address, ByteOrder, Unit};
use crate::program::Output;
use crate::source::{Diagnostic, Place, Result};
use crate::target::system::{
    Arrival, Boot, Disk, Event, Fault, Frames, Properties, Register, Role, Saved, Screen, Shape, Stop, System, Tracker,
    World, mark,
};

static REGISTERS: [Register; isa::REGISTERS.len()] = {
    let mut registers = [Register { name: "", bits: 32, role: Role::General }; _];
    let mut number = 0;
    while number < isa::REGISTERS.len() {
        registers[number].name = isa::REGISTERS[number];
        number += 1;
    }
    registers[SP as usize].role = Role::Control;
    registers[IP as usize].role = Role::Counter;
    registers
};

#[derive(Clone)]
pub struct Computer {
    cpu: Cpu,
    devices: Devices,
}

/// A [`Computer`] without its memory.
struct State {
    registers: Registers,
    device_registers: DeviceRegisters,
    entry_stack: Option<u32>,
    has_drawn: bool,
    devices: Devices,
}

impl Computer {
    pub fn new(boot: &Boot, disk: Option<Disk>) -> Result<Self> {
        let cell_at = |address: i64| {
            let cell = u32::try_from(address).ok().and_then(memory::cell_of);
            cell.ok_or_else(|| {
                let error = Diagnostic::error(Place::Nowhere, format!("Audr32 has no memory at {}", Address(address)));
                error.help("a program goes in the 64 KiB of ROM at 0x40330000, or the 16 MiB of RAM at 0x330000")
            })
        };
        let mut memory = Memory::new();
        for segment in &boot.program.segments {
            for (address, &byte) in (segment.address.0..).zip(&segment.bytes) {
                let cell = cell_at(address)?;
                memory.bytes[cell as usize] = byte;
                memory.tracker.add_marks([cell], mark::SET | mark::PROGRAM);
            }
        }
        let entry = boot.start(Address(BOOT_ROM.into())).0;
        cell_at(entry)?;
        Ok(Self { cpu: Cpu::new(memory, entry as u32), devices: Devices::new(disk) })
    }

    fn run_loop<const WATCHED: bool>(&mut self, world: &mut dyn World, until: u64) -> Result<(), Stop> {
        let Self { cpu, devices } = self;
        while cpu.memory.tracker.cycles < until && !std::mem::take(&mut devices.display.has_worked_hard) {
            if cpu.memory.tracker.cycles >= devices.next_tick {
                devices.tick(cpu, world)?;
            }
            if devices.awaited.is_some() {
                cpu.memory.tracker.cycles = devices.next_tick;
                continue;
            }
            let ip = cpu.registers[IP];
            let arrival = memory::cell_of(ip).map_or(Arrival::Unset, |cell| cpu.memory.tracker.arrive::<WATCHED>(cell));
            let request = match arrival {
                Arrival::Run => cpu.step::<WATCHED>().map_err(Stop::Fault)?,
                Arrival::Stub | Arrival::Trap => {
                    cpu.memory.tracker.count_free_call();
                    cpu.ret::<WATCHED>()
                }
                Arrival::Stop => return Err(Stop::Reached),
                Arrival::Unset => return Err(Stop::Fault(Fault::RunsOff(Address(ip.into())))),
            };
            match request {
                None => {}
                Some(Request::Input { port }) => devices.input(port, cpu, world)?,
                Some(Request::Output { port, value }) => devices.output(port, value, cpu, world)?,
                Some(Request::Interrupt(number)) => devices.interrupt(number, cpu, world)?,
                Some(Request::Wait) => devices.awaited = Some(Awaited::AnyInterrupt),
                Some(Request::Spin) if devices.may_interrupt(world) => {}
                Some(Request::Spin | Request::End) => return Err(Stop::Ended(0)),
            }
        }
        Ok(())
    }
}

impl System for Computer {
    fn properties(&self) -> Properties {
        Properties {
            unit: Unit::Byte,
            byte_order: ByteOrder::HighFirst,
            registers: &REGISTERS,
            cycles_per_second: CYCLES_PER_SECOND,
            frames: Frames::Sixtieths,
            push_bits: 32,
            return_places: 1,
        }
    }

    fn tracker(&self) -> &Tracker {
        &self.cpu.memory.tracker
    }

    fn tracker_mut(&mut self) -> &mut Tracker {
        &mut self.cpu.memory.tracker
    }

    fn run(&mut self, world: &mut dyn World, until: u64) -> Stop {
        let outcome = if self.tracker().is_watched() {
            self.run_loop::<true>(world, until)
        } else {
            self.run_loop::<false>(world, until)
        };
        outcome.err().unwrap_or(Stop::Paused)
    }

    fn cell_of(&self, address: Address) -> Option<u32> {
        memory::cell_of(address.0.try_into().ok()?)
    }

    fn address_of(&self, cell: u32) -> Address {
        Address(memory::address_of(cell).into())
    }

    fn peek(&self, cell: u32) -> u16 {
        self.cpu.memory.bytes[cell as usize].into()
    }

    fn poke(&mut self, cell: u32, unit: u16) {
        self.cpu.memory.bytes[cell as usize] = unit as u8;
        self.tracker_mut().poke(cell);
    }

    fn register(&self, index: usize) -> u32 {
        self.cpu.registers[index as u8]
    }

    fn set_register(&mut self, index: usize, value: u32) {
        self.cpu.registers[index as u8] = value;
    }

    fn program_counter(&self) -> Address {
        Address(self.cpu.registers[IP].into())
    }

    fn stack_depth(&self) -> u32 {
        self.cpu.stack_depth()
    }

    fn push(&mut self, value: u32) {
        self.cpu.push::<true>(value);
    }

    fn call(&mut self, routine: Address, return_to: Address) {
        self.push(return_to.0 as u32);
        self.cpu.registers[IP] = routine.0 as u32;
        self.cpu.entry_stack = None;
        self.devices.awaited = None;
    }

    fn shape_at(&self, cell: u32) -> Shape {
        let address = memory::address_of(cell);
        self.cpu.decode(address).map_or(Shape { size: 1, is_conditional: false }, |instruction| Shape {
            size: instruction.end - address,
            is_conditional: matches!(instruction.operation, Operation::JumpIf(_)),
        })
    }

    fn duplicate(&self) -> Box<dyn System> {
        Box::new(self.clone())
    }

    fn save(&self) -> Saved {
        let Cpu { registers, device_registers, entry_stack, .. } = self.cpu;
        let has_drawn = self.cpu.memory.has_drawn;
        let state = State { registers, device_registers, entry_stack, has_drawn, devices: self.devices.clone() };
        Saved::new(state, self.devices.drive.disk.as_ref().map_or(0, Disk::bytes_written))
    }

    fn restore(&mut self, saved: &Saved) {
        let state: &State = saved.get();
        self.cpu.registers = state.registers;
        self.cpu.device_registers = state.device_registers;
        self.cpu.entry_stack = state.entry_stack;
        self.cpu.memory.has_drawn = state.has_drawn;
        self.devices.clone_from(&state.devices);
    }

    fn keep_media(&mut self, later: &Saved) {
        self.devices.drive.disk.clone_from(&later.get::<State>().devices.drive.disk);
    }

    fn screen(&self) -> Option<Screen> {
        Some(self.devices.display.screen(&self.cpu.memory))
    }

    fn uses_screen(&self) -> bool {
        self.devices.display.is_used(&self.cpu.memory)
    }

    fn handle(&mut self, event: Event) {
        self.devices.keyboard.handle(event);
    }

    fn written_files(&self) -> Vec<Output> {
        Vec::from_iter(self.devices.drive.disk.as_ref().and_then(Disk::changed_file))
    }
}
