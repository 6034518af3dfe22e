//! Pulling members out of libraries.
//!
//! z80asm takes the first member that defines a wanted name, and then starts again from the first library. That order
//! fixes every address, but followed literally it takes quadratic time. Here each wanted name puts the first member
//! that defines it on a heap, whose least entry is the member that a fresh start would come to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::bind::Bound;
use super::{Accepted, LinkJob};
use crate::machines::z80::asm::assemble_built_in;
use crate::machines::z80::format::{Library, RawObject, read_object};
use crate::machines::z80::isa::{self, Cpu};
use crate::machines::z80::object::Object;
use crate::machines::z80::paths::look_up;
use crate::machines::z80::section_table::{Provenance, SectionTable};
use crate::object::ModuleId;
use crate::source::{Diagnostics, Result, Sources, quoted};

const SUPPORT_LIBRARY: &str = "z88dk-z80asm.lib";
const INSTALLED_LIBRARIES: &str = "/usr/local/share/z88dk/lib";

struct Member<'s> {
    library: &'s Path,
    bytes: &'s [u8],
}

pub struct Search<'s> {
    accepted: Accepted,
    /// Those that the call accepts, in order.
    members: Vec<Member<'s>>,
    first_to_define: HashMap<&'s [u8], usize>,
    skipped: Vec<Member<'s>>,
    candidates: BinaryHeap<Reverse<(usize, &'s [u8])>>,
    /// The wanted names that no member defines, in the order in which they came to be wanted.
    missing: Vec<&'s [u8]>,
    wanted: HashSet<&'s [u8]>,
}

pub fn pull_members<'s>(
    bound: &mut Bound<'s>,
    table: &mut SectionTable<'s>,
    job: &LinkJob<'_, 's>,
    diagnostics: &mut Diagnostics<'s>,
) -> Result<Search<'s>> {
    let (members, first_to_define, skipped, candidates, missing, wanted) = Default::default();
    let mut search = Search { accepted: job.accepted, members, first_to_define, skipped, candidates, missing, wanted };
    job.libraries.iter().try_for_each(|library| search.index(library))?;
    bound.modules.indices().for_each(|module| search.want_externs(bound, module));

    let (sources, mut has_support_library, mut next_missing) = (diagnostics.sources(), false, 0);
    loop {
        let object = if let Some(Reverse((member, name))) = search.candidates.pop() {
            let Member { library, bytes } = search.members[member];
            bound.publics.get(name).is_none().then(|| read_object(bytes, library, sources)).transpose()?
        } else if next_missing == search.missing.len() {
            return Ok(search);
        } else if !std::mem::replace(&mut has_support_library, true) {
            // It is the last library, so it is not even read until the others have nothing more to give.
            find_support_library(&job.options.library_path, sources)?
                .iter()
                .try_for_each(|library| search.index(library))?;
            std::mem::take(&mut search.missing).into_iter().for_each(|name| search.look_for(name));
            None
        } else {
            let name = search.missing[next_missing];
            next_missing += 1;
            bound.publics.get(name).is_none().then(|| own_routine(name, job.accepted, sources)).flatten()
        };
        if let Some(object) = object {
            diagnostics.extend(table.add(&object, Provenance::File));
            bound.add(object, diagnostics);
            search.want_externs(bound, bound.modules.last_idx());
        }
    }
}

impl<'s> Search<'s> {
    fn index(&mut self, library: &Library<'s>) -> Result<()> {
        self.first_to_define.reserve(library.members.len());
        for &bytes in &library.members {
            let (member, raw) =
                (Member { library: library.path, bytes }, RawObject::new(bytes).map_err(|it| library.damaged(&it))?);
            if !Cpu::numbered(raw.cpu).is_some_and(|cpu| self.accepted.takes(cpu, raw.swaps_ix_iy)) {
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
            None => self.missing.push(name),
        }
    }

    /// For each missing name that a library has for another CPU, a remark that says so.
    pub fn remarks(&self) -> HashMap<&'s [u8], String> {
        let mut remarks = HashMap::default();
        for (member, raw) in self.skipped.iter().filter_map(|member| Some((member, RawObject::new(member.bytes).ok()?)))
        {
            for name in raw.public_names().flatten().filter(|name| self.wanted.contains(name)) {
                remarks.entry(name).or_insert_with(|| {
                    let cpu = Cpu::numbered(raw.cpu)
                        .map_or("an unknown CPU".into(), |cpu| Accepted::describe(cpu, raw.swaps_ix_iy));
                    let (library, own) = (quoted(member.library.as_os_str().as_encoded_bytes()), self.accepted);
                    format!(
                        "{library} has it for {cpu}, but this link is for {}",
                        Accepted::describe(own.cpu, own.swaps_ix_iy)
                    )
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

fn own_routine<'s>(name: &[u8], accepted: Accepted, sources: &'s Sources) -> Option<Object<'s>> {
    let source = isa::support_routine(name)?;
    Some(assemble_built_in(
        &format!("{}.asm", name.to_str_lossy()),
        source,
        accepted.cpu.lenient(),
        accepted.swaps_ix_iy,
        sources,
    ))
}
