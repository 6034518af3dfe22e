//! Which literals fit in their instruction's first word.
//!
//! A short literal moves the labels after it, which may be other literals. So all start short, and each round makes
//! long those that do not fit. None becomes short again, so the rounds end, and always with the same result.
//!
//! Without `--short-literals`, only a `sub pc, NAME` waits here, to see whether it is `sub pc, 1`.

use super::bind::Outlines;
use super::isa::{Code, HALTING_STEP};
use super::link_set::LinkSet;
use super::outline::Form;
use crate::link::{Layout, Plan, Step};
use crate::object::{Expr, FragmentRef};
use crate::source::limits::Limit;
use crate::source::{Place, Result};

const LAYOUT_STEPS: Limit = Limit { max: 50_000_000, unit: "steps to settle short literals" };
/// A round may compute every expression again, besides placing every statement.
const TERMS_IN_A_STEP: usize = 4;

/// Takes a plan with every relaxable instruction in its short form, and gives the final plan and its layout.
pub fn settle(mut plan: Plan, set: &LinkSet) -> Result<(Plan, Layout)> {
    let (linker, mut short, mut steps) = (set.linker(), short_forms(&plan, &set.outlines), 0);
    let terms: usize = set.modules.iter().map(|module| module.exprs.node_count()).sum();
    loop {
        LAYOUT_STEPS.spend(&mut steps, (plan.len() + terms / TERMS_IN_A_STEP) as u64, Place::Nowhere)?;
        let (layout, mut evaluator, before) = (linker.place(&plan), linker.evaluator(), short.len());
        short.retain(|&(index, long, literal)| {
            let fits = if set.has_short_literals {
                layout.evaluate(&mut evaluator, long.module, literal).ok().and_then(Code::short_literal).is_some()
            } else {
                matches!(evaluator.evaluate(long.module, literal, |_, _| None), Ok(HALTING_STEP))
            };
            if !fits {
                plan[index] = Step::Put(long);
                plan[index + 1] = Step::Skip(FragmentRef { fragment: long.fragment + 1, ..long });
            }
            fits
        });
        if short.len() == before {
            return Ok((plan, layout));
        }
    }
}

/// For each, the step that skips the long form, that form, and the literal.
fn short_forms(plan: &Plan, outlines: &Outlines) -> Vec<(usize, FragmentRef, Expr)> {
    let short_form = |(index, pair): (usize, &[Step])| {
        let [Step::Skip(long), Step::Put(short)] = *pair else { return None };
        let statements = &outlines[long.module].statements;
        let statement = statements[statements.binary_search_by_key(&long.fragment, |it| it.fragment).ok()?];
        let Form::Relaxable(literal) = statement.form else { return None };
        (short == FragmentRef { fragment: long.fragment + 1, ..long }).then_some((index, long, literal))
    };
    plan.windows(2).enumerate().filter_map(short_form).collect()
}
