//! Which addresses an expression names, directly or through constants.
//!
//! A constant is summed up once, however often it is used. Chains of constants can be as long as the source, so the
//! walk keeps its own stack.

use foldhash::HashMap;

use super::operand::Word;
use super::sequence::Sequence;
use crate::object::{BinaryOp, Expr, FragmentRef, Location, ModuleId, Node, SymbolRef, UnaryOp, Value, resolve};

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
    is_bare: bool,
}

impl Mentions {
    const NONE: Self = Self { bounds: None, balance: Some(0), is_bare: false };

    /// The label that is the whole expression, and the index of its statement.
    pub fn bare_label(&self) -> Option<(SymbolRef, usize)> {
        let [only, _] = self.bounds.filter(|_| self.is_bare)?;
        Some((only.label?, only.position))
    }

    fn combine(self, op: BinaryOp, right: Self) -> Self {
        let bounds = match (self.bounds, right.bounds) {
            (Some([first, last]), Some([other_first, other_last])) => Some([
                std::cmp::min_by_key(first, other_first, |it| it.position),
                std::cmp::max_by_key(last, other_last, |it| it.position),
            ]),
            (left, right) => left.or(right),
        };
        let balance = self.balance.zip(right.balance).and_then(|(left, right)| match op {
            BinaryOp::Add => left.checked_add(right),
            BinaryOp::Subtract => left.checked_sub(right),
            _ => bounds.is_none().then_some(0),
        });
        Self { bounds, balance, is_bare: false }
    }
}

pub struct MentionFinder<'a, 's> {
    sequence: &'a Sequence<'a, 's>,
    /// The address of any other statement is taken for a number.
    is_wanted: &'a dyn Fn(usize) -> bool,
    /// `None` while the constant's own constants are being summed up.
    constants: HashMap<SymbolRef, Option<Mentions>>,
    pending: Vec<(SymbolRef, Expr)>,
    stack: Vec<Mentions>,
}

impl<'a, 's> MentionFinder<'a, 's> {
    pub fn new(sequence: &'a Sequence<'a, 's>) -> Self {
        Self::among(sequence, &|_| true)
    }

    pub fn among(sequence: &'a Sequence<'a, 's>, is_wanted: &'a dyn Fn(usize) -> bool) -> Self {
        Self { sequence, is_wanted, constants: HashMap::default(), pending: Vec::new(), stack: Vec::new() }
    }

    pub fn find(&mut self, module: ModuleId, word: Word) -> Mentions {
        let Word::Later(expr) = word else { return Mentions::NONE };
        self.queue_constants(module, expr);
        while let Some(&(constant, body)) = self.pending.last() {
            match self.constants.get(&constant) {
                None => {
                    self.constants.insert(constant, None);
                    self.queue_constants(constant.module, body);
                }
                Some(None) => {
                    let mentions = self.sum_up(constant.module, body);
                    self.constants.insert(constant, Some(mentions));
                }
                Some(Some(_)) => _ = self.pending.pop(),
            }
        }
        self.sum_up(module, expr)
    }

    fn queue_constants(&mut self, module: ModuleId, expr: Expr) {
        let modules = self.sequence.linker.modules;
        for node in modules[module].exprs.nodes(expr) {
            if let &Node::Symbol(symbol) = node
                && let (at, symbol) = resolve(modules, SymbolRef { module, symbol })
                && let Value::Computed(body) = symbol.value
                && !self.constants.contains_key(&at)
            {
                self.pending.push((at, body));
            }
        }
    }

    fn sum_up(&mut self, module: ModuleId, expr: Expr) -> Mentions {
        for &node in self.sequence.linker.modules[module].exprs.nodes(expr) {
            let mut pop = || self.stack.pop().expect("the parser gives every operator its operands");
            let mentions = match node {
                Node::Number(_) => Mentions::NONE,
                Node::Here(location) => self.address(module, location, None),
                Node::Symbol(symbol) => self.symbol(SymbolRef { module, symbol }),
                Node::Unary(UnaryOp::Negate) => Mentions::NONE.combine(BinaryOp::Subtract, pop()),
                Node::Unary(_) => Mentions::NONE.combine(BinaryOp::BitXor, pop()),
                Node::Binary(op) => {
                    let right = pop();
                    pop().combine(op, right)
                }
                Node::Choose => unreachable!("the DCPU-16 has no `? :`"),
            };
            self.stack.push(mentions);
        }
        self.stack.pop().expect("an expression has a value")
    }

    fn symbol(&self, name: SymbolRef) -> Mentions {
        let (at, symbol) = resolve(self.sequence.linker.modules, name);
        match symbol.value {
            Value::At(location) => self.address(at.module, location, Some(at)),
            _ => self.constants.get(&at).copied().flatten().unwrap_or(Mentions::NONE),
        }
    }

    fn address(&self, module: ModuleId, location: Location, label: Option<SymbolRef>) -> Mentions {
        let position = self.sequence.position(FragmentRef { module, fragment: location.fragment });
        let only = Mentions { bounds: Some([Mention { position, label }; 2]), balance: Some(1), is_bare: true };
        if (self.is_wanted)(position) { only } else { Mentions::NONE }
    }
}
