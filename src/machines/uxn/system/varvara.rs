//! The Varvara computer, as the engine sees it.
//!
//! Uxn has no interrupts. A *vector* runs to its `BRK`, and only then may a device start another. So a run is a row of
//! vectors, and it ends when no device can start one any more.

use super::cpu::{Cpu, Exit, Transfer};
use super::devices::{Bus, Devices, Next};
use super::memory::{Expansion, PAGE_SIZE, Page, Ram};
use crate::machines::uxn::isa::effect::{RETURN_STACK, WORKING_STACK};
use crate::machines::uxn::isa::{JCI, OPERATION, RESET, operand_size, operation};
use crate::object::{Address, ByteOrder, Unit};
use crate::source::{Diagnostic, Place, Result};
use crate::target::system::{
    Boot, Event, Frames, Properties, Register, Role, Saved, Screen, Shape, Stop, System, Tracker, Typing, World, mark,
};

/// Uxn has no timing of its own, so each instruction is one cycle.
pub const CYCLES_PER_SECOND: u64 = 1_000_000;
/// One `DEO` can fill megabytes. After devices have handled so many bytes, a run pauses before its cycles are used up.
const MOST_WORK: usize = 1 << 26;

#[derive(Clone)]
pub struct Varvara {
    cpu: Cpu,
    ram: Box<Page>,
    tracker: Tracker,
    devices: Devices,
    /// No vector runs.
    is_idle: bool,
}

impl Varvara {
    pub fn boot(boot: &Boot) -> Result<Self> {
        let refuse = |message| Diagnostic::error(Place::Nowhere, message);
        let mut ram = Box::new([0; PAGE_SIZE]);
        let mut expansion = Expansion::new();
        let mut tracker = Tracker::new(PAGE_SIZE);
        // Programs rely on the zeros that a ROM leaves out.
        tracker.add_marks(0..tracker.cell_count(), mark::SET);
        for segment in &boot.program.segments {
            let Ok(start) = u32::try_from(segment.address.0).map(|start| start as usize) else {
                return Err(refuse(format!("Varvara has no memory at {}", segment.address)));
            };
            let room = &mut ram[start.min(PAGE_SIZE)..];
            let (near, far) = segment.bytes.split_at(room.len().min(segment.bytes.len()));
            room[..near.len()].copy_from_slice(near);
            tracker.add_marks((start..start + near.len()).map(|cell| cell as u32), mark::PROGRAM);
            expansion.load(start.saturating_sub(PAGE_SIZE), far);
        }
        let entry = boot.start(Address(RESET.into()));
        let entry = u16::try_from(entry.0).map_err(|_| refuse(format!("the CPU cannot reach the entry, {entry}")))?;
        let devices = Devices::new(expansion, boot.arguments, boot.has_frames);
        Ok(Self { cpu: Cpu::new(entry), ram, tracker, devices, is_idle: false })
    }

    fn run_loop<const WATCHED: bool>(&mut self, world: &mut dyn World, until: u64) -> Stop {
        let mut work = 0;
        loop {
            if self.is_idle
                && let Some(stop) = self.start_next_vector(world)
            {
                return stop;
            }
            if work > MOST_WORK {
                return Stop::Paused;
            }
            match self.cpu.run::<WATCHED>(&mut self.ram, &mut self.tracker, until) {
                Exit::Paused => return Stop::Paused,
                Exit::Reached => return Stop::Reached,
                Exit::Stuck => return Stop::Ended(self.devices.status()),
                Exit::Break => self.is_idle = true,
                Exit::Stub => {
                    let depth = self.stack_depth();
                    // With nowhere to return to, the stub stands for a vector.
                    self.is_idle = !self.cpu.try_return();
                    self.tracker.count_free_call();
                    self.tracker.ret::<WATCHED>(Some(self.cpu.pc.into()), depth);
                }
                Exit::Input => self.input(self.cpu.transfer, world),
                Exit::Output => work += self.output(self.cpu.transfer, world),
            }
        }
    }

    fn start_next_vector(&mut self, world: &mut dyn World) -> Option<Stop> {
        match self.devices.next(world) {
            Next::Stop(stop) => Some(stop),
            Next::Vector(vector) => {
                self.cpu.pc = vector;
                self.cpu.is_in_entry = false;
                self.is_idle = false;
                self.tracker.start_vector(vector.into());
                None
            }
        }
    }

