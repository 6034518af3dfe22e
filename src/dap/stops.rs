//! Why the program stands still, in the protocol's words.

use serde_json::{Value, json};

use super::client::{Answer, THREAD};
use crate::run::debug::{Debugger, Reason, Target, wording};

/// The body of a `stopped` event.
pub fn event(reason: &Reason) -> Value {
    let mut body = match reason {
        Reason::Entry => json!({ "reason": "entry" }),
        Reason::Step => json!({ "reason": "step" }),
        Reason::Pause | Reason::Ended => json!({ "reason": "pause" }),
        Reason::StartOfHistory => json!({ "reason": "entry", "description": "Paused at the start of history" }),
        Reason::Fault(fault) => json!({ "reason": "exception", "description": fault.message, "text": fault.message }),
        Reason::Breakpoints(hit) => {
            let reason = match hit[0].target {
                Target::Line(_) => "breakpoint",
                Target::Place(_) => "function breakpoint",
                Target::Address(_) => "instruction breakpoint",
                Target::Data(..) => "data breakpoint",
            };
            json!({ "reason": reason, "hitBreakpointIds": Vec::from_iter(hit.iter().map(|request| request.id)) })
        }
    };
    body["threadId"] = THREAD.into();
    body["allThreadsStopped"] = true.into();
    body
}

pub fn exception_info(debugger: &Debugger) -> Answer {
    let fault = debugger.fault().ok_or("the program is at no fault")?;
    Ok(json!({ "exceptionId": "fault", "description": wording(&fault), "breakMode": "always" }))
}
