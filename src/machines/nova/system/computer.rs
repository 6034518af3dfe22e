//! The CPU and its devices, as the engine runs them: input and output, traps and interrupts.

use std::sync::Arc;

use super::CYCLES_PER_SECOND;
use super::cpu::{self, ADDRESS, Cpu, Exit, RETURN_PLACES, Registers};
use super::devices::{Device, Devices};
use super::extended::{self, Extensions};
use crate::machines::nova::isa::memory_map::{MEMORY_WORDS, ZERO_PAGE_WORDS};
use crate::machines::nova::isa::{self, AC_SHIFT, CPU_DEVICE, TRAP};
use crate::object::{Address, ByteOrder, Unit};
use crate::program::Output;
use crate::source::{Diagnostic, Place, Result};
use crate::target::system::{
    Arrival, Boot, Fault, Frames, Input, Properties, Register, Role, Saved, Shape, Stop, System, Tracker, Typing,
    World, mark,
};

/// The words that keep the way back from a handler, and those through which the CPU jumps to one.
const INTERRUPTED_AT: u16 = 0;
const INTERRUPT_VECTOR: u16 = 1;
const STACK_VECTOR: u16 = 3;
const TRAPPED_AT: u16 = 0o46;
const TRAP_VECTOR: u16 = 0o47;

/// What bits 8 to 10 of an instruction transfer.
const DIA: u16 = 1;
const DOA: u16 = 2;
const DIB: u16 = 3;
const DOB: u16 = 4;
const DIC: u16 = 5;
const DOC: u16 = 6;
const SKIP: u16 = 7;
/// The pulses of bits 6 and 7.
const START: u16 = 1;
const CLEAR: u16 = 2;

static REGISTERS: [Register; 8] = [
    Register { name: "ac0", bits: 16, role: Role::General },
    Register { name: "ac1", bits: 16, role: Role::General },
    Register { name: "ac2", bits: 16, role: Role::General },
    Register { name: "ac3", bits: 16, role: Role::General },
    Register { name: "carry", bits: 1, role: Role::General },
    Register { name: "pc", bits: 15, role: Role::Counter },
    Register { name: "sp", bits: 15, role: Role::Control },
    Register { name: "fp", bits: 15, role: Role::Control },
];

#[derive(Clone)]
pub struct Computer {
    cpu: Cpu,
    extensions: Arc<Extensions>,
    devices: Devices,
    interrupts: Interrupts,
}

/// What can change in a [`Computer`], but for its memory.
type State = (Registers, Devices, Interrupts);

#[derive(Clone, Copy, Default)]
struct Interrupts {
    /// The cycle from which they are taken, if they are on. That is one instruction after `INTEN`.
    on_from: Option<u64>,
    has_stack_overflowed: bool,
}

impl Computer {
    pub fn new(boot: &Boot, devices: Devices) -> Result<Self> {
        let refuse = |message| Err(Diagnostic::error(Place::Nowhere, message));
        let program = boot.program;
        let model = isa::Cpu::named(program.cpu).unwrap_or(isa::Cpu::Nova4);
        let mut memory = Box::new([0; MEMORY_WORDS as usize]);
        let mut tracker = Tracker::new(memory.len());
        for range in &program.zeroed {
            tracker.add_marks(range.start.0 as u32..range.end.0 as u32, mark::SET);
        }
        for segment in &program.segments {
            for (address, &word) in (segment.address.0..).zip(segment.bytes.as_chunks().0) {
                let Some(cell) = memory.get_mut(address as usize) else {
                    return refuse(format!("the Nova has no memory at {}", Address(address)));
                };
                *cell = u16::from_be_bytes(word);
                tracker.add_marks([address as u32], mark::SET | mark::PROGRAM);
            }
        }
        let entry = boot.start(Address(ZERO_PAGE_WORDS.into()));
        if !(0..MEMORY_WORDS.into()).contains(&entry.0) {
            return refuse(format!("the CPU cannot reach the entry, {entry}"));
        }
        let free = || boot.largest_gap(Address(ZERO_PAGE_WORDS.into())..Address(MEMORY_WORDS.into())).start;
        let sp = program.stack.unwrap_or_else(free).0 as u16 & ADDRESS;
        let registers = Registers { pc: entry.0 as u16, sp, fp: sp, ..Registers::default() };
        Ok(Self {
            cpu: Cpu { registers, memory, tracker, has_traps: model.has_traps() },
            extensions: Arc::new(Extensions::of(model)),
            devices,
            interrupts: Interrupts::default(),
        })
    }