    fn input(&mut self, Transfer { port, is_short, stack, .. }: Transfer, world: &mut dyn World) {
        let stack = usize::from(stack);
        // Both bytes are read before either is pushed, since a port may tell the depth of the stack.
        let mut read = |port| self.devices.read(port, &self.cpu, self.tracker.cycles, world);
        let first = read(port);
        let second = is_short.then(|| read(port.wrapping_add(1)));
        self.cpu.push(stack, first);
        if let Some(second) = second {
            self.cpu.push(stack, second);
        }
    }

    /// Gives the device's work, in bytes.
    fn output(&mut self, Transfer { port, is_short, value, .. }: Transfer, world: &mut dyn World) -> usize {
        let ram = Ram { bytes: &mut self.ram, tracker: &mut self.tracker };
        let mut bus = Bus { cpu: &mut self.cpu, ram, world };
        let [high, low] = value.to_be_bytes();
        if is_short {
            self.devices.write(port, high, &mut bus) + self.devices.write(port.wrapping_add(1), low, &mut bus)
        } else {
            self.devices.write(port, low, &mut bus)
        }
    }
}

impl System for Varvara {
    fn properties(&self) -> Properties {
        Properties {
            unit: Unit::Byte,
            byte_order: ByteOrder::HighFirst,
            registers: &[Register { name: "pc", bits: 16, role: Role::Counter }],
            cycles_per_second: CYCLES_PER_SECOND,
            frames: Frames::Reported,
            push_bits: 8,
            return_places: 1,
        }
    }

    fn tracker(&self) -> &Tracker {
        &self.tracker
    }

    fn tracker_mut(&mut self) -> &mut Tracker {
        &mut self.tracker
    }

    fn run(&mut self, world: &mut dyn World, until: u64) -> Stop {
        if self.tracker.is_watched() {
            self.run_loop::<true>(world, until)
        } else {
            self.run_loop::<false>(world, until)
        }
    }

    fn peek(&self, cell: u32) -> u16 {
        self.ram[cell as usize].into()
    }

    fn poke(&mut self, cell: u32, unit: u16) {
        self.ram[cell as usize] = unit as u8;
        self.tracker.poke(cell);
    }

    fn register(&self, _: usize) -> u32 {
        self.cpu.pc.into()
    }

    fn set_register(&mut self, _: usize, value: u32) {
        self.cpu.pc = value as u16;
    }

    fn program_counter(&self) -> Address {
        Address(self.cpu.pc.into())
    }

    fn stack_depth(&self) -> u32 {
        self.cpu.depths[RETURN_STACK].into()
    }

    fn push(&mut self, value: u32) {
        self.cpu.push(WORKING_STACK, value as u8);
    }

    fn call(&mut self, routine: Address, return_to: Address) {
        for byte in (return_to.0 as u16).to_be_bytes() {
            self.cpu.push(RETURN_STACK, byte);
        }
        self.cpu.pc = routine.0 as u16;
        self.cpu.is_in_entry = false;
        self.is_idle = false;
    }

    fn stacks(&self) -> Option<[&[u8]; 2]> {
        Some([WORKING_STACK, RETURN_STACK].map(|stack| self.cpu.stack(stack)))
    }

    fn shape_at(&self, cell: u32) -> Shape {
        let opcode = self.ram[cell as usize];
        let is_conditional = opcode == JCI || opcode & OPERATION == operation::JCN;
        Shape { size: 1 + operand_size(opcode) as u32, is_conditional }
    }

    fn duplicate(&self) -> Box<dyn System> {
        Box::new(self.clone())
    }

    fn save(&self) -> Saved {
        Saved::new((self.cpu, self.devices.clone(), self.is_idle), self.devices.bytes_held())
    }

    fn restore(&mut self, saved: &Saved) {
        let (cpu, devices, is_idle): &(Cpu, Devices, bool) = saved.get();
        self.cpu = *cpu;
        self.devices.clone_from(devices);
        self.is_idle = *is_idle;
    }

    fn screen(&self) -> Option<Screen> {
        Some(Screen { picture: self.devices.picture(), characters: None, border: None })
    }

    fn uses_screen(&self) -> bool {
        self.devices.uses_screen()
    }

    fn typing(&self) -> Typing {
        Typing::Lines
    }

    fn handle(&mut self, event: Event) {
        self.devices.queue(event);
    }
}
