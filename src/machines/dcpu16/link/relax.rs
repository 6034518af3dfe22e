//! Relaxation: which literals fit in their instruction's first word.
//!
//! A short literal moves the labels after it, which may be other literals. So all start short, and each round makes
//! long those that do not fit. None becomes short again, so the rounds end, and always with the same result.
//!
//! Without `--short-literals`, only a `sub pc, NAME` waits here, to see whether it is `sub pc, 1`.

use super::link_set::LinkSet;
use crate::link::{Layout, Step};
use crate::machines::dcpu16::asm::outline::{Form, Outlines, short_form_of};
use crate::machines::dcpu16::isa::{Code, HALTING_STEP};
use crate::object::{Evaluator, Expr, FragmentRef};
use crate::source::limits::Limit;
use crate::source::{Place, Result};

const LAYOUT_STEPS: Limit = Limit { max: 50_000_000, unit: "steps to settle short literals" };
/// A round may compute every expression again, besides placing every statement.
const TERMS_IN_A_STEP: usize = 4;

/// Takes a plan with every relaxable instruction in its short form, makes it final, and gives its layout.
pub fn relax(plan: &mut [Step], set: &LinkSet) -> Result<Layout> {
    let linker = set.linker();
    let terms: usize = set.modules.iter().map(|module| module.exprs.node_count()).sum();
    let mut short = short_forms(plan, &set.outlines);
    let mut steps = 0;
    loop {
        LAYOUT_STEPS.spend(&mut steps, (plan.len() + terms / TERMS_IN_A_STEP) as u64, Place::Nowhere)?;
        let layout = linker.place(plan);
        let mut evaluator = linker.evaluator();
        let count_before = short.len();
        for too_large in short.extract_if(.., |form| !form.fits(set.has_short_literals, &layout, &mut evaluator)) {
            too_large.lengthen(plan);
        }
        if short.len() == count_before {
            return Ok(layout);
        }
    }
}

/// An instruction that the plan has in its short form.
struct ShortForm {
    /// The index of the step that skips the long form. The next step puts the short one.
    step: usize,
    long: FragmentRef,
    literal: Expr,
}

impl ShortForm {
    fn fits(&self, has_short_literals: bool, layout: &Layout, evaluator: &mut Evaluator) -> bool {
        if has_short_literals {
            layout.evaluate(evaluator, self.long.module, self.literal).ok().and_then(Code::short_literal).is_some()
        } else {
            matches!(evaluator.evaluate(self.long.module, self.literal, |_, _| None), Ok(HALTING_STEP))
        }
    }

    fn lengthen(&self, plan: &mut [Step]) {
        plan[self.step] = Step::Put(self.long);
        plan[self.step + 1] = Step::Skip(short_form_of(self.long));
    }
}

fn short_forms(plan: &[Step], outlines: &Outlines) -> Vec<ShortForm> {
    let short_form = |(step, pair): (usize, &[Step])| {
        let [Step::Skip(long), Step::Put(short)] = *pair else { return None };
        let statements = &outlines[long.module].statements;
        let index = statements.binary_search_by_key(&long.fragment, |statement| statement.fragment).ok()?;
        let Form::Relaxable(literal) = statements[index].form else { return None };
        (short == short_form_of(long)).then_some(ShortForm { step, long, literal })
    };
    plan.windows(2).enumerate().filter_map(short_form).collect()
}
