//! Labels without names: lambdas in braces, and anonymous labels in brackets.

use super::Dialect;
use super::assembly::Assembly;
use super::labels::{LabelId, LabelName};
use super::references::Form;
use crate::source::Result;

#[derive(Default)]
pub struct Blocks {
    lambdas: Nest,
    anonymous: Nest,
}

#[derive(Default)]
struct Nest {
    open: Vec<LabelId>,
    /// How many have been opened.
    count: u32,
}

impl Nest {
    fn push(&mut self, make: impl FnOnce(u32) -> LabelId) -> LabelId {
        let label = make(self.count);
        self.count += 1;
        self.open.push(label);
        label
    }
}

/// What one end of a bracketed block does with its label.
#[derive(Clone, Copy)]
enum Action {
    Define,
    Refer(Form),
    Push,
}

impl Action {
    fn of(byte: u8) -> Option<Self> {
        match byte {
            b'@' => Some(Self::Define),
            b'\\' => Some(Self::Push),
            b'&' => Some(Self::Refer(Form::Call)),
            b',' | b'.' | b';' | b':' | b'?' | b'!' => Form::of_rune(byte).map(Self::Refer),
            _ => None,
        }
    }
}

impl<'s> Assembly<'_, 's> {
    pub fn open_lambda(&mut self, form: Form, glued: &[u8]) -> Result<()> {
        let label = self.blocks.lambdas.push(|number| self.labels.add(LabelName::Lambda(number)));
        self.refer_to(label, form)?;
        self.refuse_glued(glued)
    }

    pub fn close_lambda(&mut self, glued: &[u8]) -> Result<()> {
        let label = self.blocks.lambdas.open.pop().ok_or_else(|| self.fault("closes a lambda, but none is open"))?;
        self.act(Action::Define, label)?;
        self.refuse_glued(glued)
    }

    fn refuse_glued(&mut self, glued: &[u8]) -> Result<()> {
        if glued.is_empty() { Ok(()) } else { Err(self.fault("has text after its brace").help("put a space there")) }
    }

    /// A token that starts with `[` or `]`.
    pub fn bracket(&mut self, token: &'s [u8]) -> Result<()> {
        match *token {
            [_] => Ok(()),
            [b'[', b'^'] => self.open_inline(),
            [b']', b'^'] => self.close_inline(),
            [b']', b'['] => {
                let (earlier, later) = (self.close_anonymous()?, self.open_anonymous());
                let jumped = self.refer_to(later, Form::Jump);
                jumped.and(self.act(Action::Define, earlier))
            }
            [bracket, byte] if let Some(action) = Action::of(byte) => {
                let label = if bracket == b'[' { self.open_anonymous() } else { self.close_anonymous()? };
                self.act(action, label)
            }
            _ if self.run.dialect == Dialect::Classic => self.named_word(token),
            _ => {
                self.drop_glued_bracket();
                Ok(())
            }
        }
    }

    fn open_anonymous(&mut self) -> LabelId {
        self.blocks.anonymous.push(|number| self.labels.add(LabelName::Anonymous(number)))
    }

    fn close_anonymous(&mut self) -> Result<LabelId> {
        self.blocks.anonymous.open.pop().ok_or_else(|| self.fault("closes a block, but none is open"))
    }

    fn act(&mut self, action: Action, label: LabelId) -> Result<()> {
        match action {
            Action::Define => {
                let span = self.input.span();
                self.define_here(label, span)
            }
            Action::Refer(form) => self.refer_to(label, form),
            Action::Push => {
                self.labels.list[label].is_used = true;
                let value = self.value_now(label).map_err(|error| error.help("the block must open with `[@`"));
                self.push_or_stand_in(value)
            }
        }
    }
}
