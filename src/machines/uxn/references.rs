//! References to labels, which are written as `ff` and filled in once every label has its value.

use super::Dialect;
use super::assembly::Assembly;
use super::labels::{Label, LabelId, LabelName, parent_of};
use super::memory::RESET;
use super::opcode::{self, JCI, JMI, JSI, LIT, LIT2};
use super::tokens::CODE;
use crate::object::{Address, ByteOrder, Content, Field};
use crate::source::{Diagnostic, Result, Span, near_name_hint, quoted};

const LOW_BYTE: Field = Field::plain(1, ByteOrder::HighFirst);
const SHORT: Field = Field::plain(2, ByteOrder::HighFirst);
/// A byte is followed by the opcode that uses it, so both kinds of distance count from two bytes on.
const NEAR: Field = Field { is_relative: true, addend: -2, range: -128..=127, ..LOW_BYTE };
const FAR: Field = Field { is_relative: true, addend: -2, ..SHORT };

/// How many labels are compared with an unknown name: more than memory has bytes to name.
const MOST_CANDIDATES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub enum Form {
    ZeroPage,
    RawZeroPage,
    Relative,
    RawRelative,
    Absolute,
    RawAbsolute,
    JumpIf,
    Jump,
    Call,
}

impl Form {
    pub fn of_rune(rune: u8) -> Option<Self> {
        Some(match rune {
            b'.' => Self::ZeroPage,
            b'-' => Self::RawZeroPage,
            b',' => Self::Relative,
            b'_' => Self::RawRelative,
            b';' => Self::Absolute,
            b'=' | b':' => Self::RawAbsolute,
            b'?' => Self::JumpIf,
            b'!' => Self::Jump,
            _ => return None,
        })
    }

    /// What is first written, and the operand that ends it.
    fn encoding(self) -> (&'static [u8], &'static Field) {
        match self {
            Self::ZeroPage => (&[LIT, 0xff], &LOW_BYTE),
            Self::RawZeroPage => (&[0xff], &LOW_BYTE),
            Self::Relative => (&[LIT, 0xff], &NEAR),
            Self::RawRelative => (&[0xff], &NEAR),
            Self::Absolute => (&[LIT2, 0xff, 0xff], &SHORT),
            Self::RawAbsolute => (&[0xff, 0xff], &SHORT),
            Self::JumpIf => (&[JCI, 0xff, 0xff], &FAR),
            Self::Jump => (&[JMI, 0xff, 0xff], &FAR),
            Self::Call => (&[JSI, 0xff, 0xff], &FAR),
        }
    }

    fn content(self) -> Content {
        let (bytes, field) = self.encoding();
        if bytes.len() > field.size { CODE } else { Content::Data }
    }
}

/// Work that a token left for the end.
#[derive(Clone, Copy)]
pub struct Pending {
    span: Span,
    task: Task,
}

#[derive(Clone, Copy)]
enum Task {
    /// `operand` is absent if the token could not be written.
    Fill {
        label: LabelId,
        form: Form,
        operand: Option<u16>,
    },
    Calculate {
        address: u32,
    },
}

