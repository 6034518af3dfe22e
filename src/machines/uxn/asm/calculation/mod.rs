//! Calculations: small programs, one byte to a command, that run on the special stack while the source is assembled.
//!
//! They can loop, and read and write the memory that is being assembled. `docs/uxn-extensions.md` has the commands.

mod stack;

pub use self::stack::SpecialStack;
use super::context::{Context, limits};
use super::expanded::{Items, Piece};
use super::memory::Emitter;
use crate::object::Content;
use crate::source::{Diagnostic, Result, quoted};

/// Where a calculation goes after a command.
enum Flow {
    Next,
    MarkLoop,
    Loop,
    SkipTo(u8),
}

impl Flow {
    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::Next }
    }
}

/// What the commands of the current token work on.
pub struct Calculation<'a, 's> {
    stack: &'a mut SpecialStack,
    emitter: &'a mut Emitter,
    /// A deferred calculation has none, since it runs too late to add to expanded memory.
    items: Option<&'a mut Items<'s>>,
    context: &'a mut Context<'s>,
}

impl<'a, 's> Calculation<'a, 's> {
    pub fn new(
        stack: &'a mut SpecialStack,
        emitter: &'a mut Emitter,
        items: Option<&'a mut Items<'s>>,
        context: &'a mut Context<'s>,
    ) -> Self {
        Self { stack, emitter, items, context }
    }

