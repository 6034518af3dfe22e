//! What one instruction does, in terms that suit every machine. Addresses and sizes count the machine's units.

/// An operand that a name could stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    /// The target of a jump or a call.
    Code(i64),
    /// Memory that is read or written.
    Data(i64),
    /// A word that may be an address or just a number.
    Word(i64),
}

impl Reference {
    pub fn address(self) -> i64 {
        let (Self::Code(address) | Self::Data(address) | Self::Word(address)) = self;
        address
    }
}

/// Where control goes. A jump or a call with no [`Reference::Code`] is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    Jump,
    Call,
    /// A call that may return past the words that follow it, which are then its arguments or its other exits.
    CallWithArguments,
    Return,
    /// It passes over the next instruction.
    Skip,
    /// It passes over the next instruction, and over one more for each of those that is a test too.
    Test,
    /// It waits for an interrupt or an operator, and may then go on.
    Wait,
    /// The program or its handler ends here.
    End,
}

/// What an instruction does to the stack that holds return addresses, beside what its [`Flow`] implies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackUse {
    /// By so many units. A pop is negative.
    Grows(i16),
    /// It replaces the top.
    Exchanges,
    /// It loads the stack pointer.
    Unknown,
}

impl StackUse {
    pub const NONE: Self = Self::Grows(0);
}

/// How much programs use an instruction, which helps to tell code from data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Habit {
    /// It is one of the few of which most code is made.
    Common,
    Rare,
    /// It is of little use, or its bytes are a favourite of data.
    Odd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub size: usize,
    pub references: [Option<Reference>; 2],
    pub flow: Flow,
    /// It may go on to the next instruction instead of doing what `flow` says.
    pub is_conditional: bool,
    pub stack: StackUse,
    /// Otherwise its text would assemble to other bytes, and can only be a comment.
    pub is_exact: bool,
    pub habit: Habit,
}

impl Instruction {
    pub fn new(size: usize, reference: Option<Reference>, flow: Flow) -> Self {
        Self {
            size,
            references: [reference, None],
            flow,
            is_conditional: false,
            stack: StackUse::NONE,
            is_exact: true,
            habit: Habit::Rare,
        }
    }

    /// Whether the CPU never goes straight on to the next instruction.
    pub fn stops(&self) -> bool {
        !self.is_conditional && matches!(self.flow, Flow::Jump | Flow::Return | Flow::Skip | Flow::End)
    }

    pub fn may_skip(&self) -> bool {
        matches!(self.flow, Flow::Skip | Flow::Test)
    }

    pub fn is_call(&self) -> bool {
        matches!(self.flow, Flow::Call | Flow::CallWithArguments)
    }

    /// Whether it is a jump or a call.
    pub fn goes_elsewhere(&self) -> bool {
        self.flow == Flow::Jump || self.is_call()
    }

    pub fn always_jumps(&self) -> bool {
        self.flow == Flow::Jump && !self.is_conditional
    }

    /// Where a jump or a call goes, unless that is computed.
    pub fn target(&self) -> Option<i64> {
        let as_code = |reference| if let Reference::Code(address) = reference { Some(address) } else { None };
        self.references.into_iter().flatten().find_map(as_code).filter(|_| self.goes_elsewhere())
    }
}
