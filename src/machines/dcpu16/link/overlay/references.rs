//! What each reference to a label in an overlay means: the label's own address, its stub, or an error.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::placement::{Part, Placement};
use crate::link::Step;
use crate::machines::dcpu16::link::mentions::{Mention, MentionFinder, Mentions};
use crate::machines::dcpu16::link::sequence::{Role, Use};
use crate::object::{Expr, FragmentRef, ModuleId, Quantity, SymbolRef, resolve};
use crate::source::{Diagnostic, Diagnostics, Sources, Span, quoted};

const USE_DATA: &str = "put it after `.data`, which keeps it resident";

pub struct Stub {
    pub overlay: usize,
    /// The first label of the instruction that it leads to.
    pub target: SymbolRef,
}

/// A name that is to mean a stub.
pub struct Redirection {
    pub module: ModuleId,
    pub name: Expr,
    pub stub: usize,
}

enum Meaning {
    Address,
    /// The stub of the statement with this index.
    Stub(usize),
    Forbidden(Mention, Offence),
}

enum Offence {
    Write,
    Handler,
    FromOutside,
}

/// The stubs in order of their targets, and the references to them. The `straying` labels have had their error.
pub fn find_stubs(
    plan: &[Step],
    placement: &Placement,
    straying: &HashSet<SymbolRef>,
    diagnostics: &mut Diagnostics,
) -> (Vec<Stub>, Vec<Redirection>) {
    let sequence = placement.sequence;
    let is_overlaid = |position| matches!(placement.of(position), Part::Overlay(_));
    let mut finder = MentionFinder::among(sequence, &is_overlaid);
    let judge = Judge::new(placement);
    let mut names_by_target = BTreeMap::<usize, Vec<_>>::new();
    for position in sequence.statements_in(plan) {
        let statement = &sequence.statements[position];
        let module = statement.at.module;
        let from = placement.of(position);
        for Use { role, word, span } in sequence.uses(statement) {
            let Quantity::Later(expr) = word else { continue };
            match judge.meaning(from, role, finder.find(module, word)) {
                Meaning::Address => {}
                Meaning::Stub(target) => names_by_target.entry(target).or_default().push((module, expr)),
                Meaning::Forbidden(Mention { label: Some(label), .. }, _) if straying.contains(&label) => {}
                Meaning::Forbidden(mention, offence) => {
                    diagnostics.push(judge.explain(mention, offence, span, diagnostics.sources()));
                }
            }
        }
    }
    let mut stubs = Vec::new();
    let mut redirections = Vec::new();
    for (stub, (target, names)) in names_by_target.into_iter().enumerate() {
        stubs.push(Stub { overlay: judge.overlay_of(target), target: judge.first_labels[&target] });
        redirections.extend(names.into_iter().map(|(module, name)| Redirection { module, name, stub }));
    }
    (stubs, redirections)
}

struct Judge<'a, 's> {
    placement: &'a Placement<'a, 's>,
    globals: HashSet<SymbolRef>,
    /// The first label of each statement that has one, by the index of the statement.
    first_labels: HashMap<usize, SymbolRef>,
}

impl<'a, 's> Judge<'a, 's> {
    fn new(placement: &'a Placement<'a, 's>) -> Self {
        let sequence = placement.sequence;
        let mut globals = HashSet::default();
        let mut first_labels = HashMap::default();
        for (position, module, label) in sequence.labels() {
            let at = SymbolRef { module, symbol: label.symbol };
            let value = resolve(sequence.linker.modules, at).1.value.location();
            // Of two definitions, only the last names anything.
            let named = value.map(|location| sequence.position(FragmentRef { module, fragment: location.fragment }));
            if named == Some(position) {
                first_labels.entry(position).or_insert(at);
                if label.is_global() {
                    globals.insert(at);
                }
            }
        }
        Self { placement, globals, first_labels }
    }

    /// `mentions` are those of addresses in overlays.
    fn meaning(&self, from: Part, role: Role, mentions: Mentions) -> Meaning {
        let Some(bounds) = mentions.bounds else { return Meaning::Address };
        let foreign = bounds.into_iter().find(|mention| self.placement.of(mention.position) != from);
        let code_label = mentions.bare_label().filter(|&(_, position)| self.is_code(position));
        match (role, code_label, foreign) {
            (Role::InBrackets { is_written: true, .. }, ..) => Meaning::Forbidden(bounds[0], Offence::Write),
            (Role::Handler, ..) => Meaning::Forbidden(bounds[0], Offence::Handler),
            (Role::InBrackets { .. } | Role::Size, _, Some(foreign)) | (_, None, Some(foreign)) => {
                Meaning::Forbidden(foreign, Offence::FromOutside)
            }
            (_, Some((_, target)), Some(_)) => Meaning::Stub(target),
            (Role::InBrackets { .. } | Role::Size | Role::Target, ..) => Meaning::Address,
            // A pointer to a function must be good everywhere, and compare equal.
            (_, Some((label, target)), None) if self.globals.contains(&label) => Meaning::Stub(target),
            _ => Meaning::Address,
        }
    }

    fn is_code(&self, position: usize) -> bool {
        self.placement.sequence.statements[position].instruction.is_some()
    }

    fn overlay_of(&self, position: usize) -> usize {
        let Part::Overlay(number) = self.placement.of(position) else { unreachable!("only overlays are mentioned") };
        number
    }

    fn explain(&self, mention: Mention, offence: Offence, span: Span, sources: &Sources) -> Diagnostic {
        let sequence = self.placement.sequence;
        let label = mention.label.map(|label| resolve(sequence.linker.modules, label).1);
        let statement = sequence.span(&sequence.statements[mention.position]);
        let (spelling, definition) = label.map_or((&b"$"[..], statement), |label| (label.name, label.span));
        let name = quoted(spelling);
        let overlay = self.overlay_of(mention.position);
        let (message, help) = match offence {
            Offence::Write => (format!("{name} is in overlay {overlay}, so a write to it would be lost"), USE_DATA),
            Offence::Handler => (
                format!("{name} is in overlay {overlay}, so it cannot handle interrupts"),
                "move the handler, and all that it calls, to an ordinary module or after `.data`",
            ),
            Offence::FromOutside if self.is_code(mention.position) => (
                format!(
                    "{name} is code in overlay {overlay}, so from outside it must be the whole of a literal or item"
                ),
                "to enter at another instruction, give that a label; to read the code, put it after `.data`",
            ),
            Offence::FromOutside => {
                (format!("{name} is data in overlay {overlay}, so it cannot be reached from outside"), USE_DATA)
            }
        };
        Diagnostic::error(sources.narrow(span, spelling), message).note(definition, "it is defined here").help(help)
    }
}