    pub fn run(mut self, commands: &[u8]) -> Result<()> {
        let mut next = 0;
        let mut loop_point = 0;
        let mut steps = 0;
        while let Some(&command) = commands.get(next) {
            next += 1;
            steps += 1;
            let total_steps = self.context.budget.add_steps(1);
            self.context.input.check_limit(&limits::STEPS, steps)?;
            self.context.input.check_limit(&limits::TOTAL_STEPS, total_steps)?;
            match self.step(command)? {
                Flow::Next => {}
                Flow::MarkLoop => loop_point = next,
                Flow::Loop => next = loop_point,
                Flow::SkipTo(closer) => {
                    let skipped = memchr::memchr(closer, &commands[next..]).unwrap_or(commands.len() - next);
                    next += skipped;
                    self.context.budget.add_steps(skipped);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn step(&mut self, command: u8) -> Result<Flow> {
        Ok(match command {
            b'_' => Flow::MarkLoop,
            b'L' => Flow::Loop.when(self.pop()? != 0),
            b'o' => self.count_down(0)?,
            b'k' => self.count_down(1)?,
            b'(' => Flow::SkipTo(b')').when(self.pop()? != 0),
            b'[' => Flow::SkipTo(b']').when(self.pop()? == 0),
            b')' | b']' => Flow::Next,
            _ => {
                self.perform(command)?;
                Flow::Next
            }
        })
    }

    /// Runs a command that goes on to the next one.
    #[inline]
    fn perform(&mut self, command: u8) -> Result<()> {
        match command {
            b'.' => _ = self.pop()?,
            b':' => {
                let top = self.pop()?;
                self.stack.push(top);
                self.stack.push(top);
            }
            b',' => {
                let (below, top) = self.pop_two()?;
                self.stack.push(top);
                self.stack.push(below);
            }
            b'!' => {
                let address = self.pop()?;
                self.emitter.seek(address.into());
            }
            b'#' => {
                let length = self.pop()?;
                self.emitter.set_length(length.into(), &mut self.context.input)?;
            }
            b'w' => self.write(1)?,
            b'W' => self.write(2)?,
            b'p' => self.poke(1)?,
            b'P' => self.poke(2)?,
            b'x' => self.add_zeros()?,
            b'D' => self.print_stack(),
            b'E' => {
                let code = self.pop()?;
                return Err(self.context.input.fault(format!("stops the assembly with code {code:x}")).into_fatal());
            }
            _ => {
                let value = self.value(command)?;
                self.stack.push(value);
            }
        }
        Ok(())
    }

    /// Runs a command that leaves one value, and gives that value.
    #[inline]
    fn value(&mut self, command: u8) -> Result<u16> {
        let operator: fn(u16, u16) -> Option<u16> = match command {
            b'0'..=b'9' => return Ok((command - b'0').into()),
            b'a'..=b'f' => return Ok((command - b'a' + 10).into()),
            b'\'' => return self.join_digits(2),
            b'"' => return self.join_digits(4),
            b'@' => return Ok(self.emitter.memory().address() as u16),
            b'$' => return Ok(self.emitter.memory().length() as u16),
            b'g' => return self.peek(1),
            b'G' => return self.peek(2),
            b'+' => |x, y| Some(x.wrapping_add(y)),
            b'-' => |x, y| Some(x.wrapping_sub(y)),
            b'*' => |x, y| Some(x.wrapping_mul(y)),
            b'/' => u16::checked_div,
            b'%' => u16::checked_rem,
            b'&' => |x, y| Some(x & y),
            b'|' => |x, y| Some(x | y),
            b'^' => |x, y| Some(x ^ y),
            b'<' => |x, y| Some(x.unbounded_shl(y.into())),
            b'>' => |x, y| Some(x.unbounded_shr(y.into())),
            _ => return Err(self.context.input.fault(format!("holds {}, which is no command", quoted([command])))),
        };
        let (x, y) = self.pop_two()?;
        operator(x, y).ok_or_else(|| self.context.input.fault("divides by zero"))
    }

    #[inline]
    fn pop(&mut self) -> Result<u16> {
        self.stack.pop(&mut self.context.input)
    }

    /// The top two values, the deeper first.
    fn pop_two(&mut self) -> Result<(u16, u16)> {
        let top = self.pop()?;
        Ok((self.pop()?, top))
    }

    /// Pops hex digits, the lowest first, and makes one number of them.
    fn join_digits(&mut self, count: u16) -> Result<u16> {
        let mut sum: u16 = 0;
        for place in 0..count {
            sum = sum.wrapping_add(self.pop()? << (4 * place));
        }
        Ok(sum)
    }

    /// Lowers the count on top of the stack, and loops. If the count is `last`, it is dropped and the loop ends.
    fn count_down(&mut self, last: u16) -> Result<Flow> {
        let count = self.pop()?;
        if count == last {
            return Ok(Flow::Next);
        }
        self.stack.push(count.wrapping_sub(1));
        Ok(Flow::Loop)
    }

    /// Writes the low `size` bytes of the top value at the address.
    fn write(&mut self, size: usize) -> Result<()> {
        let bytes = self.pop()?.to_be_bytes();
        self.emitter.emit(&bytes[2 - size..], Content::Data, self.context)
    }

    fn peek(&mut self, size: usize) -> Result<u16> {
        let at = self.pop()?;
        self.check_within_memory(at, size)?;
        let bytes = self.emitter.memory().slice(at.into()..u32::from(at) + size as u32);
        Ok(bytes.iter().fold(0, |value, &byte| value << 8 | u16::from(byte)))
    }

    fn poke(&mut self, size: usize) -> Result<()> {
        let (value, at) = self.pop_two()?;
        self.check_within_memory(at, size)?;
        self.emitter.poke(at.into(), &value.to_be_bytes()[2 - size..], &mut self.context.input);
        Ok(())
    }

    fn check_within_memory(&mut self, at: u16, size: usize) -> Result<()> {
        if at == u16::MAX && size > 1 {
            return Err(self.context.input.fault("asks for a short at ffff, the last byte of memory"));
        }
        Ok(())
    }

    fn add_zeros(&mut self) -> Result<()> {
        let Some(items) = &mut self.items else {
            return Err(self.context.input.fault("runs `x` after expanded memory is laid out"));
        };
        let count = self.stack.pop(&mut self.context.input)?;
        items.add(Piece::Padding(count), self.context)
    }

    fn print_stack(&mut self) {
        let count = self.context.budget.add_print();
        let message = if count <= limits::PRINTS.max {
            self.stack.describe()
        } else if count == limits::PRINTS.max + 1 {
            format!("{}; no more are shown", limits::PRINTS)
        } else {
            return;
        };
        self.context.reporter.push(Diagnostic::printed(self.context.input.span(), message));
    }
}
