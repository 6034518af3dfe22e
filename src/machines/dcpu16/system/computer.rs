//! The processor and its devices, as the engine runs them.
//!
//! Devices are not stepped with the processor. Each says when it next has something to do, and the loop compares one
//! number with the cycles. An interrupt is taken at the end of an instruction, so at a pause PC names what runs next.

use super::CYCLES_PER_SECOND;
use super::cpu::{Cpu, PC, REGISTER_COUNT, SP, SavedCpu};
use super::devices::Devices;
use super::execute::{Outcome, execute};
use crate::machines::dcpu16::isa::{Decoded, words_in};
use crate::object::{Address, ByteOrder, Unit};
use crate::program::Output;
use crate::target::system::{
    Arrival, Boot, Event, Fault, Frames, Properties, Register, Role, Saved, Screen, Shape, Stop, System, Tracker,
    World, mark,
};

const fn register(name: &'static str, role: Role) -> Register {
    Register { name, bits: 16, role }
}

/// In the order of [`Cpu::registers`].
static REGISTERS: [Register; REGISTER_COUNT] = [
    register("a", Role::General),
    register("b", Role::General),
    register("c", Role::General),
    register("x", Role::General),
    register("y", Role::General),
    register("z", Role::General),
    register("i", Role::General),
    register("j", Role::General),
    register("pc", Role::Counter),
    register("sp", Role::Control),
    register("ex", Role::General),
    register("ia", Role::Control),
];

#[derive(Clone)]
pub struct Computer {
    cpu: Cpu,
    devices: Devices,
    /// The cycle from which a device or a waiting interrupt needs attention.
    next_event: u64,
    /// SP as the entry found it. Absent once a routine has been called from outside.
    entry_stack: Option<u16>,
}

/// A [`Computer`] without its memory.
struct State {
    cpu: SavedCpu,
    devices: Devices,
    next_event: u64,
    entry_stack: Option<u16>,
}

impl Computer {
    pub fn new(boot: &Boot, devices: Devices) -> Self {
        let mut cpu = Cpu::new();
        for range in &boot.program.zeroed {
            cpu.tracker.add_marks((range.start.0..range.end.0).map(|address| (address as u16).into()), mark::SET);
        }
        for segment in &boot.program.segments {
            for (address, word) in (segment.address.0..).zip(words_in(&segment.bytes)) {
                let address = address as u16;
                cpu.memory[usize::from(address)] = word;
                cpu.tracker.add_marks([address.into()], mark::SET | mark::PROGRAM);
            }
        }
        cpu[PC] = boot.start(Address(0)).0 as u16;
        Self { cpu, devices, next_event: u64::MAX, entry_stack: Some(0) }
    }

    fn run_loop<const WATCHED: bool>(&mut self, world: &mut dyn World, until: u64) -> Stop {
        while self.cpu.tracker.cycles < until {
            let pc = self.cpu[PC];
            let outcome = match self.cpu.tracker.arrive::<WATCHED>(pc.into()) {
                Arrival::Run => match execute::<WATCHED>(&mut self.cpu, &mut self.devices, world, self.entry_stack) {
                    Ok(outcome) => outcome,
                    Err(fault) => return Stop::Fault(*fault),
                },
                Arrival::Stub | Arrival::Trap => self.return_from_stub::<WATCHED>(),
                Arrival::Stop => return Stop::Reached,
                Arrival::Unset => return Stop::Fault(Fault::RunsOff(Address(pc.into()))),
            };
            if (outcome != Outcome::Ordinary || self.cpu.tracker.cycles >= self.next_event)
                && let Some(stop) = self.attend::<WATCHED>(outcome, world)
            {
                return stop;
            }
        }
        Stop::Paused
    }

    /// What happens between two instructions, when anything does.
    #[inline(never)]
    fn attend<const WATCHED: bool>(&mut self, outcome: Outcome, world: &mut dyn World) -> Option<Stop> {
        if outcome == Outcome::Ended || (outcome == Outcome::Spun && !self.awaits_interrupt(world)) {
            self.devices.finish_transfers(&mut self.cpu);
            return Some(Stop::Ended(0));
        }
        let next_event = self.devices.advance(&mut self.cpu, world, outcome == Outcome::Spun);
        if let Err(fault) = self.cpu.check_queue() {
            return Some(Stop::Fault(fault));
        }
        self.cpu.take_interrupt::<WATCHED>();
        self.next_event = if self.cpu.has_interrupt_due() { 0 } else { next_event };
        None
    }

