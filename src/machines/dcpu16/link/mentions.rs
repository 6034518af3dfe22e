//! Which addresses an expression names, directly or through constants.

use super::sequence::Sequence;
use crate::object::{
    BinaryOp, FragmentRef, Location, ModuleId, Node, Quantity, Semantics, Symbol, SymbolRef, UnaryOp, Walker,
};

#[derive(Clone, Copy, Debug)]
pub struct Mention {
    /// The index of the statement that it names.
    pub position: usize,
    /// Absent for `$`.
    pub label: Option<SymbolRef>,
}

#[derive(Clone, Copy, Debug)]
pub struct Mentions {
    /// The first and the last in link order.
    pub bounds: Option<[Mention; 2]>,
    /// How many more addresses are added than subtracted. Absent if anything else is done to one.
    pub balance: Option<i64>,
    /// The expression is one address, with no operator.
    is_bare: bool,
    /// A constant in the expression depends on itself, so nothing is known of what it names. The link will fail.
    pub is_circular: bool,
}

impl Mentions {
    const NONE: Self = Self { bounds: None, balance: Some(0), is_bare: false, is_circular: false };
    const CIRCULAR: Self = Self { is_circular: true, ..Self::NONE };

    pub fn may_name_address(&self) -> bool {
        self.bounds.is_some() || self.is_circular
    }

    /// The label that is the whole expression, and the index of its statement.
    pub fn bare_label(&self) -> Option<(SymbolRef, usize)> {
        let [only, _] = self.bounds.filter(|_| self.is_bare)?;
        Some((only.label?, only.position))
    }

    fn combine(self, op: BinaryOp, right: Self) -> Self {
        let bounds = match (self.bounds, right.bounds) {
            (Some([first, last]), Some([other_first, other_last])) => Some([
                std::cmp::min_by_key(first, other_first, |mention| mention.position),
                std::cmp::max_by_key(last, other_last, |mention| mention.position),
            ]),
            (left, right) => left.or(right),
        };
        let balance = self.balance.zip(right.balance).and_then(|(left, right)| match op {
            BinaryOp::Add => left.checked_add(right),
            BinaryOp::Subtract => left.checked_sub(right),
            _ => bounds.is_none().then_some(0),
        });
        Self { bounds, balance, ..Self::NONE }
    }
}

/// It works out each constant once, however often that is used.
pub struct MentionFinder<'a, 's> {
    addresses: Addresses<'a, 's>,
    walker: Walker<Mentions, Circular>,
}

impl<'a, 's> MentionFinder<'a, 's> {
    pub fn new(sequence: &'a Sequence<'a, 's>) -> Self {
        Self::among(sequence, &|_| true)
    }

    /// The address of a statement that is not wanted is taken for a number.
    pub fn among(sequence: &'a Sequence<'a, 's>, is_wanted: &'a dyn Fn(usize) -> bool) -> Self {
        Self { addresses: Addresses { sequence, is_wanted }, walker: Walker::default() }
    }

    pub fn find(&mut self, module: ModuleId, value: Quantity) -> Mentions {
        let Quantity::Later(expr) = value else { return Mentions::NONE };
        let modules = self.addresses.sequence.linker.modules;
        match self.walker.walk(modules, module, modules[module].exprs.nodes(expr), &mut self.addresses) {
            Ok(mentions) => mentions,
            Err(Circular) => {
                self.walker.fail_open_constants(Circular);
                Mentions::CIRCULAR
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Circular;

/// To this walk, the value of an expression is the addresses that it names.
struct Addresses<'a, 's> {
    sequence: &'a Sequence<'a, 's>,
    is_wanted: &'a dyn Fn(usize) -> bool,
}

impl Addresses<'_, '_> {
    fn address(&self, module: ModuleId, location: Location, label: Option<SymbolRef>) -> Mentions {
        let position = self.sequence.position(FragmentRef { module, fragment: location.fragment });
        if !(self.is_wanted)(position) {
            return Mentions::NONE;
        }
        Mentions { bounds: Some([Mention { position, label }; 2]), balance: Some(1), is_bare: true, ..Mentions::NONE }
    }
}

impl Semantics for Addresses<'_, '_> {
    type Value = Mentions;
    type Error = Circular;
    type Failure = Circular;

    fn number(&mut self, _number: i64) -> Mentions {
        Mentions::NONE
    }

    fn here(&mut self, module: ModuleId, location: Location) -> Result<Mentions, Circular> {
        Ok(self.address(module, location, None))
    }

    fn symbol(&mut self, _name: SymbolRef, at: SymbolRef, definition: &Symbol) -> Result<Mentions, Circular> {
        Ok(definition.value.location().map_or(Mentions::NONE, |location| self.address(at.module, location, Some(at))))
    }

    fn apply(&mut self, operator: Node, stack: &mut Vec<Mentions>) -> Result<(), Circular> {
        let last = stack.pop().expect("the parser gives every operator its operands");
        let result = match operator {
            Node::Unary(UnaryOp::Negate) => Mentions::NONE.combine(BinaryOp::Subtract, last),
            // Like any operator that neither adds nor subtracts, these lose the balance.
            Node::Unary(_) => Mentions::NONE.combine(BinaryOp::BitXor, last),
            Node::Binary(op) => stack.pop().expect("the parser gives every operator its operands").combine(op, last),
            _ => unreachable!("the DCPU-16 has no `? :`"),
        };
        stack.push(result);
        Ok(())
    }

    fn cycle(&mut self, _constant: SymbolRef, _definition: &Symbol) -> Circular {
        Circular
    }

    fn recall(&mut self, failure: Circular) -> Result<(), Circular> {
        Err(failure)
    }
}
