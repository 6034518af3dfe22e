//! The breakpoints that are set, and which of them a run has come to.

use std::ops::Range;
use std::path::PathBuf;

use foldhash::HashMap;

use super::lines::Lines;
use super::query::{Refusal, Scope};
use super::trigger::{Terms, Trigger};
use crate::object::{Address, Content};
use crate::target::system::{Guard, System, Use, mark};

/// The breakpoints of one group are replaced together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Group {
    File(PathBuf),
    Labels,
    Addresses,
    Data,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// In the group's file, from 1.
    Line(u32),
    /// A label, or any expression for an address.
    Place(String),
    Address(Address),
    Data(Range<Address>, Use),
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The caller's own number for it.
    pub id: u64,
    pub target: Target,
    pub terms: Terms,
}

/// Where a breakpoint has been put.
pub struct Placed {
    pub address: Address,
    /// An index into the files, and a line from 1. That is a later one than was asked for if that has no code.
    pub line: Option<(usize, u32)>,
}

/// The run has come to a breakpoint, and its condition holds.
#[derive(Clone, Copy)]
pub struct Hit {
    index: usize,
    /// That of the breakpoint's line.
    pub level: Option<usize>,
}

/// One instruction at which a breakpoint stands. A line in a macro has one for each use.
#[derive(Clone, Copy)]
struct Post {
    cell: u32,
    /// It holds only while this statement is in memory, and not another overlay's.
    statement: Option<usize>,
    level: Option<usize>,
}

struct Breakpoint {
    group: Group,
    request: Request,
    trigger: Trigger,
    posts: Vec<Post>,
    guard: Option<Guard>,
    /// Up to this moment, so it falls as the run goes back.
    hits: u64,
}

#[derive(Default)]
pub struct Breakpoints {
    list: Vec<Breakpoint>,
    /// These two have indices into the list.
    by_cell: HashMap<u32, Vec<(usize, Post)>>,
    guarding: Vec<usize>,
}

impl Breakpoints {
    /// One that is asked for again keeps its count of hits.
    pub fn replace(
        &mut self,
        group: &Group,
        requests: Vec<Request>,
        lines: &Lines,
        scope: &Scope,
        system: &dyn System,
    ) -> Vec<Result<Placed, Refusal>> {
        let old = Vec::from_iter(self.list.extract_if(.., |breakpoint| breakpoint.group == *group));
        let add = |request: Request| {
            let trigger = Trigger::new(&request.terms, scope, system)?;
            let (placed, posts, guard) = locate(group, &request.target, lines, scope, system)?;
            let is_same =
                |old: &&Breakpoint| old.request.target == request.target && old.request.terms == request.terms;
            let hits = old.iter().find(is_same).map_or(0, |old| old.hits);
            self.list.push(Breakpoint { group: group.clone(), request, trigger, posts, guard, hits });
            Ok(placed)
        };
        let outcomes = requests.into_iter().map(add).collect();

        self.by_cell.clear();
        self.guarding.clear();
        for (index, breakpoint) in self.list.iter().enumerate() {
            for &post in &breakpoint.posts {
                self.by_cell.entry(post.cell).or_default().push((index, post));
            }
            if breakpoint.guard.is_some() {
                self.guarding.push(index);
            }
        }
        outcomes
    }

    pub fn cells(&self) -> Vec<u32> {
        self.by_cell.keys().copied().collect()
    }

    pub fn guards(&self) -> Vec<Guard> {
        self.list.iter().filter_map(|breakpoint| breakpoint.guard.clone()).collect()
    }

    /// Those at the instruction that is about to run.
    pub fn hits_here(&self, scope: &Scope, system: &dyn System) -> Vec<Hit> {
        let cell = system.cell_of(system.program_counter()).filter(|&cell| !system.tracker().is_repeating(cell));
        let mut hits: Vec<Hit> = Vec::new();
        for &(index, post) in cell.and_then(|cell| self.by_cell.get(&cell)).into_iter().flatten() {
            let is_loaded = |wanted| scope.map.site_at(post.cell, system).is_some_and(|site| site.statement == wanted);
            let is_new = hits.last().is_none_or(|last| last.index != index);
            if is_new && self.list[index].trigger.holds(scope, system) && post.statement.is_none_or(is_loaded) {
                hits.push(Hit { index, level: post.level });
            }
        }
        hits
    }

