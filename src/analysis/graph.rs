//! The flow graph: every instruction of a program, and where each can go.

use std::ops::Index;

use foldhash::{HashMap, HashSet};
use index_vec::{IndexVec, define_index_type};

use super::{Flow, Instruction, Reference};
use crate::object::{Address, Content};
use crate::program::{DebugInfo, Emitted, Name, Phase};
use crate::source::{FileId, Sources, Span};

/// No instruction has more bytes.
const LONGEST_INSTRUCTION: usize = 32;

/// A constant below this is taken for a count or a flag.
const LOWEST_ADDRESS_CONSTANT: i64 = 0x100;

define_index_type! { pub struct NodeId = u32; }

/// Finds the instruction at the start of some bytes, given their address.
pub type Decode<'d> = &'d dyn Fn(&[u8], i64) -> Option<Instruction>;

/// Code that is placed as a whole: a section, or a part of one that runs elsewhere. Two spaces may share addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Space {
    section: usize,
    shift: i64,
}

impl Space {
    fn new(section: usize, phase: Option<Phase>) -> Self {
        Self { section, shift: phase.map_or(0, |phase| phase.run.0 - phase.load.0) }
    }

    fn of(statement: &Emitted) -> Self {
        Self::new(statement.section, statement.phase)
    }
}

pub struct Node<'d> {
    pub space: Space,
    /// Where it runs.
    pub address: i64,
    pub instruction: Instruction,
    /// The statement in which it starts.
    pub statement: &'d Emitted,
    /// The instruction that starts where this one ends.
    pub next: Option<NodeId>,
    /// Where it jumps, calls or skips to, if that is known and is an instruction.
    pub target: Option<NodeId>,
    /// A label or a constant has its address for a value.
    pub is_named: bool,
    pub is_called: bool,
    pub is_jumped_to: bool,
    /// An operand has its address, other than as a target.
    pub is_mentioned: bool,
    /// The program may write over its opcode, so nothing is known of it.
    pub is_rewritten: bool,
    /// Its operand has a label, or is read or written as memory. So the value there may change.
    pub holds_variable: bool,
    /// Where its bytes start in [`Graph::bytes`].
    offset: usize,
}

impl Node<'_> {
    pub fn end(&self) -> i64 {
        self.address + self.instruction.size as i64
    }

    pub fn span(&self) -> Span {
        self.statement.span
    }

    /// Whether there is a way to it other than from the instruction before.
    pub fn may_be_entered(&self) -> bool {
        self.is_named || self.is_called || self.is_jumped_to || self.is_mentioned
    }

    /// The instructions that may run straight after it. A call has both its routine and what follows its return.
    pub fn successors(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.target.into_iter().chain(self.next.filter(|_| !self.instruction.stops()))
    }
}

pub struct Graph<'d> {
    pub debug_info: &'d DebugInfo,
    /// Absent for an object or a library.
    pub entry: Option<Address>,
    pub decode: Decode<'d>,
    /// By space, and then by address.
    pub nodes: IndexVec<NodeId, Node<'d>>,
    /// Those of every instruction, end to end.
    bytes: Vec<u8>,
    /// The node that starts at an address. Nothing if several spaces have one there.
    by_address: HashMap<i64, Option<NodeId>>,
    user_files: HashSet<FileId>,
    sources: &'d Sources,
}

impl<'d> Index<NodeId> for Graph<'d> {
    type Output = Node<'d>;

    fn index(&self, id: NodeId) -> &Node<'d> {
        &self.nodes[id]
    }
}

impl<'d> Graph<'d> {
    pub fn new(debug_info: &'d DebugInfo, entry: Option<Address>, decode: Decode<'d>, sources: &'d Sources) -> Self {
        let mut graph = Self {
            debug_info,
            entry,
            decode,
            nodes: IndexVec::with_capacity(debug_info.lines.len()),
            bytes: Vec::new(),
            by_address: HashMap::default(),
            user_files: sources.paths_read().into_iter().map(|(_, file)| file).collect(),
            sources,
        };
        let may_be_address = |name: &&Name| name.is_label() || name.value >= Some(LOWEST_ADDRESS_CONSTANT);
        let values = debug_info.names.iter().filter(may_be_address).filter_map(|name| name.value).collect();
        graph.add_nodes(&values);
        graph.mark_operands();
        graph.add_edges();
        graph
    }

