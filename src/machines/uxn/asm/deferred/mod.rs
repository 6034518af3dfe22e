//! The work that waits until every label has its value: filling in references, and deferred calculations.
//!
//! Both kinds are in one list, in the order of the source. A calculation may read the operand of a reference, and it
//! sees those before it filled in and those after it still as `ff`.

mod misuse;

use super::calculation::{Calculation, SpecialStack};
use super::context::Context;
use super::instruction::Form;
use super::memory::{Emitter, Memory};
use super::names::{LabelId, LabelName, Namespace};
use crate::machines::uxn::isa::RESET;
use crate::object::Address;
use crate::source::{Diagnostic, Result, Span, quoted};

#[derive(Clone, Copy)]
struct Reference {
    label: LabelId,
    form: Form,
    /// The address of the operand. There is none if the token could not be written.
    operand: Option<u16>,
}

#[derive(Clone, Copy)]
enum Task {
    Fill(Reference),
    Calculate { address: u32 },
}

#[derive(Default)]
pub struct Deferred {
    /// Each task, with the token that left it.
    tasks: Vec<(Span, Task)>,
}

impl Deferred {
    /// Writes a reference with `ff` for its operand. It is kept even if that fails, since its label may be unknown too.
    pub fn add_reference(
        &mut self,
        label: LabelId,
        form: Form,
        emitter: &mut Emitter,
        context: &mut Context,
    ) -> Result<()> {
        let written = emit_placeholder(form, emitter, context);
        let operand = written.as_ref().ok().copied();
        self.add(Task::Fill(Reference { label, form, operand }), context)?;
        written?;
        Ok(())
    }

    /// `` \`commands ``, which are to run as if they stood at `address`.
    pub fn add_calculation(&mut self, address: u32, context: &mut Context) -> Result<()> {
        self.add(Task::Calculate { address }, context)
    }

    fn add(&mut self, task: Task, context: &mut Context) -> Result<()> {
        let token = context.input.span();
        self.tasks.push((token, task));
        context.budget.count_entries(1, token)
    }

    /// Each reference's label and token, in the order of the source.
    pub fn references(&self) -> impl Iterator<Item = (LabelId, Span)> {
        self.tasks.iter().filter_map(|&(token, task)| match task {
            Task::Fill(reference) => Some((reference.label, token)),
            Task::Calculate { .. } => None,
        })
    }

    /// Does all the tasks. If `is_end_fixed`, expanded memory follows the program, so its end must not move.
    pub fn resolve(
        &self,
        names: &Namespace,
        emitter: &mut Emitter,
        stack: &mut SpecialStack,
        is_end_fixed: bool,
        context: &mut Context,
    ) {
        for &(token, task) in &self.tasks {
            if context.reporter.is_stopped() {
                return;
            }
            let result = match task {
                Task::Fill(reference) => fill(token, reference, names, emitter, context),
                Task::Calculate { address } => calculate(token, address, emitter, stack, is_end_fixed, context),
            };
            context.reporter.report(result);
        }
    }

    /// Where the program ends without its last zeros. Zeros in the operand of a reference are kept.
    pub fn end_without_zeros(&self, memory: &Memory) -> u32 {
        let end = memory.end().max(RESET);
        let zeros = memory.slice(RESET..end).iter().rev().take_while(|&&byte| byte == 0).count();
        let operand_ends = self.tasks.iter().filter_map(|&(_, task)| match task {
            Task::Fill(Reference { form, operand: Some(at), .. }) if u32::from(at) < end => {
                Some(end.min(u32::from(at) + form.operand().size as u32))
            }
            _ => None,
        });
        operand_ends.fold(end - zeros as u32, u32::max)
    }
}

/// Gives the address of the operand.
fn emit_placeholder(form: Form, emitter: &mut Emitter, context: &mut Context) -> Result<u16> {
    let (bytes, operand) = form.encoding();
    emitter.emit(bytes, form.content(), context)?;
    emitter.refuse_inline("a reference", &mut context.input)?;
    Ok((emitter.memory().address() - operand.size as u32) as u16)
}

fn fill(
    token: Span,
    reference: Reference,
    names: &Namespace,
    emitter: &mut Emitter,
    context: &mut Context,
) -> Result<()> {
    let Reference { label: id, form, operand } = reference;
    let label = names.labels().get(id);
    let Some(definition) = label.definition else { return Err(undefined(label.name, token, names, context)) };
    let Some(at) = operand.map(u32::from) else { return Ok(()) };
    let field = form.operand();

    let used = misuse::Use { token, form, label: id, value: definition.value, next: at + field.size as u32 };
    used.check(names.labels(), emitter.memory(), &mut context.reporter);

    let bytes = emitter.operand_mut(at, field.size, token, form.content());
    let Err(miss) = field.store(definition.value.into(), Address(at.into()), bytes) else { return Ok(()) };
    let subject = match label.name {
        LabelName::Written(name) => format!("the label {}", quoted(name)),
        _ => format!("the other end of {}", quoted(context.reporter.sources().spelling(token))),
    };
    Err(miss.diagnose(&subject, token))
}

#[cold]
fn undefined(name: LabelName, token: Span, names: &Namespace, context: &Context) -> Diagnostic {
    let error = |predicate| Diagnostic::error(token, context.reporter.about(token, predicate));
    match name {
        _ if context.reporter.has_lost_source() => Diagnostic::already_reported(),
        LabelName::Written(name) => Diagnostic::error(token, format!("unknown label {}", quoted(name)))
            .hint(names.hint_for(name, context))
            .of_undefined_name(),
        LabelName::Lambda(_) => error("is never closed").help("end it with `}`"),
        LabelName::Anonymous(_) => {
            error("refers to a label that is not defined").help("the other end of the block must be `[@` or `]@`")
        }
    }
}

fn calculate(
    token: Span,
    address: u32,
    emitter: &mut Emitter,
    stack: &mut SpecialStack,
    is_end_fixed: bool,
    context: &mut Context,
) -> Result<()> {
    let commands = &context.reporter.sources().spelling(token)[br"\`".len()..];
    let old_end = emitter.memory().end();
    context.input.revisit(token);
    emitter.seek(address);
    Calculation::new(stack, emitter, None, context).run(commands)?;
    let new_end = emitter.memory().end();
    if is_end_fixed && new_end != old_end {
        let error = context.input.fault(format!("moves the end of the program from {old_end:04x} to {new_end:04x}"));
        return Err(error.help("expanded memory is laid out from there, before deferred calculations run"));
    }
    Ok(())
}
