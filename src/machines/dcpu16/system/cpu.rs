//! The processor's state: its registers, its memory and its queue of interrupts. Operands lead into these.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use crate::machines::dcpu16::isa::{Code, MEMORY_WORDS};
use crate::target::system::{Fault, Tracker, mark};

/// Indices of the registers. The first eight are also their codes as operands.
pub const A: usize = 0;
pub const B: usize = 1;
pub const C: usize = 2;
pub const X: usize = 3;
pub const Y: usize = 4;
pub const I: usize = 6;
pub const J: usize = 7;
pub const PC: usize = 8;
pub const SP: usize = 9;
pub const EX: usize = 10;
pub const IA: usize = 11;
pub const REGISTER_COUNT: usize = 12;

const LONGEST_QUEUE: usize = 256;

/// An operand that has been evaluated.
#[derive(Clone, Copy)]
pub enum Place {
    Register(u8),
    Memory(u16),
    /// The new top of the stack.
    Pushed(u16),
    Literal(u16),
}

/// Indexing it gives a register.
#[derive(Clone)]
pub struct Cpu {
    pub registers: [u16; REGISTER_COUNT],
    pub memory: Box<[u16; MEMORY_WORDS as usize]>,
    pub tracker: Tracker,
    /// Interrupts stay in the queue, as they do while a handler runs.
    pub is_queueing: bool,
    /// The messages of those that have been raised and not taken.
    queue: VecDeque<u16>,
    pub video_memory: VideoMemory,
}

/// The memory that the display shows. It is the system's own, and never unset.
#[derive(Clone, Copy, Default)]
pub struct VideoMemory {
    pub start: u16,
    pub length: u16,
}

/// A [`Cpu`] without its memory and its tracker.
pub struct SavedCpu {
    registers: [u16; REGISTER_COUNT],
    is_queueing: bool,
    queue: VecDeque<u16>,
    video_memory: VideoMemory,
}

impl Cpu {
    pub fn new() -> Self {
        Self {
            registers: [0; REGISTER_COUNT],
            memory: vec![0; MEMORY_WORDS as usize].try_into().expect("the lengths agree"),
            tracker: Tracker::new(MEMORY_WORDS as usize),
            is_queueing: false,
            queue: VecDeque::new(),
            video_memory: VideoMemory::default(),
        }
    }

    pub fn save(&self) -> SavedCpu {
        let Self { registers, is_queueing, video_memory, .. } = *self;
        SavedCpu { registers, is_queueing, queue: self.queue.clone(), video_memory }
    }

    pub fn restore(&mut self, earlier: &SavedCpu) {
        self.registers = earlier.registers;
        self.is_queueing = earlier.is_queueing;
        self.queue.clone_from(&earlier.queue);
        self.video_memory = earlier.video_memory;
    }

    /// Reads memory with no check.
    #[inline(always)]
    pub fn peek(&self, address: u16) -> u16 {
        self.memory[usize::from(address)]
    }

    /// Writes memory from outside the processor, as a device does.
    pub fn poke_all(&mut self, start: u16, words: impl IntoIterator<Item = u16>) {
        for (offset, word) in (0..=u16::MAX).zip(words) {
            self.write::<true>(Place::Memory(start.wrapping_add(offset)), word);
        }
    }

    #[inline(always)]
    pub fn fetch(&mut self) -> u16 {
        let word = self.peek(self[PC]);
        self[PC] = self[PC].wrapping_add(1);
        word
    }

    /// Evaluates operand a, which pops where b would push.
    #[inline(always)]
    pub fn source(&mut self, code: Code) -> Place {
        match code.short_value() {
            Some(value) => Place::Literal(value as u16),
            None if code == Code::STACK => self.shrink_stack(),
            None => self.destination(code),
        }
    }

    /// Evaluates operand b.
    #[inline(always)]
    pub fn destination(&mut self, code: Code) -> Place {
        let register = usize::from(code.0 & 7);
        match code {
            Code(0x00..=0x07) => Place::Register(code.0),
            Code(0x08..=0x0f) => Place::Memory(self[register]),
            Code(0x10..=0x17) => Place::Memory(self[register].wrapping_add(self.fetch())),
            Code::STACK => self.grow_stack(),
            Code::PEEK => Place::Memory(self[SP]),
            Code::PICK => Place::Memory(self[SP].wrapping_add(self.fetch())),
            Code::SP => Place::Register(SP as u8),
            Code::PC => Place::Register(PC as u8),
            Code::EX => Place::Register(EX as u8),
            Code::AT_WORD => Place::Memory(self.fetch()),
            _ => Place::Literal(self.fetch()),
        }
    }