    fn awaits_interrupt(&self, world: &mut dyn World) -> bool {
        self.cpu.takes_interrupts() && (self.cpu.has_interrupt_due() || self.devices.may_interrupt(world))
    }

    #[cold]
    fn return_from_stub<const WATCHED: bool>(&mut self) -> Outcome {
        if self.entry_stack == Some(self.cpu[SP]) {
            return Outcome::Ended;
        }
        self.cpu.tracker.count_free_call();
        self.cpu.return_from_call::<WATCHED>();
        Outcome::Ordinary
    }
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
            return_places: 1,
        }
    }

    fn tracker(&self) -> &Tracker {
        &self.cpu.tracker
    }

    fn tracker_mut(&mut self) -> &mut Tracker {
        &mut self.cpu.tracker
    }

    fn run(&mut self, world: &mut dyn World, until: u64) -> Stop {
        // A test may have pushed, or set SP, since the program was loaded.
        if self.cpu.tracker.instructions == 0 && self.entry_stack.is_some() {
            self.entry_stack = Some(self.cpu[SP]);
        }
        if self.cpu.tracker.is_watched() {
            self.run_loop::<true>(world, until)
        } else {
            self.run_loop::<false>(world, until)
        }
    }

    fn peek(&self, cell: u32) -> u16 {
        self.cpu.peek(cell as u16)
    }

    fn poke(&mut self, cell: u32, unit: u16) {
        self.cpu.memory[cell as usize] = unit;
        self.cpu.tracker.poke(cell);
    }

    fn register(&self, index: usize) -> u32 {
        self.cpu[index].into()
    }

    fn set_register(&mut self, index: usize, value: u32) {
        self.cpu[index] = value as u16;
    }

    fn program_counter(&self) -> Address {
        Address(self.cpu[PC].into())
    }

    fn stack_depth(&self) -> u32 {
        self.cpu.stack_depth()
    }

    fn push(&mut self, value: u32) {
        self.cpu[SP] = self.cpu[SP].wrapping_sub(1);
        self.poke(self.cpu[SP].into(), value as u16);
    }

    fn call(&mut self, routine: Address, return_to: Address) {
        self.push(return_to.0 as u32);
        self.cpu[PC] = routine.0 as u16;
        self.entry_stack = None;
    }

    fn shape_at(&self, cell: u32) -> Shape {
        let instruction = Decoded::from(self.peek(cell));
        Shape { size: instruction.size().into(), is_conditional: instruction.opcode.is_test() }
    }

    fn duplicate(&self) -> Box<dyn System> {
        Box::new(self.clone())
    }

    fn save(&self) -> Saved {
        let Self { cpu, devices, next_event, entry_stack } = self;
        let state =
            State { cpu: cpu.save(), devices: devices.clone(), next_event: *next_event, entry_stack: *entry_stack };
        Saved::new(state, devices.bytes_written())
    }

    fn restore(&mut self, saved: &Saved) {
        let state: &State = saved.get();
        self.cpu.restore(&state.cpu);
        self.devices.restore(&state.devices);
        self.next_event = state.next_event;
        self.entry_stack = state.entry_stack;
    }

    fn keep_media(&mut self, later: &Saved) {
        self.devices.keep_disks(&later.get::<State>().devices);
    }

    fn screen(&self) -> Option<Screen> {
        self.devices.display().map(|display| display.screen(&self.cpu))
    }

    fn uses_screen(&self) -> bool {
        self.devices.display().is_some_and(|display| display.has_been_used())
    }

    fn parting_text(&self) -> Vec<u8> {
        self.devices.display().map(|display| display.text(&self.cpu)).unwrap_or_default()
    }

    fn handle(&mut self, event: Event) {
        self.devices.handle(event, &mut self.cpu);
        self.next_event = 0;
    }

    fn written_files(&self) -> Vec<Output> {
        self.devices.changed_disks()
    }
}