impl<'s> Assembly<'_, 's> {
    pub fn reference(&mut self, form: Form, name: &'s [u8]) -> Result<()> {
        match name {
            [] => Err(self.fault("needs the name of a label after it")),
            [b'{', glued @ ..] => self.open_lambda(form, glued),
            _ => self.mention(name).and_then(|label| self.refer_to(label, form)),
        }
    }

    pub fn refer_to(&mut self, label: LabelId, form: Form) -> Result<()> {
        let (bytes, field) = form.encoding();
        self.labels.list[label].is_used = true;
        let written = self.emit(bytes, form.content()).and_then(|()| self.refuse_inline("a reference"));
        let operand = written.is_ok().then(|| (self.memory.address() - field.size as u32) as u16);
        self.put_off(Task::Fill { label, form, operand })?;
        written
    }

    pub fn defer_calculation(&mut self) -> Result<()> {
        self.put_off(Task::Calculate { address: self.memory.address() })
    }

    fn put_off(&mut self, task: Task) -> Result<()> {
        let span = self.input.span();
        self.pending.push(Pending { span, task });
        self.run.count_entry(span)
    }

    /// Each reference's label and token, in the order of the source.
    pub fn references(&self) -> impl DoubleEndedIterator<Item = (LabelId, Span)> {
        self.pending.iter().filter_map(|pending| match pending.task {
            Task::Fill { label, .. } => Some((label, pending.span)),
            Task::Calculate { .. } => None,
        })
    }

    /// Fills in the references and runs the deferred calculations, in the order of the source.
    pub fn resolve(&mut self) {
        for index in 0..self.pending.len() {
            if self.run.is_stopped {
                return;
            }
            let Pending { span, task } = self.pending[index];
            let result = match task {
                Task::Fill { label, form, operand } => self.fill(span, label, form, operand),
                Task::Calculate { address } => self.calculate_late(span, address),
            };
            self.run.report(result);
        }
    }

    fn fill(&mut self, span: Span, label: LabelId, form: Form, operand: Option<u16>) -> Result<()> {
        let Label { name, definition, .. } = self.labels.list[label];
        let Some(definition) = definition else { return Err(self.undefined(name, span)) };
        let Some(at) = operand.map(u32::from) else { return Ok(()) };
        let (_, field) = form.encoding();
        if self.run.recorder.is_some() {
            self.input.revisit(span);
            self.claim(at, field.size, form.content());
        }
        self.check_use(span, label, definition.value, form, at + field.size as u32);
        let bytes = self.memory.slice_mut(at..at + field.size as u32);
        field.store(definition.value.into(), Address(at.into()), bytes).map_err(|miss| {
            let subject = match name {
                LabelName::Written(name) => format!("the label {}", quoted(name)),
                _ => format!("the other end of {}", quoted(self.run.sources.spelling(span))),
            };
            miss.diagnose(&subject, span)
        })
    }

    fn calculate_late(&mut self, span: Span, address: u32) -> Result<()> {
        let end = self.memory.end();
        self.input.revisit(span);
        self.memory.seek(address);
        self.calculate(&self.run.sources.spelling(span)[br"\`".len()..], true)?;
        if self.memory.end() != end && self.sub_assembly.is_none() && !self.run.items.is_empty() {
            let error = self.fault(format!("moves the end of the program from {end:04x} to {:04x}", self.memory.end()));
            return Err(error.help("expanded memory is laid out from there, before deferred calculations run"));
        }
        Ok(())
    }

    #[cold]
    fn undefined(&mut self, name: LabelName, span: Span) -> Diagnostic {
        match name {
            _ if self.run.has_lost_source => Diagnostic::already_reported(),
            LabelName::Written(name) => Diagnostic::error(span, format!("unknown label {}", quoted(name)))
                .maybe_help(self.hint_for(name))
                .of_undefined_name(),
            LabelName::Lambda(_) => {
                Diagnostic::error(span, self.about(span, "is never closed")).help("end it with `}`")
            }
            LabelName::Anonymous(_) => {
                Diagnostic::error(span, self.about(span, "refers to a label that is not defined"))
                    .help("the other end of the block must be `[@` or `]@`")
            }
        }
    }

    /// What a name that is no label may have been meant as.
    pub fn hint_for(&self, name: &[u8]) -> Option<String> {
        if !self.run.diagnostics.wants_hints() {
            return None;
        }
        let mut capitalised = name.to_ascii_lowercase();
        capitalised.iter_mut().take(3).for_each(u8::make_ascii_uppercase);
        let labels = self.labels.defined().filter_map(|(_, name, _)| name.written()).take(MOST_CANDIDATES);
        let near = || near_name_hint(name, labels.chain(self.macros.keys().copied()));
        let hint = match name {
            b")" => "no comment is open here",
            [b'\'', _] => "a character is written with `\"`",
            _ if self.macros.contains_key(name) => "a macro has this name; call it with no rune, after its definition",
            _ if name != capitalised && opcode::opcode(&capitalised).is_some() => {
                return Some(format!("did you mean {}?", quoted(capitalised)));
            }
            _ if name.iter().all(u8::is_ascii_hexdigit) => "a number is two or four hex digits, in lower case",
            _ if self.sub_assembly.is_some() => {
                return near().or(Some("a sub-assembly sees only what the main file shares with `\\+`".to_owned()));
            }
            _ => return self.classic_scope_hint(name).or_else(near).or_else(|| mode_hint(name)),
        };
        Some(hint.to_owned())
    }

    /// After `@a/b`, `&c` is `a/c` in a modern source, which the classic dialect reads as `a/b/c`.
    fn classic_scope_hint(&self, name: &[u8]) -> Option<String> {
        let parent = parent_of(name).filter(|_| self.run.dialect == Dialect::Classic)?;
        let mut labels = self.labels.defined().filter_map(|(_, name, _)| name.written()).take(MOST_CANDIDATES);
        let meant = labels.find(|label| parent_of(label) == Some(parent) && label.ends_with(&name[parent.len()..]))?;
        Some(format!("the classic dialect calls it {}; `polyasm build` reads the modern one by default", quoted(meant)))
    }

    /// The end, less the zeros before it that belong to no reference.
    pub fn end_without_zeros(&self) -> u32 {
        let end = self.memory.end().max(RESET);
        let zeros = self.memory.slice(RESET..end).iter().rev().take_while(|&&byte| byte == 0).count();
        let operand_ends = self.pending.iter().filter_map(|pending| match pending.task {
            Task::Fill { form, operand: Some(at), .. } if u32::from(at) < end => {
                Some(end.min(u32::from(at) + form.encoding().1.size as u32))
            }
            _ => None,
        });
        operand_ends.fold(end - zeros as u32, u32::max)
    }
}

/// For a word that is an opcode but for its last letter.
fn mode_hint(name: &[u8]) -> Option<String> {
    let (_, start) = name.split_last()?;
    opcode::opcode(start).filter(|&it| it != opcode::BRK).map(|_| "an opcode's modes are `2`, `k` and `r`".to_owned())
}