    /// Runs the CPU until anything else needs attention, and sees to that.
    fn run_stretch(&mut self, world: &mut dyn World, until: u64) -> Result<(), Stop> {
        let until = until.min(self.attend(world)?);
        let cpu = &mut self.cpu;
        match if cpu.tracker.is_watched() { cpu.run::<true>(until) } else { cpu.run::<false>(until) } {
            Exit::Paused => Ok(()),
            Exit::Arrived => match cpu.tracker.arrival_at(cpu.registers.pc.into()) {
                Arrival::Run => Ok(()),
                Arrival::Stop => Err(Stop::Reached),
                Arrival::Unset => Err(Stop::Fault(Fault::RunsOff(Address(cpu.registers.pc.into())))),
                Arrival::Stub | Arrival::Trap => {
                    cpu.registers.pc = cpu.registers.ac[3] & ADDRESS;
                    cpu.tracker.jump_with_link::<true>(cpu.registers.pc.into(), RETURN_PLACES);
                    cpu.tracker.count_free_call();
                    Ok(())
                }
            },
            Exit::Special => {
                let next = cpu.registers.pc;
                let word = cpu.memory[usize::from(next.wrapping_sub(1) & ADDRESS)];
                let outcome = self.run_special(word, world);
                if !matches!(outcome, Err(Stop::Fault(_))) {
                    self.cpu.tracker.finish::<true>(1, next.into());
                }
                outcome
            }
            Exit::Spun if self.interrupts.on_from.is_none() => Err(Stop::Ended(0)),
            Exit::Spun if self.interrupts.has_stack_overflowed || self.devices.will_interrupt() => Ok(()),
            Exit::Spun => match self.devices.awaited_key(world) {
                Input::Byte(_) => Ok(()),
                Input::NotYet => Err(Stop::Waiting),
                Input::Ended => Err(Stop::Ended(0)),
            },
            Exit::EndlessIndirection => Err(endless_indirection()),
        }
    }

    /// Lets the devices catch up, and takes an interrupt. Gives the cycle at which to do that again.
    fn attend(&mut self, world: &mut dyn World) -> Result<u64, Stop> {
        let now = self.cpu.tracker.cycles;
        let next_due = self.devices.advance(now);
        let Some(on_from) = self.interrupts.on_from else { return Ok(next_due) };
        if now < on_from {
            return Ok(on_from);
        }
        let next_key = self.devices.type_for_interrupt(now, world);
        let is_of_stack = std::mem::take(&mut self.interrupts.has_stack_overflowed);
        if is_of_stack || self.devices.interrupting().is_some() {
            self.interrupts.on_from = None;
            let vector = if is_of_stack { STACK_VECTOR } else { INTERRUPT_VECTOR };
            self.cpu.enter_handler(self.cpu.registers.pc, INTERRUPTED_AT, vector).ok_or_else(endless_indirection)?;
        }
        Ok(next_due.min(next_key))
    }

    fn run_special(&mut self, word: u16, world: &mut dyn World) -> Result<(), Stop> {
        if word >= TRAP {
            let own_address = self.cpu.registers.pc.wrapping_sub(1) & ADDRESS;
            return self.cpu.enter_handler(own_address, TRAPPED_AT, TRAP_VECTOR).ok_or_else(endless_indirection);
        }
        let transfer =
            Transfer { kind: word >> 8 & 7, pulse: word >> 6 & 3, accumulator: usize::from(word >> AC_SHIFT & 3) };
        match word & 0o77 {
            // No device has this code, so `NIO 0` is a way to do nothing.
            0 if transfer.kind == 0 => Ok(()),
            extended::DEVICE => {
                self.interrupts.has_stack_overflowed |=
                    self.extensions.execute(word, &mut self.cpu).map_err(Stop::Fault)?;
                Ok(())
            }
            CPU_DEVICE => self.control(transfer),
            code => {
                let help = "polyasm has the devices TTI, TTO, PTR, PTP and RTC";
                let device =
                    Device::with_code(code).ok_or_else(|| Stop::unsupported("device", code.into(), Some(help)))?;
                self.use_device(device, transfer, world)
            }
        }
    }

    /// The CPU as a device. Its busy flag says that interrupts are on, and its done flag that the power fails.
    fn control(&mut self, transfer: Transfer) -> Result<(), Stop> {
        let accumulator = &mut self.cpu.registers.ac[transfer.accumulator];
        match transfer.kind {
            SKIP => {
                self.skip_on(transfer, self.interrupts.on_from.is_some(), false);
                return Ok(());
            }
            // The switches of the front panel are all down.
            DIA => *accumulator = 0,
            DIB => *accumulator = self.devices.interrupting().unwrap_or(0),
            DOB => self.devices.mask = *accumulator,
            DIC => {
                self.devices.reset();
                self.interrupts = Interrupts::default();
            }
            DOC => return Err(Stop::Ended(0)),
            _ => {}
        }
        match transfer.pulse {
            START => self.interrupts.on_from = Some(self.cpu.tracker.cycles + 2),
            CLEAR => self.interrupts.on_from = None,
            _ => {}
        }
        Ok(())
    }

