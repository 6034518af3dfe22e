//! The CPU and its board, as the engine runs them.

use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use super::board::{Board, Wiring, spectrum};
use super::cpu::{Exit, Processor, RegisterViews, State};
use crate::machines::z80::isa::Z80Decoder;
use crate::object::{Address, ByteOrder, Unit};
use crate::target::decoder::Decoder;
use crate::target::system::{
    Arrival, Event, Fault, Frames, Properties, Register, Saved, Screen, Shape, Stop, System, Tracker, Typing, World,
};

#[derive(Clone)]
pub struct Computer {
    pub processor: Processor,
    board: Board,
    views: RegisterViews,
    /// Only coverage needs the sizes of instructions, and the decoder is slow to make.
    decoder: Arc<OnceLock<Z80Decoder>>,
}

impl Computer {
    pub fn new(processor: Processor, board: Board) -> Self {
        Self { views: RegisterViews::of(processor.cpu), processor, board, decoder: Arc::default() }
    }

    /// Sees to whatever has stopped the CPU. Nothing if it goes on.
    fn attend(&mut self, exit: Exit, world: &mut dyn World) -> Option<Stop> {
        let Self { processor, board, .. } = self;
        let pc = processor.state.registers.pc;
        match exit {
            Exit::Paused | Exit::Arrived(Arrival::Run) => None,
            Exit::Arrived(Arrival::Stop) => Some(Stop::Reached),
            Exit::Arrived(Arrival::Unset) => Some(Stop::Fault(Fault::RunsOff(Address(pc.into())))),
            Exit::Arrived(Arrival::Stub) => {
                processor.tracker.count_free_call();
                (!processor.return_from_routine()).then_some(Stop::Ended(0))
            }
            Exit::Arrived(Arrival::Trap) | Exit::Trap => {
                processor.tracker.count_free_call();
                board.serve(processor, world).err()
            }
            Exit::Halted | Exit::Spun => match board {
                Board::Spectrum(spectrum) if processor.state.registers.takes_interrupts => {
                    if exit == Exit::Halted {
                        spectrum.wait_for_interrupt(processor);
                    }
                    None
                }
                _ => Some(Stop::Ended(0)),
            },
            Exit::Ended => Some(Stop::Ended(0)),
            Exit::PolledInVain => processor.poll_in_vain(world).then_some(Stop::Ended(0)),
            Exit::Waiting => Some(Stop::Waiting),
            Exit::Illegal(length) => {
                let bytes = Vec::from_iter(processor.memory[pc as usize..].bytes().take(length.max(1).into()));
                let what =
                    format!("the CPU `{}` has none with the code {}", processor.cpu.name(), Unit::Byte.hex(&bytes));
                Some(Stop::Fault(Fault::IllegalInstruction(what)))
            }
        }
    }

    fn spectrum(&self) -> Option<&spectrum::Spectrum> {
        if let Board::Spectrum(spectrum) = &self.board { Some(spectrum) } else { None }
    }
}

impl System for Computer {
    fn properties(&self) -> Properties {
        let (cycles_per_second, frames) = match self.board {
            Board::Spectrum(_) => (spectrum::CYCLES_PER_SECOND, Frames::Cycles(spectrum::FRAME_CYCLES)),
            _ => (self.processor.cycles_per_second(), Frames::None),
        };
        Properties {
            unit: Unit::Byte,
            byte_order: ByteOrder::LowFirst,
            registers: self.views.list,
            cycles_per_second,
            frames,
            push_bits: if self.processor.cpu.is_adl() { 24 } else { 16 },
            return_places: 1,
        }
    }

    fn tracker(&self) -> &Tracker {
        &self.processor.tracker
    }

    fn tracker_mut(&mut self) -> &mut Tracker {
        &mut self.processor.tracker
    }

    fn run(&mut self, world: &mut dyn World, until: u64) -> Stop {
        while self.processor.tracker.cycles < until {
            let next_event = match &mut self.board {
                Board::Spectrum(spectrum) => spectrum.attend(&mut self.processor),
                _ => u64::MAX,
            };
            let exit = self.processor.run(&mut Wiring { board: &mut self.board, world }, until.min(next_event));
            if let Some(stop) = self.attend(exit, world) {
                return stop;
            }
        }
        Stop::Paused
    }

    fn peek(&self, cell: u32) -> u16 {
        self.processor.memory[cell as usize].into()
    }

    fn poke(&mut self, cell: u32, unit: u16) {
        self.processor.memory[cell as usize] = unit as u8;
        self.processor.tracker.poke(cell);
    }

    fn register(&self, index: usize) -> u32 {
        self.views.get(index, &self.processor.state.registers)
    }

    fn set_register(&mut self, index: usize, value: u32) {
        self.views.set(index, value, self.processor.registers());
    }

    fn reserves(&self, register: &Register) -> bool {
        self.spectrum().is_some() && register.name == "iy"
    }

    fn program_counter(&self) -> Address {
        Address(self.processor.state.registers.pc.into())
    }

    fn stack_depth(&self) -> u32 {
        self.processor.stack_depth()
    }

    fn push(&mut self, value: u32) {
        self.processor.push(value);
    }

    fn call(&mut self, routine: Address, return_to: Address) {
        self.processor.push(return_to.0 as u32);
        self.processor.registers().pc = routine.0 as u32;
        self.processor.state.entry_stack = None;
    }

    fn reach(&self) -> u32 {
        self.processor.cpu.address_space()
    }

    fn shape_at(&self, cell: u32) -> Shape {
        let decoder = self.decoder.get_or_init(|| Z80Decoder::new(self.processor.cpu.lenient(), 0, false));
        let instruction = decoder.decode(&self.processor.memory[cell as usize..], cell.into());
        Shape {
            size: instruction.map_or(1, |instruction| instruction.size as u32),
            is_conditional: self.processor.is_conditional(cell),
        }
    }

    fn duplicate(&self) -> Box<dyn System> {
        Box::new(self.clone())
    }

    fn save(&self) -> Saved {
        Saved::new((self.processor.state, self.board.clone()), 0)
    }

    fn restore(&mut self, saved: &Saved) {
        let (state, board): &(State, Board) = saved.get();
        self.processor.state = *state;
        self.board.clone_from(board);
    }

    fn screen(&self) -> Option<Screen> {
        Some(self.spectrum()?.screen(&self.processor))
    }

    fn uses_screen(&self) -> bool {
        self.spectrum().is_some_and(|spectrum| spectrum.has_used_screen)
    }

    fn typing(&self) -> Typing {
        match self.board {
            Board::Cpm(_) => Typing::Keys { enter: b'\r' },
            _ => Typing::Keys { enter: b'\n' },
        }
    }

    fn handle(&mut self, event: Event) {
        if let Board::Spectrum(spectrum) = &mut self.board {
            spectrum.keyboard.handle(event);
        }
    }
}
