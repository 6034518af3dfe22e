//! What a build learns from its flow graph: advice, and the cycles of its routines.

use foldhash::HashSet;

use crate::analysis::{Advice, Graph, cycles_of_routines};
use crate::program::{Artifact, Linked};
use crate::source::{Diagnostics, Levels};
use crate::target::Target;
use crate::target::decoder::{Decoder, Setup};

#[derive(Clone, Copy)]
pub struct Analysis {
    pub target: &'static Target,
    /// For an object or a library. A program names its own.
    pub cpu: Option<&'static str>,
    pub counts_cycles: bool,
}

impl Analysis {
    pub fn gives_advice(&self, levels: &Levels) -> bool {
        self.target.advice.iter().any(|advice| levels.of(advice.check).is_some())
    }

    /// With the CPU that the program names.
    pub fn of(self, linked: &Linked) -> Self {
        match &linked.artifact {
            Some(Artifact::Program(program)) => Self { cpu: Some(program.cpu), ..self },
            _ => self,
        }
    }

    pub fn decoder(self) -> Option<Box<dyn Decoder>> {
        let image = (self.target.load)(&[], Setup { cpu: self.cpu, origin: None, format: None });
        image.ok().map(|image| image.decoder)
    }

    pub fn run(&self, linked: &mut Linked, diagnostics: &mut Diagnostics) {
        let advice = Vec::from_iter(self.target.advice.iter().filter(|advice| diagnostics.wants(advice.check)));
        // A statement with an error has left no bytes, so the graph would be wrong.
        if diagnostics.has_unnamed_errors() || (advice.is_empty() && !self.counts_cycles) {
            return;
        }
        let entry = match &linked.artifact {
            Some(Artifact::Program(program)) => Some(program.entry_or_start()),
            _ => None,
        };
        let decoder = self.of(linked).decoder();
        let Some((debug_info, decoder)) = linked.debug_info.as_mut().zip(decoder) else { return };
        let labels = debug_info.names.iter().filter(|name| name.is_label());
        let labels = HashSet::from_iter(labels.filter_map(|label| label.value));
        let decode = |bytes: &[u8], at| decoder.decode_in_bank(bytes, at, &|address| labels.contains(&address));
        let graph = Graph::new(debug_info, entry, &decode, diagnostics.sources());
        for Advice { give, .. } in advice {
            give(&graph, diagnostics);
        }
        if self.counts_cycles {
            let cycles = cycles_of_routines(&graph);
            debug_info.names.iter_mut().zip(cycles).for_each(|(name, cycles)| name.cycles = cycles);
        }
    }
}
