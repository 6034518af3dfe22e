//! The requests that set breakpoints, or ask where one could be.

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Answer, Client, Request};
use super::inspection::Container;
use super::memory::{address_in, units_of};
use crate::object::Address;
use crate::run::debug::view::View;
use crate::run::debug::{self, Debugger, Group, Placed, Refusal, Target, Terms};
use crate::source::counted;
use crate::target::system::Use;

#[derive(Deserialize)]
struct Source {
    path: String,
}

/// The arguments of all four requests. Only `setBreakpoints` has a source.
#[derive(Deserialize)]
struct Arguments {
    source: Option<Source>,
    breakpoints: Option<Vec<Wanted>>,
    /// An old form of `breakpoints`.
    lines: Option<Vec<u32>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wanted {
    line: Option<u32>,
    name: Option<String>,
    instruction_reference: Option<String>,
    offset: Option<i64>,
    data_id: Option<String>,
    access_type: Option<Access>,
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Access {
    Read,
    Write,
    ReadWrite,
}

/// Gives breakpoints their numbers, and keeps those that are set before there is a program.
#[derive(Default)]
pub struct Registry {
    last_id: u64,
    pending: Vec<(Group, Vec<debug::Request>)>,
}

impl Registry {
    pub fn set(&mut self, request: &Request, client: &mut Client, debugger: Option<&mut Debugger>) -> Answer {
        let Arguments { source, breakpoints, lines } = request.arguments()?;
        let group = match request.command.as_str() {
            "setBreakpoints" => Group::File(client.path_from(&source.ok_or("`setBreakpoints` needs a `source`")?.path)),
            _ if breakpoints.is_none() => return Err(format!("`{}` needs `breakpoints`", request.command)),
            "setFunctionBreakpoints" => Group::Labels,
            "setInstructionBreakpoints" => Group::Addresses,
            _ => Group::Data,
        };
        let on_lines =
            || lines.into_iter().flatten().map(|line| Wanted { line: Some(line), ..Wanted::default() }).collect();
        let mut requests = Vec::new();
        for wanted in breakpoints.unwrap_or_else(on_lines) {
            self.last_id += 1;
            requests.push(wanted.into_request(self.last_id, &group, client)?);
        }
        let Some(debugger) = debugger else {
            let pending =
                requests.iter().map(|request| json!({ "id": request.id, "verified": false, "reason": "pending" }));
            let answer = json!({ "breakpoints": Vec::from_iter(pending) });
            self.pending.retain(|(earlier, _)| *earlier != group);
            self.pending.push((group, requests));
            return Ok(answer);
        };
        Ok(json!({ "breakpoints": place(&group, requests, client, debugger) }))
    }

    pub fn place_pending(&mut self, client: &mut Client, debugger: &mut Debugger) {
        for (group, requests) in self.pending.drain(..) {
            for breakpoint in place(&group, requests, client, debugger) {
                client.event("breakpoint", json!({ "reason": "changed", "breakpoint": breakpoint }));
            }
        }
    }
}

impl Wanted {
    fn into_request(self, id: u64, group: &Group, client: &Client) -> Result<debug::Request, Refusal> {
        let missing = |key| format!("a breakpoint lacks its `{key}`");
        let target = match group {
            Group::File(_) => Target::Line(self.line.ok_or(missing("line"))?.saturating_add(client.line_offset())),
            Group::Labels => Target::Place(self.name.ok_or(missing("name"))?),
            Group::Addresses => {
                let reference = address_in(&self.instruction_reference.ok_or(missing("instructionReference"))?)?;
                Target::Address(Address(reference.0.saturating_add(self.offset.unwrap_or(0))))
            }
            Group::Data => {
                let id = self.data_id.ok_or(missing("dataId"))?;
                let (start, end) = id.split_once("..").ok_or("a `dataId` comes from `dataBreakpointInfo`")?;
                let against = match self.access_type {
                    Some(Access::Read) => Use::Read,
                    Some(Access::Write) | None => Use::Write,
                    Some(Access::ReadWrite) => Use::Either,
                };
                Target::Data(address_in(start)?..address_in(end)?, against)
            }
        };
        let terms = Terms {
            condition: self.condition.unwrap_or_default(),
            hits: self.hit_condition.unwrap_or_default(),
            message: self.log_message.unwrap_or_default(),
        };
        Ok(debug::Request { id, target, terms })
    }
}

fn place(group: &Group, requests: Vec<debug::Request>, client: &mut Client, debugger: &mut Debugger) -> Vec<Value> {
    let ids = Vec::from_iter(requests.iter().map(|request| request.id));
    let outcomes = debugger.set_breakpoints(group, requests);
    let describe = |(id, outcome): (u64, Result<Placed, Refusal>)| match outcome {
        Err(message) => json!({ "id": id, "verified": false, "reason": "failed", "message": message }),
        Ok(_) if *group == Group::Data => json!({ "id": id, "verified": true }),
        Ok(Placed { address, line }) => {
            let mut breakpoint = json!({ "id": id, "verified": true, "instructionReference": address.to_string() });
            if let Some((file, number)) = line {
                let path = debugger.view().file(file);
                if let Group::File(spelling) = group {
                    client.spellings.insert(path.to_owned(), spelling.clone());
                }
                breakpoint["source"] = client.source(path);
                breakpoint["line"] = number.saturating_sub(client.line_offset()).into();
            }
            breakpoint
        }
    };
    ids.into_iter().zip(outcomes).map(describe).collect()
}

pub fn locations(request: &Request, client: &Client, view: View) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        source: Source,
        line: u32,
        end_line: Option<u32>,
    }

    let Arguments { source, line, end_line } = request.arguments()?;
    let numbers = view.lines_with_code(&client.path_from(&source.path)).into_iter();
    let numbers = numbers.map(|number| number.saturating_sub(client.line_offset()));
    let within = numbers.filter(|number| (line..=end_line.unwrap_or(line)).contains(number));
    Ok(json!({ "breakpoints": Vec::from_iter(within.map(|line| json!({ "line": line }))) }))
}

pub fn data_info(request: &Request, view: View) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        variables_reference: Option<u64>,
        name: String,
        bytes: Option<u32>,
    }

    let Arguments { variables_reference, name, bytes } = request.arguments()?;
    let extent = match variables_reference.filter(|&reference| reference > 0) {
        Some(reference) => Container::of(reference, view)?.datum(&name, view).map(|datum| (datum.address, datum.units)),
        None => view.extent(&name),
    };
    let in_memory = |(address, units)| match view.system.cell_of(address) {
        Some(_) => Ok((address, bytes.map_or(units, |bytes| units_of(bytes.max(1).into(), view)))),
        None => Err(format!("there is no memory at {address}")),
    };
    Ok(match extent.and_then(in_memory) {
        Err(refusal) => json!({ "dataId": null, "description": refusal }),
        Ok((address, units)) => json!({
            "dataId": format!("{address}..{}", address + units),
            "description": format!("{name} ({} at {address})", counted(units, view.system.properties().unit.name())),
            "accessTypes": ["read", "write", "readWrite"],
        }),
    })
}