    /// Those whose guards the last instruction has touched.
    pub fn hits_of_data(&self, touched: &[usize], scope: &Scope, system: &dyn System) -> Vec<Hit> {
        let indices = touched.iter().map(|&guard| self.guarding[guard]);
        let holding = indices.filter(|&index| self.list[index].trigger.holds(scope, system));
        holding.map(|index| Hit { index, level: None }).collect()
    }

    pub fn count(&mut self, hit: Hit) {
        self.list[hit.index].hits += 1;
    }

    /// The run has gone back to before this hit.
    pub fn uncount(&mut self, hit: Hit) {
        let hits = &mut self.list[hit.index].hits;
        *hits = hits.saturating_sub(1);
    }

    /// For the last hit that has been counted.
    pub fn stops(&self, hit: Hit) -> bool {
        let Breakpoint { trigger, hits, .. } = &self.list[hit.index];
        trigger.stops() && trigger.acts_at(*hits)
    }

    pub fn message(&self, hit: Hit, scope: &Scope, system: &dyn System) -> Option<String> {
        let Breakpoint { trigger, hits, .. } = &self.list[hit.index];
        (!trigger.stops() && trigger.acts_at(*hits)).then(|| trigger.message(scope, system))
    }

    pub fn request(&self, hit: Hit) -> &Request {
        &self.list[hit.index].request
    }
}

fn locate(
    group: &Group,
    target: &Target,
    lines: &Lines,
    scope: &Scope,
    system: &dyn System,
) -> Result<(Placed, Vec<Post>, Option<Guard>), Refusal> {
    let (placed, posts) = match target {
        Target::Line(number) => {
            let file = if let Group::File(path) = group { lines.file_named(path) } else { None };
            on_line(file.ok_or("no code of the program comes from this file")?, *number, lines, system)?
        }
        Target::Place(text) => {
            let label = lines.map.labels.iter().find(|label| label.name == text.as_bytes());
            let address = label.map_or_else(|| scope.evaluate(text, system).map(Address), |label| Ok(label.address))?;
            at_address(address, label.and_then(|label| label.section), lines, system)?
        }
        Target::Address(address) => at_address(*address, None, lines, system)?,
        Target::Data(addresses, against) => {
            let last = Address(addresses.end.0.saturating_sub(1).max(addresses.start.0));
            let guard =
                Guard { cells: cell_at(addresses.start, system)?..cell_at(last, system)? + 1, against: *against };
            return Ok((Placed { address: addresses.start, line: None }, Vec::new(), Some(guard)));
        }
    };
    Ok((placed, posts, None))
}

fn on_line(file: usize, wanted: u32, lines: &Lines, system: &dyn System) -> Result<(Placed, Vec<Post>), Refusal> {
    let later = lines.starts_in(file).map(|(_, _, line)| line.number).filter(|&number| number >= wanted);
    let number = later.min().ok_or("there is no code on this line, or after it")?;
    let mut posts = Vec::new();
    for (statement, level, _) in lines.starts_in(file).filter(|(_, _, line)| line.number == number) {
        let cell = system.cell_of(lines.map.statements[statement].run_address());
        posts.extend(cell.map(|cell| Post { cell, statement: Some(statement), level: Some(level) }));
    }
    let first = posts.first().ok_or("this line is in no memory that the system has")?;
    Ok((Placed { address: system.address_of(first.cell), line: Some((file, number)) }, posts))
}

/// `section` tells one overlay from another.
fn at_address(
    address: Address,
    section: Option<usize>,
    lines: &Lines,
    system: &dyn System,
) -> Result<(Placed, Vec<Post>), Refusal> {
    let cell = cell_at(address, system)?;
    if system.tracker().marks(cell) & (mark::TRAP | mark::STUB) != 0 {
        return Err(format!("the routine at {address} has no instructions, since polyasm stands in for it"));
    }
    let mut code = lines.map.sites_at(address).map(|site| (site.statement, &lines.map.statements[site.statement]));
    let own = code.clone().find(|(_, statement)| Some(statement.section) == section).map(|(index, _)| index);
    let shown = own.or_else(|| code.find(|(_, statement)| statement.content != Content::Data).map(|(index, _)| index));
    let level = shown.and_then(|statement| lines.levels(statement).get(lines.level_of_entry(statement)));
    let line = level.map(|level| (level.line.file, level.line.number));
    let post = Post { cell, statement: own, level: own.map(|own| lines.level_of_entry(own)) };
    Ok((Placed { address, line }, vec![post]))
}

fn cell_at(address: Address, system: &dyn System) -> Result<u32, Refusal> {
    system.cell_of(address).ok_or_else(|| format!("there is no memory at {address}"))
}
