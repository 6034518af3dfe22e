//! What an earlier reading of the inputs has found out about their names.
//!
//! Some questions need all inputs assembled: whether a name is global somewhere, or whether `.name` is defined twice.
//! The assembler assumes the common answer, and notes any fact against it. If a reading finds a new fact, the driver
//! starts again.

use foldhash::HashSet;

use crate::machines::nova::asm::dgnasm::keywords;
use crate::machines::nova::isa::MNEMONICS;
use crate::syntax::Keyword;

pub type NameSet<'s> = HashSet<&'s [u8]>;

pub struct Facts<'s> {
    /// The globals that are spelt like an extended instruction or a modern directive.
    globals: NameSet<'s>,
    of_inputs: Vec<InputFacts<'s>>,
}

#[derive(Clone, Default)]
pub struct InputFacts<'s> {
    /// The names that start with `.` and are defined more than once.
    pub locals: NameSet<'s>,
    /// The constants that are spelt like a device, a skip or an earlier input's global, each with the number of
    /// `#undef`s of that name above it.
    pub constants: HashSet<(&'s [u8], u32)>,
}

impl<'s> Facts<'s> {
    pub fn new(inputs: usize) -> Self {
        Self { globals: NameSet::default(), of_inputs: vec![InputFacts::default(); inputs] }
    }

    pub fn count(&self) -> usize {
        self.globals.len()
            + self.of_inputs.iter().map(|input| input.locals.len() + input.constants.len()).sum::<usize>()
    }

    /// Call after a reading, with all of the program's globals.
    pub fn note_globals(&mut self, names: impl Iterator<Item = &'s [u8]>) {
        let is_keyword =
            |name: &&[u8]| MNEMONICS.get(Keyword::of(name)).is_some() || keywords::directive(name).is_some();
        self.globals.extend(names.filter(is_keyword));
    }

    /// The globals that are spelt like keywords, and the facts of one input.
    pub fn for_input(&mut self, index: usize) -> (&NameSet<'s>, &mut InputFacts<'s>) {
        (&self.globals, &mut self.of_inputs[index])
    }
}
