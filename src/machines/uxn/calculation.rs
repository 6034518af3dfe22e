//! The special stack, and the calculations that run on it while the program is assembled.

use super::assembly::Assembly;
use super::expanded::Piece;
use super::{limits, opcode};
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

impl<'s> Assembly<'_, 's> {
    /// `\hex`
    pub fn push_number(&mut self, digits: &[u8]) -> Result<()> {
        let value = match opcode::number(digits) {
            Some(number) => number.try_into().map_err(|_| self.fault("is too large").help("the most is ffff")),
            None => Err(self.fault("is not a number").help("write hex digits, in lower case")),
        };
        self.push_or_stand_in(value)
    }

    /// `\:name`
    pub fn push_label(&mut self, name: &'s [u8]) -> Result<()> {
        let label = self.mention_in_full(name);
        let value = self.value_now(label);
        self.push_or_stand_in(value)
    }

    /// After an error a harmless value is pushed, so that whatever pops it does not fail too.
    pub fn push_or_stand_in(&mut self, value: Result<u16>) -> Result<()> {
        self.run.stack.push(*value.as_ref().unwrap_or(&1));
        value.map(drop)
    }

    #[inline]
    pub fn pop(&mut self) -> Result<u16> {
        match self.run.stack.pop() {
            Some(value) => Ok(value),
            None => Err(self.fault("takes a value from the special stack, which is empty")),
        }
    }

    /// The top two values, the deeper first.
    fn pop_two(&mut self) -> Result<(u16, u16)> {
        let top = self.pop()?;
        Ok((self.pop()?, top))
    }

    pub fn calculate(&mut self, commands: &[u8], is_deferred: bool) -> Result<()> {
        let (mut next, mut loop_point, mut steps) = (0, 0, 0);
        while let Some(&command) = commands.get(next) {
            next += 1;
            steps += 1;
            self.run.spent.steps += 1;
            if !limits::STEPS.allows(steps) || !limits::TOTAL_STEPS.allows(self.run.spent.steps) {
                let span = self.input.span();
                limits::STEPS.check(steps, span)?;
                limits::TOTAL_STEPS.check(self.run.spent.steps, span)?;
            }
            match self.step(command, is_deferred)? {
                Flow::Next => {}
                Flow::MarkLoop => loop_point = next,
                Flow::Loop => next = loop_point,
                Flow::SkipTo(closer) => {
                    let skipped = memchr::memchr(closer, &commands[next..]).unwrap_or(commands.len() - next);
                    next += skipped;
                    self.run.spent.steps += skipped as u64;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn step(&mut self, command: u8, is_deferred: bool) -> Result<Flow> {
        match command {
            b'_' => return Ok(Flow::MarkLoop),
            b'L' => return Ok(Flow::Loop.when(self.pop()? != 0)),
            b'o' | b'k' => return self.count_down(command),
            b'(' => return Ok(Flow::SkipTo(b')').when(self.pop()? != 0)),
            b'[' => return Ok(Flow::SkipTo(b']').when(self.pop()? == 0)),
            b')' | b']' => {}
            b'.' => _ = self.pop()?,
            b':' => self.pop().map(|x| self.run.stack.extend([x, x]))?,
            b',' => self.pop_two().map(|(x, y)| self.run.stack.extend([y, x]))?,
            b'!' => self.pop().map(|address| self.memory.seek(address.into()))?,
            b'#' => self.pop().and_then(|length| self.set_length(length.into()))?,
            b'w' => self.pop().and_then(|value| self.emit(&[value as u8], Content::Data))?,
            b'W' => self.pop().and_then(|value| self.emit(&value.to_be_bytes(), Content::Data))?,
            b'p' => self.pop_two().and_then(|(value, at)| self.poke(at, &[value as u8]))?,
            b'P' => self.pop_two().and_then(|(value, at)| self.poke(at, &value.to_be_bytes()))?,
            b'x' if is_deferred => return Err(self.fault("runs `x` after expanded memory is laid out")),
            b'x' => self.pop().and_then(|size| self.add_item(Piece::Padding(size)))?,
            b'D' => self.print_stack(),
            b'E' => {
                let (code, span) = (self.pop()?, self.input.span());
                return Err(Diagnostic::fatal(
                    span,
                    self.about(span, &format!("stops the assembly with code {code:x}")),
                ));
            }
            _ => self.value(command).map(|value| self.run.stack.push(value))?,
        }
        Ok(Flow::Next)
    }

    /// Runs a command that leaves one value.
    #[inline]
    fn value(&mut self, command: u8) -> Result<u16> {
        let operator: fn(u16, u16) -> Option<u16> = match command {
            b'0'..=b'9' => return Ok((command - b'0').into()),
            b'a'..=b'f' => return Ok((command - b'a' + 10).into()),
            b'\'' => return self.join_digits(2),
            b'"' => return self.join_digits(4),
            b'@' => return Ok(self.memory.address() as u16),
            b'$' => return Ok(self.memory.length() as u16),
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
            _ => return Err(self.fault(format!("holds {}, which is no command", quoted([command])))),
        };
        let (x, y) = self.pop_two()?;
        operator(x, y).ok_or_else(|| self.fault("divides by zero"))
    }

    fn join_digits(&mut self, count: u16) -> Result<u16> {
        (0..count).try_fold(0, |sum: u16, place| Ok(sum.wrapping_add(self.pop()? << (4 * place))))
    }

    /// `o` looks at the count before it is lowered, and `k` after.
    fn count_down(&mut self, command: u8) -> Result<Flow> {
        let count = self.pop()?;
        let goes_on = count != u16::from(command == b'k');
        self.run.stack.extend(goes_on.then(|| count.wrapping_sub(1)));
        Ok(Flow::Loop.when(goes_on))
    }

    fn set_length(&mut self, length: u32) -> Result<()> {
        let base = self.memory.base();
        if length < base {
            return Err(self.fault(format!("sets the length to {length:04x}, below its sub-assembly at {base:04x}")));
        }
        self.memory.set_length(length);
        Ok(())
    }

    fn peek(&mut self, size: u32) -> Result<u16> {
        let at = self.pop().and_then(|at| self.within_memory(at, size as usize))?;
        Ok(self.memory.slice(at..at + size).iter().fold(0, |value, &byte| value << 8 | u16::from(byte)))
    }

    fn poke(&mut self, at: u16, bytes: &[u8]) -> Result<()> {
        let at = self.within_memory(at, bytes.len())?;
        self.memory.poke(at, bytes);
        if self.run.recorder.is_some() {
            self.claim_unowned(at, bytes.len());
        }
        Ok(())
    }

    fn within_memory(&mut self, at: u16, size: usize) -> Result<u32> {
        if at == u16::MAX && size > 1 {
            return Err(self.fault("asks for a short at ffff, the last byte of memory"));
        }
        Ok(at.into())
    }

    fn print_stack(&mut self) {
        let count = &mut self.run.spent.prints;
        *count += 1;
        let message = match self.run.stack.last() {
            _ if *count > limits::PRINTS.max + 1 => return,
            _ if *count > limits::PRINTS.max => format!("{}; no more are shown", limits::PRINTS),
            Some(top) => format!("the special stack has depth {:x} and top {top:04x}", self.run.stack.len()),
            None => "the special stack has depth 0".to_owned(),
        };
        self.run.diagnostics.push(Diagnostic::printed(self.input.span(), message));
    }
}
