//! A line for each instruction: the cycles so far, its address and label, its text, and what it changed.

use std::fmt::Write as _;
use std::io::{self, Write};

use crate::object::Unit;
use crate::run::disassembly::{LONGEST_INSTRUCTION, bytes_at, instruction_at, instruction_in};
use crate::run::source_map::SourceMap;
use crate::target::decoder::Decoder;
use crate::target::system::{Role, Stop, System, World};

/// A device may write a whole sector in one instruction.
const WRITES_SHOWN: usize = 8;

pub struct Tracer<'a> {
    sink: &'a mut dyn Write,
    decoder: Box<dyn Decoder>,
    map: &'a SourceMap,
    /// The first error of the sink. Nothing more is written after it.
    outcome: io::Result<()>,
}

impl<'a> Tracer<'a> {
    /// The system is watched.
    pub fn new<'w: 'a>(
        sink: &'a mut (dyn Write + 'w),
        decoder: Box<dyn Decoder>,
        map: &'a SourceMap,
        system: &mut dyn System,
    ) -> Self {
        system.tracker_mut().watch_mut().expect("a traced run is watched").writes = Some(Vec::new());
        Self { sink, decoder, map, outcome: Ok(()) }
    }

    /// As [`System::run`], one instruction at a time. It may pause sooner, since it is slow.
    pub fn run(&mut self, system: &mut dyn System, world: &mut dyn World, until: u64) -> Stop {
        const MOST_STEPS: usize = 1 << 14;
        for _ in 0..MOST_STEPS {
            if system.tracker().cycles >= until {
                break;
            }
            match self.step(system, world) {
                Stop::Paused => {}
                stop => return stop,
            }
        }
        Stop::Paused
    }

    pub fn finish(self) -> io::Result<()> {
        self.outcome.and_then(|()| self.sink.flush())
    }

    fn step(&mut self, system: &mut dyn System, world: &mut dyn World) -> Stop {
        let cycles = system.tracker().cycles;
        let instructions = system.tracker().instructions;
        let registers = system.register_values();
        let stacks = system.stacks().map(|stacks| stacks.map(<[u8]>::to_vec));
        // An instruction may overwrite itself.
        let next = system.program_counter();
        let bytes_of_next = bytes_at(next, LONGEST_INSTRUCTION, system);
        let stop = system.run(world, cycles + 1);
        let has_run = system.tracker().instructions > instructions;
        let watch = system.tracker_mut().watch_mut().expect("a traced run is watched");
        let writes = watch.writes.replace(Vec::new()).unwrap_or_default();
        // An interrupt, or a routine of the system's, may have come first. So only the watch knows what has run.
        let Some(cell) = watch.current().filter(|_| has_run && self.outcome.is_ok()) else { return stop };
        let address = system.address_of(cell);
        let spelt = (self.decoder.style().address)(address.0);
        let (text, _) = if address == next {
            instruction_in(&bytes_of_next, address, &*self.decoder, self.map)
        } else {
            instruction_at(cell, system, &*self.decoder, self.map)
        };
        let mut line = format!("{cycles:>10}  {spelt}  {:<20}  {text:<24} ", self.map.describe(address));
        self.add_changes(&mut line, system, &registers, &writes);
        for (name, (old, new)) in
            ["wst", "rst"].iter().zip(stacks.iter().flatten().zip(system.stacks().iter().flatten()))
        {
            if old != new {
                _ = write!(line, " {name}=[{}]", Unit::Byte.hex(&new[new.len().saturating_sub(WRITES_SHOWN)..]));
            }
        }
        self.outcome = writeln!(self.sink, "{}", line.trim_end());
        stop
    }

    fn add_changes(&self, line: &mut String, system: &dyn System, before: &[u32], writes: &[u32]) {
        let style = self.decoder.style();
        for (index, register) in system.properties().registers.iter().enumerate() {
            let value = system.register(index);
            if matches!(register.role, Role::General | Role::Control) && value != before[index] {
                let spelt = if register.bits == 1 { value.to_string() } else { (style.address)(value.into()) };
                _ = write!(line, " {}={spelt}", register.name);
            }
        }
        for &cell in writes.iter().take(WRITES_SHOWN) {
            _ = write!(
                line,
                " [{}]={}",
                (style.address)(system.address_of(cell).0),
                (style.content)(system.peek(cell))
            );
        }
        if writes.len() > WRITES_SHOWN {
            _ = write!(line, " and {} more", writes.len() - WRITES_SHOWN);
        }
    }
}
