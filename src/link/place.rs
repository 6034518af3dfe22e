//! Giving a plan its addresses. This changes nothing else, so a driver may try plan after plan.

use index_vec::IndexVec;

use super::Linker;
use crate::object::{
    Address, Evaluator, Expr, Fault, FragmentId, FragmentRef, Location, ModuleId, Modules, Node, Shape, SymbolRef,
};
use crate::source::{Diagnostic, Diagnostics};

/// A constant whose label comes too late for one count may serve a later one. But each new try may walk a long chain.
const MOST_RETRIES: usize = 20;

/// What goes where, in order.
pub type Plan = Vec<Step>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Starts a segment, at an address or else where the last one ended.
    Segment(Option<Address>),
    Put(FragmentRef),
    /// Gives a fragment's labels the current address, and leaves its bytes out.
    Skip(FragmentRef),
}

impl Step {
    /// The fragments whose bytes a plan puts in the program.
    pub fn fragments(plan: &[Self]) -> impl Iterator<Item = FragmentRef> {
        plan.iter().filter_map(|step| if let Self::Put(at) = *step { Some(at) } else { None })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub address: Address,
    /// In address units. Absent for a fragment that was skipped.
    pub size: Option<u64>,
}

enum Problem {
    Unknown(Fault),
    Negative(i64),
}

pub struct Layout {
    placed: IndexVec<ModuleId, IndexVec<FragmentId, Option<Placed>>>,
    /// Counts and origins that have no usable value, and were passed over.
    problems: Vec<(FragmentRef, Problem)>,
}

impl Layout {
    #[inline]
    pub fn get(&self, at: FragmentRef) -> Option<Placed> {
        self.placed[at.module][at.fragment]
    }

    #[inline]
    pub fn address_of(&self, module: ModuleId, location: Location) -> Option<Address> {
        Some(self.placed[module][location.fragment]?.address + location.offset.into())
    }

    #[inline]
    pub fn evaluate(&self, evaluator: &mut Evaluator, module: ModuleId, expr: Expr) -> Result<i64, Fault> {
        evaluator.evaluate(module, expr, |module, location| self.address_of(module, location))
    }

    pub fn value_of(&self, evaluator: &mut Evaluator, at: SymbolRef) -> Result<i64, Fault> {
        evaluator
            .evaluate_nodes(at.module, &[Node::Symbol(at.symbol)], |module, location| self.address_of(module, location))
    }

    /// Reports what went wrong. Only a driver's final layout is judged.
    pub fn report(&self, modules: &Modules, diagnostics: &mut Diagnostics) {
        for (at, problem) in &self.problems {
            let span = modules[at.module].fragments[at.fragment].span;
            diagnostics.push(match problem {
                Problem::Unknown(fault) => fault.diagnose(modules, span, diagnostics),
                Problem::Negative(value) => {
                    Diagnostic::error(span, format!("a count or an address cannot be negative, and this is {value}"))
                }
            });
        }
    }

    fn set(&mut self, at: FragmentRef, address: Address, size: Option<u64>) {
        self.placed[at.module][at.fragment] = Some(Placed { address, size });
    }

    /// The value of a fragment's count or origin, which may use the fragment's own address.
    fn measure(&mut self, evaluator: &mut Evaluator, at: FragmentRef, address: Address, expr: Expr) -> Option<u64> {
        self.set(at, address, None);
        let problem = match self.evaluate(evaluator, at.module, expr) {
            Ok(value @ 0..) => return Some(value as u64),
            Ok(negative) => Problem::Negative(negative),
            Err(fault) => Problem::Unknown(fault),
        };
        self.problems.push((at, problem));
        if self.problems.len() <= MOST_RETRIES {
            evaluator.forget_unplaced();
        }
        None
    }

    /// A label names the next thing that takes room, so a new origin takes along those just before it.
    fn move_labels(&mut self, steps_since_last_bytes: &[Step], address: Address) {
        for step in steps_since_last_bytes {
            if let Step::Put(at) | Step::Skip(at) = *step {
                self.set(at, address, self.get(at).and_then(|placed| placed.size));
            }
        }
    }
}

impl Linker<'_, '_> {
    pub fn place(self, plan: &[Step]) -> Layout {
        let placed = self.modules.iter().map(|module| index_vec::index_vec![None; module.fragments.len()]).collect();
        let mut layout = Layout { placed, problems: Vec::new() };
        let mut evaluator = self.evaluator();
        let (mut address, mut first_empty) = (Address(0), 0);
        for (index, &step) in plan.iter().enumerate() {
            match step {
                Step::Segment(origin) => (address, first_empty) = (origin.unwrap_or(address), index),
                Step::Skip(at) => layout.set(at, address, None),
                Step::Put(at) => {
                    let module = &self.modules[at.module];
                    let mut size = u64::from(module.end_of(at.fragment).offset);
                    match module.fragments[at.fragment].shape {
                        Shape::Fixed => {}
                        Shape::Repeated(count) => {
                            size = size.saturating_mul(layout.measure(&mut evaluator, at, address, count).unwrap_or(0));
                        }
                        Shape::Origin(origin) => {
                            address = layout
                                .measure(&mut evaluator, at, address, origin)
                                .map_or(address, |it| Address(0) + it);
                            layout.move_labels(&plan[first_empty..index], address);
                            first_empty = index + 1;
                        }
                    }
                    layout.set(at, address, Some(size));
                    if size > 0 {
                        (address, first_empty) = (address + size, index + 1);
                    }
                }
            }
        }
        layout
    }
}