    pub fn bytes(&self, id: NodeId) -> &[u8] {
        &self.bytes[self[id].offset..][..self[id].instruction.size * self.debug_info.unit.bytes()]
    }

    /// The instruction that ends where this one starts.
    pub fn previous(&self, id: NodeId) -> Option<NodeId> {
        id.index().checked_sub(1).map(NodeId::new).filter(|&before| self[before].next == Some(id))
    }

    /// The labels at which an instruction starts.
    pub fn labels(&self) -> impl Iterator<Item = (&'d Name, NodeId)> {
        self.debug_info.names.iter().filter_map(|name| Some((name, self.node_of(name)?)))
    }

    pub fn node_of(&self, name: &Name) -> Option<NodeId> {
        const NO_SECTION: usize = usize::MAX;
        let section = match name.section {
            _ if !name.is_label() => return None,
            Some(section) => section,
            // Some languages give a label of code that runs elsewhere no section. Its address alone must find it.
            None if name.phase.is_some() => NO_SECTION,
            None => return None,
        };
        self.node_at(name.value?, Space::new(section, name.phase))
    }

    /// The instruction that an address means to code in `space`.
    pub fn node_at(&self, address: i64, space: Space) -> Option<NodeId> {
        let in_space = || {
            let key = |node: &Node| (node.space, node.address);
            self.nodes.binary_search_by_key(&(space, address), key).ok()
        };
        self.by_address.get(&address)?.or_else(in_space)
    }

    /// Whether the span is in the user's source, and not in a support routine or an object file.
    pub fn is_by_user(&self, span: Span) -> bool {
        self.user_files.contains(&self.sources.real(span.file)) && self.sources.has_text(span)
    }

    /// Whether a call leaves the program, as one to the system does.
    pub fn calls_out(&self, node: &Node) -> bool {
        let sections = &self.debug_info.sections;
        let holds = |address| sections.iter().any(|extent| (extent.address..extent.end()).contains(&address));
        node.target.is_none() && node.instruction.target().is_some_and(|target| !holds(Address(target)))
    }

    fn add_nodes(&mut self, values: &HashSet<i64>) {
        let mut lines = Vec::from_iter(&self.debug_info.lines);
        lines.sort_by_key(|line| (Space::of(line), line.run_address()));
        let mut window = Vec::new();
        for (index, &statement) in lines.iter().enumerate().filter(|(_, line)| line.content != Content::Data) {
            let end = statement.run_address().0 + self.debug_info.unit.count(statement.bytes.len()) as i64;
            let last = self.nodes.last().filter(|last| last.space == Space::of(statement));
            let mut address = last.map_or(i64::MIN, Node::end).max(statement.run_address().0);
            while address < end {
                self.read(&lines[index..], address, &mut window);
                let Some(instruction) = self.instruction(&window, address, values) else { break };
                self.add_node(statement, address, instruction, values.contains(&address), &window);
                address += instruction.size as i64;
            }
        }
    }

    /// The bytes from `start` on. In Uxntal an operand is a statement of its own, or is padding that has none.
    fn read(&self, lines: &[&Emitted], start: i64, window: &mut Vec<u8>) {
        const LONGEST_PADDING: usize = 2;
        /// No instruction that spans statements has more.
        const ENOUGH_BYTES: usize = 8;
        let unit = self.debug_info.unit.bytes();
        window.clear();
        let first = lines[0];
        let skipped = (start - first.run_address().0) as usize * unit;
        window.extend(first.bytes[skipped..].iter().take(LONGEST_INSTRUCTION));
        let later = lines[1..].iter().take_while(|line| Space::of(line) == Space::of(first));
        for line in later.take(LONGEST_INSTRUCTION) {
            let offset = usize::try_from(line.run_address().0 - start).map_or(0, |offset| offset * unit);
            let adjoins = (window.len()..=window.len() + LONGEST_PADDING).contains(&offset);
            if !adjoins || window.len() > ENOUGH_BYTES {
                break;
            }
            window.resize(offset, 0);
            window.extend(line.bytes.iter().take(LONGEST_INSTRUCTION));
        }
        window.extend([0; LONGEST_PADDING]);
    }

