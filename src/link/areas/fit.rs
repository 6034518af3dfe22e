//! Whether each byte lies in an area that can hold it.

use super::checks::LOST_DATA;
use super::pieces::{Holds, Opens, Run};
use crate::object::{Address, Unit};
use crate::program::{Area, AreaKind, Areas};
use crate::source::{Diagnostic, Diagnostics, counted};

/// A run has one message for not fitting, since all that comes after is out of place for the same reason.
pub fn check(run: Run, areas: &Areas, unit: Unit, diagnostics: &mut Diagnostics) {
    let fit = Fit { run, areas, unit };
    let addresses = run.addresses();
    let needs_area = areas.rom().next().is_some();
    let mut reached = addresses.start;
    for area in areas.within(addresses.clone()) {
        if needs_area && reached < area.addresses.start {
            break;
        }
        reached = area.addresses.end;
        if area.kind == AreaKind::Ram {
            diagnostics.extend(fit.lost_data(area));
            if fit.runs_out_of(area) {
                return diagnostics.push(fit.overflow(area));
            }
        }
    }
    if needs_area && reached < addresses.end {
        diagnostics.push(match areas.below(reached) {
            Some(area) if reached > addresses.start => fit.overflow(area),
            nearest => fit.homeless(nearest),
        });
    }
}

struct Fit<'a> {
    run: Run<'a>,
    areas: &'a Areas,
    unit: Unit,
}

impl Fit<'_> {
    /// A section that starts just where the next area does has a home of its own.
    fn runs_out_of(&self, area: &Area) -> bool {
        let end = area.addresses.end;
        self.run.from(end).first().is_some_and(|next| {
            let starts_section = next.addresses.start == end && next.opens == Opens::Section;
            !starts_section || self.areas.at(end).is_none()
        })
    }

    /// How far the run goes past `address`, in words for a message.
    fn excess(&self, address: Address) -> String {
        counted(self.run.addresses().end.above(address), self.unit.name())
    }

    fn overflow(&self, area: &Area) -> Diagnostic {
        let end = area.addresses.end;
        let message = format!("this does not fit in {area}: the program is {} over", self.excess(end));
        let help = format!("the area has {}, and ends at {}", counted(area.size(), self.unit.name()), area.last());
        Diagnostic::error(self.run.place_of(end), message).help(help)
    }

    /// The run starts in no area.
    fn homeless(&self, below: Option<&Area>) -> Diagnostic {
        let addresses = self.run.addresses();
        let size = self.excess(addresses.start);
        let past = below.map(|area| format!("they end {} past {area}", self.excess(area.addresses.end)));
        let message = format!("this lies at {}, which is in no memory area", addresses.start);
        Diagnostic::error(self.run.place_of(addresses.start), message)
            .help(format!("for the {size} from here on, change the origin, or give a --rom-area or a --ram-area"))
            .more_help(past)
    }

    fn lost_data(&self, area: &Area) -> Option<Diagnostic> {
        let start = area.addresses.start;
        let mut inside = self.run.from(start).iter().take_while(|piece| piece.addresses.start < area.addresses.end);
        let lost = inside.find(|piece| matches!(piece.holds, Holds::Code | Holds::Data))?;
        let what = if lost.holds == Holds::Code { "code" } else { "data" };
        let help = match self.areas.below(start).filter(|below| below.addresses.end == start) {
            Some(rom) if rom.kind == AreaKind::Rom && self.run.addresses().start < start => {
                format!("it does not fit in {rom}: the program is {} over", self.excess(start))
            }
            _ => "keep it in ROM and have the program copy it; in RAM, only reserve the room".to_owned(),
        };
        let message = format!("this {what} lies in {area}, which no output holds");
        Some(Diagnostic::named(&LOST_DATA, lost.span, message).help(help))
    }
}