    #[inline(always)]
    pub fn read<const WATCHED: bool>(&mut self, place: Place) -> u16 {
        match place {
            Place::Register(index) => self[index.into()],
            Place::Literal(value) => value,
            Place::Memory(address) | Place::Pushed(address) => {
                if WATCHED && self.is_unset(address) {
                    self.tracker.read::<WATCHED>(address.into());
                } else {
                    self.tracker.read_set::<WATCHED>(address.into());
                }
                self.peek(address)
            }
        }
    }

    #[inline(always)]
    fn is_unset(&self, address: u16) -> bool {
        let VideoMemory { start, length } = self.video_memory;
        self.tracker.marks(address.into()) & mark::SET == 0 && address.wrapping_sub(start) >= length
    }

    #[inline(always)]
    pub fn write<const WATCHED: bool>(&mut self, place: Place, value: u16) {
        match place {
            Place::Register(index) => self[index.into()] = value,
            Place::Literal(_) => {}
            Place::Memory(address) | Place::Pushed(address) if !self.tracker.admits_write(address.into()) => {}
            Place::Memory(address) => {
                self.tracker.write::<WATCHED>(address.into());
                self.memory[usize::from(address)] = value;
            }
            Place::Pushed(address) => {
                self.tracker.push::<WATCHED>(address.into(), self.stack_depth());
                self.memory[usize::from(address)] = value;
            }
        }
    }

    #[inline(always)]
    pub fn stack_depth(&self) -> u32 {
        self[SP].wrapping_neg().into()
    }

    #[inline(always)]
    fn grow_stack(&mut self) -> Place {
        self[SP] = self[SP].wrapping_sub(1);
        Place::Pushed(self[SP])
    }

    #[inline(always)]
    fn shrink_stack(&mut self) -> Place {
        let top = self[SP];
        self[SP] = top.wrapping_add(1);
        Place::Memory(top)
    }

    #[inline(always)]
    pub fn push<const WATCHED: bool>(&mut self, value: u16) {
        let top = self.grow_stack();
        self.write::<WATCHED>(top, value);
    }

    #[inline(always)]
    fn pop<const WATCHED: bool>(&mut self) -> u16 {
        let top = self.shrink_stack();
        self.read::<WATCHED>(top)
    }

    #[inline(always)]
    pub fn call<const WATCHED: bool>(&mut self, routine: u16) {
        self.push::<WATCHED>(self[PC]);
        self[PC] = routine;
        self.tracker.call::<WATCHED>(routine.into(), self.stack_depth());
    }

    #[inline(always)]
    pub fn return_from_call<const WATCHED: bool>(&mut self) {
        let depth = self.stack_depth();
        self[PC] = self.pop::<WATCHED>();
        self.tracker.ret::<WATCHED>(Some(self[PC].into()), depth);
    }

    pub fn return_from_interrupt<const WATCHED: bool>(&mut self) {
        let depth = self.stack_depth();
        self.is_queueing = false;
        self[A] = self.pop::<WATCHED>();
        self[PC] = self.pop::<WATCHED>();
        self.tracker.ret::<WATCHED>(Some(self[PC].into()), depth);
    }

    /// One interrupt too many is kept, so that [`Self::check_queue`] finds it.
    pub fn raise(&mut self, message: u16) {
        if self.queue.len() <= LONGEST_QUEUE {
            self.queue.push_back(message);
        }
    }

    /// A device's interrupt, which a message of 0 turns off.
    pub fn signal(&mut self, message: u16) {
        if message != 0 {
            self.raise(message);
        }
    }

    pub fn check_queue(&self) -> Result<(), Fault> {
        if self.queue.len() > LONGEST_QUEUE {
            return Err(Fault::IllegalInstruction(format!(
                "the interrupt queue is full, with {LONGEST_QUEUE} waiting"
            )));
        }
        Ok(())
    }

    /// Whether an interrupt that is raised now would reach a handler.
    pub fn takes_interrupts(&self) -> bool {
        self[IA] != 0 && !self.is_queueing
    }

    pub fn has_interrupt_due(&self) -> bool {
        !self.is_queueing && !self.queue.is_empty()
    }

    /// Lets one interrupt leave the queue. Without a handler it is dropped.
    pub fn take_interrupt<const WATCHED: bool>(&mut self) {
        if !self.is_queueing
            && let Some(message) = self.queue.pop_front()
            && self[IA] != 0
        {
            self.is_queueing = true;
            self.push::<WATCHED>(self[PC]);
            self.push::<WATCHED>(self[A]);
            self[PC] = self[IA];
            self[A] = message;
            self.tracker.call::<WATCHED>(self[PC].into(), self.stack_depth());
        }
    }
}

impl Index<usize> for Cpu {
    type Output = u16;

    #[inline(always)]
    fn index(&self, register: usize) -> &u16 {
        &self.registers[register]
    }
}

impl IndexMut<usize> for Cpu {
    #[inline(always)]
    fn index_mut(&mut self, register: usize) -> &mut u16 {
        &mut self.registers[register]
    }
}