    /// A decoder may read two instructions as one. They stay apart if the second has a name.
    fn instruction(&self, window: &[u8], address: i64, values: &HashSet<i64>) -> Option<Instruction> {
        let whole = (self.decode)(window, address)?;
        let named = (1..whole.size).filter(|&offset| values.contains(&(address + offset as i64)));
        let mut parts = named.filter_map(|size| (self.decode)(&window[..size * self.debug_info.unit.bytes()], address));
        parts.next().or(Some(whole))
    }

    fn add_node(
        &mut self,
        statement: &'d Emitted,
        address: i64,
        instruction: Instruction,
        is_named: bool,
        bytes: &[u8],
    ) {
        let id = self.nodes.next_idx();
        let runs_into_it = |last: &&mut Node| last.end() == address && last.space == Space::of(statement);
        if let Some(last) = self.nodes.last_mut().filter(runs_into_it) {
            last.next = Some(id);
        }
        self.by_address.entry(address).and_modify(|only| *only = None).or_insert(Some(id));
        self.nodes.push(Node {
            space: Space::of(statement),
            address,
            instruction,
            statement,
            next: None,
            target: None,
            is_named,
            is_called: false,
            is_jumped_to: false,
            is_mentioned: false,
            is_rewritten: false,
            holds_variable: false,
            offset: self.bytes.len(),
        });
        self.bytes.extend(&bytes[..instruction.size * self.debug_info.unit.bytes()]);
    }

    /// Finds the code that is mentioned, and forgets the operands that the program may write over.
    fn mark_operands(&mut self) {
        let mut stored = HashSet::default();
        for id in self.nodes.indices() {
            let Node { instruction, space, .. } = self[id];
            for reference in instruction.references.into_iter().flatten() {
                let address = reference.address();
                if reference == Reference::Data(address) {
                    stored.insert(address);
                }
                if let Some(node) = self.node_at(address, space) {
                    self.nodes[node].is_mentioned |= instruction.target() != Some(address);
                }
            }
        }
        let labels = self.debug_info.names.iter().filter(|name| name.is_label());
        let labels = HashSet::from_iter(labels.filter_map(|label| label.value));
        for node in &mut self.nodes {
            node.is_rewritten = stored.contains(&node.address);
            let is_variable = |unit| stored.contains(&unit) || labels.contains(&unit);
            node.holds_variable = (node.address + 1..node.end()).any(is_variable);
            if node.is_rewritten || node.holds_variable {
                node.instruction.references = [None; 2];
            }
        }
    }

    /// From the last node to the first, so that a test can go by the one after it.
    fn add_edges(&mut self) {
        for id in self.nodes.indices().rev() {
            let Node { instruction, space, next, .. } = self[id];
            let target = match (instruction.flow, next.map(|next| &self[next])) {
                (Flow::Test, Some(next)) if next.instruction.flow == Flow::Test => next.target,
                (Flow::Skip | Flow::Test, _) if let Some(next) = next => self[next].next,
                // On the Nova, what is skipped may be a word of data.
                (Flow::Skip, None) => self.node_at(self[id].end() + 1, space),
                _ => instruction.target().and_then(|address| self.node_at(address, space)),
            };
            self.nodes[id].target = target;
            if let Some(target) = target {
                self.nodes[target].is_called |= instruction.is_call();
                self.nodes[target].is_jumped_to |= !instruction.is_call();
            }
        }
    }
}
