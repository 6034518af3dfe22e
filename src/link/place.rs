//! Giving a plan its addresses. This changes nothing else, so a driver may try plan after plan.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::Linker;
use crate::object::{
    Address, Evaluator, Expr, Fault, FragmentId, FragmentRef, Location, ModuleId, Modules, Node, Origin, Shape,
    SymbolRef,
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

/// What an origin came to.
#[derive(Clone, Copy, Debug)]
pub struct PlacedOrigin {
    /// The address that the next byte would have had without it.
    pub previous: Address,
    pub address: Address,
    /// Where the next byte is loaded.
    pub load: Address,
}

/// How far the placing of a segment has come.
#[derive(Default)]
struct Counter {
    address: Address,
    /// From an address to the place where its byte is loaded.
    load_offset: i64,
    has_bytes: bool,
}

enum Problem {
    Unknown(Fault),
    Negative(i64),
}

pub struct Layout {
    placed: IndexVec<ModuleId, IndexVec<FragmentId, Option<Placed>>>,
    origins: HashMap<FragmentRef, PlacedOrigin>,
    /// Counts and origins that have no usable value, and were passed over.
    problems: Vec<(FragmentRef, Problem)>,
}

impl Layout {
    #[inline]
    pub fn get(&self, at: FragmentRef) -> Option<Placed> {
        self.placed[at.module][at.fragment]
    }

    /// Nothing for an origin that has no usable value.
    pub fn origin(&self, at: FragmentRef) -> Option<PlacedOrigin> {
        self.origins.get(&at).copied()
    }

    #[inline]
    pub fn address_of(&self, module: ModuleId, location: Location) -> Option<Address> {
        Some(self.placed[module][location.fragment]?.address + location.offset.into())
    }

    #[inline]
    pub fn evaluate(&self, evaluator: &mut Evaluator, module: ModuleId, expr: Expr) -> Result<i64, Fault> {
        evaluator.evaluate(module, expr, |module, location| self.address_of(module, location))
    }

    /// The same with `here` for the current address, wherever the expression stands.
    pub fn evaluate_at(
        &self,
        evaluator: &mut Evaluator,
        module: ModuleId,
        nodes: &[Node],
        here: Address,
    ) -> Result<i64, Fault> {
        let fix = |&node| if let Node::Here(_) = node { Node::Number(here.0) } else { node };
        let nodes: Vec<Node> = nodes.iter().map(fix).collect();
        evaluator.evaluate_nodes(module, &nodes, |module, location| self.address_of(module, location))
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

    /// Takes the value of a fragment's count or origin, and records the problem if it is of no use.
    fn measure(&mut self, evaluator: &mut Evaluator, at: FragmentRef, value: Result<i64, Fault>) -> Option<u64> {
        let problem = match value {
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

    fn move_labels(&mut self, steps: &[Step], address: Address) {
        for step in steps {
            if let Step::Put(at) | Step::Skip(at) = *step {
                self.set(at, address, self.get(at).and_then(|placed| placed.size));
            }
        }
    }
}

impl Linker<'_, '_> {
    pub fn place(self, plan: &[Step]) -> Layout {
        let placed = self.modules.iter().map(|module| index_vec::index_vec![None; module.fragments.len()]).collect();
        let mut layout = Layout { placed, origins: HashMap::default(), problems: Vec::new() };
        let mut evaluator = self.evaluator();
        let mut counter = Counter::default();
        // The steps from this one on have taken no room.
        let mut first_empty = 0;
        for (index, &step) in plan.iter().enumerate() {
            let at = match step {
                Step::Put(at) => at,
                Step::Skip(at) => {
                    layout.set(at, counter.address, None);
                    continue;
                }
                Step::Segment(origin) => {
                    counter = Counter { address: origin.unwrap_or(counter.address), ..Counter::default() };
                    first_empty = index;
                    continue;
                }
            };
            let module = &self.modules[at.module];
            let mut size = u64::from(module.end_of(at.fragment).offset);
            match module.fragments[at.fragment].shape {
                Shape::Fixed => {}
                Shape::Repeated(count) => {
                    // A count may use its fragment's own address.
                    layout.set(at, counter.address, None);
                    let count = layout.evaluate(&mut evaluator, at.module, count);
                    size = size.saturating_mul(layout.measure(&mut evaluator, at, count).unwrap_or(0));
                    // After bytes, an empty fill holds the labels before it in place.
                    if counter.has_bytes {
                        first_empty = index + 1;
                    }
                }
                Shape::Origin(origin) => {
                    layout.set(at, counter.address, Some(0));
                    self.place_origin(
                        at,
                        origin,
                        &plan[first_empty..=index],
                        &mut counter,
                        &mut layout,
                        &mut evaluator,
                    );
                    first_empty = index + 1;
                    continue;
                }
            }
            layout.set(at, counter.address, Some(size));
            if size > 0 {
                counter.address = counter.address + size;
                counter.has_bytes = true;
                first_empty = index + 1;
            }
        }
        layout
    }

    /// `labelled` are the steps whose labels stand just before the origin, its own among them.
    fn place_origin(
        self,
        at: FragmentRef,
        origin: Origin,
        labelled: &[Step],
        counter: &mut Counter,
        layout: &mut Layout,
        evaluator: &mut Evaluator,
    ) {
        let previous = counter.address;
        let next_load = Address(previous.0.saturating_add(counter.load_offset));
        let has_load_label = origin.has_load_label && counter.has_bytes;
        if has_load_label {
            layout.move_labels(labelled, next_load);
        }
        let nodes = self.modules[at.module].exprs.nodes(origin.address);
        let value = layout.evaluate_at(evaluator, at.module, nodes, previous);
        let Some(value) = layout.measure(evaluator, at, value) else { return };
        let address = Address(0) + value;
        if !has_load_label {
            layout.move_labels(labelled, address);
        }
        let stays = counter.has_bytes && (origin.loads_in_place || address == previous);
        let load = if stays { next_load } else { address };
        layout.origins.insert(at, PlacedOrigin { previous, address, load });
        counter.address = address;
        counter.load_offset = load.0 - address.0;
    }
}