    fn use_device(&mut self, device: Device, transfer: Transfer, world: &mut dyn World) -> Result<(), Stop> {
        let now = self.cpu.tracker.cycles;
        if transfer.kind == SKIP {
            let input = if device == Device::Keyboard { self.devices.type_key(now, world) } else { None };
            let state = *self.devices.state(device);
            self.skip_on(transfer, state.is_busy, state.is_done);
            let Cpu { registers, memory, tracker, .. } = &mut self.cpu;
            let only_waits = input == Some(Input::Ended) && tracker.poll_in_vain(world, (registers, memory));
            return if only_waits { Err(Stop::Ended(0)) } else { Ok(()) };
        }
        let is_input = matches!(device, Device::Keyboard | Device::Reader);
        let buffer = &mut self.devices.state(device).buffer;
        let accumulator = &mut self.cpu.registers.ac[transfer.accumulator];
        match transfer.kind {
            DIA if is_input => *accumulator = (*buffer).into(),
            DIA | DIB | DIC => *accumulator = 0,
            DOA if !is_input => *buffer = *accumulator as u8,
            _ => {}
        }
        match transfer.pulse {
            START => self.devices.start(device, now, world),
            CLEAR => self.devices.clear(device),
            _ => {}
        }
        Ok(())
    }

    /// `SKPBN`, `SKPBZ`, `SKPDN` or `SKPDZ`.
    fn skip_on(&mut self, transfer: Transfer, is_busy: bool, is_done: bool) {
        let skips = [is_busy, !is_busy, is_done, !is_done][usize::from(transfer.pulse)];
        self.cpu.tracker.branch::<true>(skips);
        if skips {
            self.cpu.skip();
        }
    }
}

/// The fields of an instruction of input or output.
#[derive(Clone, Copy)]
struct Transfer {
    kind: u16,
    pulse: u16,
    accumulator: usize,
}

fn endless_indirection() -> Stop {
    Stop::Fault(Fault::IllegalInstruction("its chain of indirect addresses has no end".into()))
}

impl System for Computer {
    fn properties(&self) -> Properties {
        Properties {
            unit: Unit::Word,
            byte_order: ByteOrder::HighFirst,
            registers: &REGISTERS,
            cycles_per_second: CYCLES_PER_SECOND,
            frames: Frames::Sixtieths,
            push_bits: 16,
            return_places: RETURN_PLACES,
        }
    }

    fn tracker(&self) -> &Tracker {
        &self.cpu.tracker
    }

    fn tracker_mut(&mut self) -> &mut Tracker {
        &mut self.cpu.tracker
    }

    fn run(&mut self, world: &mut dyn World, until: u64) -> Stop {
        while self.cpu.tracker.cycles < until {
            if let Err(stop) = self.run_stretch(world, until) {
                return stop;
            }
        }
        Stop::Paused
    }

    fn peek(&self, cell: u32) -> u16 {
        self.cpu.memory[cell as usize]
    }

    fn poke(&mut self, cell: u32, unit: u16) {
        self.cpu.memory[cell as usize] = unit;
        self.cpu.tracker.poke(cell);
    }

    fn register(&self, index: usize) -> u32 {
        let Registers { ac: [ac0, ac1, ac2, ac3], carry, pc, sp, fp } = self.cpu.registers;
        [ac0, ac1, ac2, ac3, carry.into(), pc, sp, fp][index].into()
    }

    fn set_register(&mut self, index: usize, value: u32) {
        let registers = &mut self.cpu.registers;
        let value = (value & REGISTERS[index].mask()) as u16;
        match index {
            0..4 => registers.ac[index] = value,
            4 => registers.carry = value != 0,
            5 => registers.pc = value,
            6 => registers.sp = value,
            _ => registers.fp = value,
        }
    }

    fn program_counter(&self) -> Address {
        Address(self.cpu.registers.pc.into())
    }

    fn stack_depth(&self) -> u32 {
        self.cpu.registers.sp.into()
    }

    fn push(&mut self, value: u32) {
        self.cpu.push(value as u16);
    }

    fn call(&mut self, routine: Address, return_to: Address) {
        self.cpu.registers.ac[3] = return_to.0 as u16;
        self.cpu.registers.pc = routine.0 as u16;
    }

    fn shape_at(&self, cell: u32) -> Shape {
        let word = self.peek(cell);
        let is_extended = cpu::is_input_or_output(word) && word & 0o77 == extended::DEVICE;
        Shape { size: 1, is_conditional: cpu::is_conditional(word) && !is_extended }
    }

    fn duplicate(&self) -> Box<dyn System> {
        Box::new(self.clone())
    }

    fn save(&self) -> Saved {
        let state: State = (self.cpu.registers, self.devices.clone(), self.interrupts);
        Saved::new(state, self.devices.punched.as_ref().map_or(0, |tape| tape.bytes.len()))
    }

    fn restore(&mut self, saved: &Saved) {
        let (registers, devices, interrupts): &State = saved.get();
        self.cpu.registers = *registers;
        self.devices.clone_from(devices);
        self.interrupts = *interrupts;
    }

    fn keep_media(&mut self, later: &Saved) {
        let (_, devices, _): &State = later.get();
        self.devices.punched.clone_from(&devices.punched);
    }

    fn typing(&self) -> Typing {
        Typing::Keys { enter: b'\r' }
    }

    fn written_files(&self) -> Vec<Output> {
        Vec::from_iter(self.devices.punched.clone())
    }
}
