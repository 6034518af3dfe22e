//! Pulling members out of libraries.
//!
//! z80asm takes the first member that defines a wanted name, and then starts again from the first library. That order
//! fixes every address, but followed literally it takes quadratic time. Here each wanted name puts the first member
//! that defines it on a heap, whose least entry is the member that a fresh start would come to.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::bind::Bound;
use crate::machines::z80::asm::z88dk::assemble_built_in;
use crate::machines::z80::format::paths::look_up;
use crate::machines::z80::format::{Library, RawObject, read_object};
use crate::machines::z80::isa;
use crate::machines::z80::link::job::{LinkJob, Variant};
use crate::machines::z80::object::{Object, Provenance, SectionTable};
use crate::object::ModuleId;
use crate::source::{Diagnostics, Result, Sources, quoted_path};

const SUPPORT_LIBRARY: &str = "z88dk-z80asm.lib";
const INSTALLED_LIBRARIES: &str = "/usr/local/share/z88dk/lib";

struct Member<'s> {
    library: &'s Path,
    bytes: &'s [u8],
}

pub struct Search<'s> {
    variant: Variant,
    /// Those that the call accepts, in order.
    members: Vec<Member<'s>>,
    first_to_define: HashMap<&'s [u8], usize>,
    skipped: Vec<Member<'s>>,
    /// Each wanted name that a member defines, after that member's index.
    candidates: BinaryHeap<Reverse<(usize, &'s [u8])>>,
    /// The wanted names that no member defines, in the order in which they came to be wanted.
    missing: VecDeque<&'s [u8]>,
    wanted: HashSet<&'s [u8]>,
    has_sought_support_library: bool,
}

pub fn pull_members<'s>(
    bound: &mut Bound<'s>,
    table: &mut SectionTable<'s>,
    job: &LinkJob<'_, 's>,
    diagnostics: &mut Diagnostics<'s>,
) -> Result<Search<'s>> {
    let mut search = Search::new(job.variant);
    for library in job.libraries {
        search.index(library)?;
    }
    // Room that is never filled costs no memory, and growing would copy every module.
    bound.modules.reserve(search.members.len() + 1);
    bound.details.reserve(search.members.len() + 1);
    for module in bound.modules.indices() {
        search.want_externs(bound, module);
    }
    let sources = diagnostics.sources();
    while let Some(object) = search.next_object(bound, &job.options.library_path, sources)? {
        diagnostics.extend(table.add(&object, Provenance::File));
        bound.add(object, diagnostics);
        search.want_externs(bound, bound.modules.last_idx());
    }
    Ok(search)
}

impl<'s> Search<'s> {
    fn new(variant: Variant) -> Self {
        Self {
            variant,
            members: Vec::new(),
            first_to_define: HashMap::default(),
            skipped: Vec::new(),
            candidates: BinaryHeap::new(),
            missing: VecDeque::new(),
            wanted: HashSet::default(),
            has_sought_support_library: false,
        }
    }

    /// The next object that defines a wanted name: a member of a library, or else one of our own routines.
    fn next_object(
        &mut self,
        bound: &Bound<'s>,
        library_path: &[PathBuf],
        sources: &'s Sources,
    ) -> Result<Option<Object<'s>>> {
        loop {
            while let Some(Reverse((member, name))) = self.candidates.pop() {
                if bound.publics.get(name).is_none() {
                    let Member { library, bytes } = self.members[member];
                    return read_object(bytes, library, sources).map(Some);
                }
            }
            if !self.missing.is_empty() && !self.has_sought_support_library {
                self.add_support_library(library_path, sources)?;
                continue;
            }
            let Some(name) = self.missing.pop_front() else { return Ok(None) };
            if bound.publics.get(name).is_none()
                && let Some(routine) = own_routine(name, self.variant, sources)
            {
                return Ok(Some(routine));
            }
        }
    }

    /// It is the last library, so it is not even read until the others have nothing more to give.
    fn add_support_library(&mut self, library_path: &[PathBuf], sources: &'s Sources) -> Result<()> {
        self.has_sought_support_library = true;
        if let Some(library) = find_support_library(library_path, sources)? {
            self.index(&library)?;
        }
        for name in std::mem::take(&mut self.missing) {
            self.look_for(name);
        }
        Ok(())
    }

    fn index(&mut self, library: &Library<'s>) -> Result<()> {
        self.first_to_define.reserve(library.members.len());
        for &bytes in &library.members {
            let member = Member { library: library.path, bytes };
            let raw = RawObject::new(bytes).map_err(|fault| library.damaged(&fault))?;
            if !Variant::of(&raw).is_some_and(|theirs| self.variant.accepts(theirs)) {
                self.skipped.push(member);
                continue;
            }
            for name in raw.public_names() {
                self.first_to_define
                    .entry(name.map_err(|fault| library.damaged(&fault))?)
                    .or_insert(self.members.len());
            }
            self.members.push(member);
        }
        Ok(())
    }

    fn want_externs(&mut self, bound: &Bound<'s>, module: ModuleId) {
        for name in bound.externs(module) {
            if bound.publics.get(name).is_none() && self.wanted.insert(name) {
                self.look_for(name);
            }
        }
    }

    fn look_for(&mut self, name: &'s [u8]) {
        match self.first_to_define.get(name) {
            Some(&member) => self.candidates.push(Reverse((member, name))),
            None => self.missing.push_back(name),
        }
    }

    /// For each missing name that a library has for another CPU, a remark that says so.
    pub fn remarks(&self) -> HashMap<&'s [u8], String> {
        let mut remarks = HashMap::default();
        for member in &self.skipped {
            let Ok(raw) = RawObject::new(member.bytes) else { continue };
            for name in raw.public_names().flatten().filter(|name| self.wanted.contains(name)) {
                remarks.entry(name).or_insert_with(|| {
                    let theirs = Variant::of(&raw).map_or("an unknown CPU".into(), Variant::describe);
                    let ours = self.variant.describe();
                    format!("{} has it for {theirs}, but this link is for {ours}", quoted_path(member.library))
                });
            }
        }
        remarks
    }
}

fn find_support_library<'s>(library_path: &[PathBuf], sources: &'s Sources) -> Result<Option<Library<'s>>> {
    let configured = sources.host().environment.variable("ZCCCFG").map(|folder| Path::new(&folder).join(".."));
    let usual: Vec<PathBuf> = configured.into_iter().chain([INSTALLED_LIBRARIES.into()]).collect();
    look_up(Path::new(SUPPORT_LIBRARY), library_path.iter().chain(&usual), sources)
        .map(|path| Library::read(&path, sources))
        .transpose()
}

fn own_routine<'s>(name: &[u8], variant: Variant, sources: &'s Sources) -> Option<Object<'s>> {
    let source = isa::support_routine(name)?;
    Some(assemble_built_in(
        &format!("{}.asm", name.to_str_lossy()),
        source,
        variant.cpu.lenient(),
        variant.swaps_ix_iy,
        sources,
    ))
}
