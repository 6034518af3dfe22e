//! The call stack, the scopes with their variables, and expressions.

use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Answer, Client, Request};
use crate::object::Address;
use crate::run::both_ways;
use crate::run::debug::view::{Datum, Variable, View};
use crate::run::debug::{Debugger, Refusal};
use crate::source::quoted;

/// A client that does not ask for pages gets at most so many elements.
const MOST_ELEMENTS: u64 = 1 << 16;

/// What a `variablesReference` stands for. The scopes count from 1, and the data follow.
#[derive(Clone)]
pub enum Container {
    Registers,
    Stacks,
    Test,
    Labels,
    Screen,
    Elements(Datum),
}

const SCOPES: [(&str, Container); 5] = [
    ("Stacks", Container::Stacks),
    ("Registers", Container::Registers),
    ("Labels", Container::Labels),
    ("Test", Container::Test),
    ("Screen", Container::Screen),
];
const FIRST_DATUM: usize = SCOPES.len() + 1;

impl Container {
    pub fn of(reference: u64, view: View) -> Result<Self, Refusal> {
        let scopes = SCOPES.into_iter().map(|(_, scope)| scope);
        let mut all = scopes.chain(view.data().into_iter().map(Self::Elements));
        let found = reference.checked_sub(1).and_then(|index| all.nth(index.try_into().ok()?));
        found.ok_or_else(|| format!("{reference} is no `variablesReference`"))
    }

    pub fn datum(&self, name: &str, view: View) -> Result<Datum, Refusal> {
        let found = match self {
            Self::Labels => view.datum(name),
            Self::Elements(whole) => {
                let index = name.trim_matches(['[', ']']).parse().ok().filter(|&index| index < whole.units);
                index.map(|index| whole.element(index))
            }
            _ => None,
        };
        found.ok_or_else(|| format!("{} is nothing in memory", quoted(name)))
    }

    /// Those of a scope that holds no data.
    fn plain_variables(&self, view: View) -> Vec<Variable> {
        match self {
            Self::Registers => view.registers(),
            Self::Stacks => view.stacks(),
            Self::Test => view.test_variables(),
            Self::Screen => view.screen_rows(),
            Self::Labels | Self::Elements(_) => Vec::new(),
        }
    }
}

pub fn stack_trace(request: &Request, client: &Client, view: View) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        start_frame: Option<usize>,
        levels: Option<usize>,
    }

    request.check_thread()?;
    let Arguments { start_frame, levels } = request.arguments()?;
    let all = Vec::from_iter(view.call_stack());
    let wanted = all.iter().zip(1..).skip(start_frame.unwrap_or(0));
    let mut frames = Vec::new();
    for (frame, id) in wanted.take(levels.filter(|&levels| levels > 0).unwrap_or(usize::MAX)) {
        let address = frame.address.to_string();
        let mut object =
            json!({ "id": id, "name": frame.name, "line": 0, "column": 0, "instructionPointerReference": address });
        if let Some(location) = frame.location {
            client.place(&mut object, "source", location);
        }
        frames.push(object);
    }
    Ok(json!({ "stackFrames": frames, "totalFrames": all.len() }))
}

/// Every frame has the same, since a routine has no variables of its own.
pub fn scopes(request: &Request, view: View) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        frame_id: usize,
    }

    let Arguments { frame_id } = request.arguments()?;
    frame_id.checked_sub(1).and_then(|index| view.call_stack().nth(index)).ok_or("there is no such frame")?;
    let mut scopes = Vec::new();
    for ((name, scope), reference) in SCOPES.iter().zip(1..) {
        let mut object = json!({ "name": name, "variablesReference": reference, "expensive": false });
        if let Container::Registers = scope {
            object["presentationHint"] = "registers".into();
        }
        if matches!(scope, Container::Labels) || !scope.plain_variables(view).is_empty() {
            scopes.push(object);
        }
    }
    Ok(json!({ "scopes": scopes }))
}

pub fn variables(request: &Request, view: View) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        variables_reference: u64,
        filter: Option<String>,
        start: Option<usize>,
        count: Option<usize>,
    }

    let Arguments { variables_reference, filter, start, count } = request.arguments()?;
    let container = Container::of(variables_reference, view)?;
    let start = start.unwrap_or(0);
    let count = count.filter(|&count| count > 0).unwrap_or(usize::MAX);
    let kind = if let Container::Elements(_) = container { "indexed" } else { "named" };
    let variables: Vec<Value> = match &container {
        _ if filter.is_some_and(|filter| filter != kind) => Vec::new(),
        Container::Labels => {
            let data = view.data().into_iter().zip(FIRST_DATUM..).skip(start).take(count);
            data.map(|(datum, reference)| describe_datum(&datum, reference, view)).collect()
        }
        Container::Elements(whole) => {
            let indices = (start as u64..whole.units).take(count.min(MOST_ELEMENTS as usize));
            indices.map(|index| describe_datum(&whole.element(index), 0, view)).collect()
        }
        scope => {
            let variables = scope.plain_variables(view).into_iter().skip(start).take(count);
            variables.map(|variable| describe(&variable, matches!(scope, Container::Registers), view)).collect()
        }
    };
    Ok(json!({ "variables": variables }))
}

fn describe(variable: &Variable, is_register: bool, view: View) -> Value {
    let mut object = json!({ "name": variable.name, "value": variable.value, "variablesReference": 0 });
    if let Some(number) = variable.number {
        object["evaluateName"] = variable.name.as_str().into();
        point_at(&mut object, number, view);
    }
    if !is_register {
        object["presentationHint"] = json!({ "attributes": ["readOnly"] });
    }
    object
}

fn describe_datum(datum: &Datum, reference: usize, view: View) -> Value {
    let Variable { name, value, number } = view.show(datum);
    let mut object = json!({ "name": name, "value": value, "variablesReference": 0 });
    point_at(&mut object, datum.address.0, view);
    if number.is_none() {
        object["variablesReference"] = reference.into();
        object["indexedVariables"] = datum.units.into();
    }
    object
}

/// Lets the client open its view of memory at a value.
fn point_at(object: &mut Value, value: i64, view: View) {
    if view.system.cell_of(Address(value)).is_some() {
        object["memoryReference"] = Address(value).to_string().into();
    }
}

pub fn evaluate(request: &Request, debugger: &mut Debugger) -> Answer {
    #[derive(Deserialize)]
    struct Arguments {
        expression: String,
        context: Option<String>,
    }

    let Arguments { expression, context } = request.arguments()?;
    let is_typed = context.as_deref().is_none_or(|context| context == "repl");
    let mut answer = json!({ "result": "", "variablesReference": 0 });
    match expression.strip_prefix('>') {
        Some(line) if is_typed => debugger.type_line(line),
        _ if is_typed && expression.trim() == "^D" => debugger.end_input(),
        _ => {
            let view = debugger.view();
            // A source may spell a register in capitals.
            let as_register = |refusal| match context.as_deref() {
                Some("hover") => view.evaluate(&expression.to_lowercase()).map_err(|_| refusal),
                _ => Err(refusal),
            };
            let value = view.evaluate(&expression).or_else(as_register)?;
            answer["result"] = both_ways(value).into();
            point_at(&mut answer, value, view);
        }
    }
    Ok(answer)
}

pub fn set_variable(request: &Request, debugger: &mut Debugger) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        variables_reference: u64,
        name: String,
        value: String,
    }

    let Arguments { variables_reference, name, value } = request.arguments()?;
    let view = debugger.view();
    match Container::of(variables_reference, view)? {
        Container::Registers => {
            let register = |view: View| view.registers().into_iter().find(|register| register.name == name);
            let old = register(view).ok_or_else(|| format!("this CPU has no register {}", quoted(&name)))?;
            debugger.store(view.assignment_to_register(&name, typed_value(&value, old.number, view)?)?);
            Ok(json!({ "value": register(debugger.view()).map(|register| register.value) }))
        }
        container => {
            let datum = container.datum(&name, view)?;
            let value = typed_value(&value, view.show(&datum).number, view)?;
            debugger.store(view.assignment_to(&datum, value)?);
            Ok(json!({ "value": debugger.view().show(&datum).value }))
        }
    }
}

pub fn set_expression(request: &Request, debugger: &mut Debugger) -> Answer {
    #[derive(Deserialize)]
    struct Arguments {
        expression: String,
        value: String,
    }

    let Arguments { expression, value } = request.arguments()?;
    let view = debugger.view();
    let value = typed_value(&value, view.evaluate(&expression).ok(), view)?;
    debugger.store(view.assignment(&expression, value)?);
    Ok(json!({ "value": both_ways(debugger.view().evaluate(&expression).unwrap_or(value)) }))
}

/// An editor offers the old value for editing, as in `5 (0x5)`. Of its two halves, the one that has changed counts.
fn typed_value(text: &str, old: Option<i64>, view: View) -> Result<i64, Refusal> {
    view.evaluate(text).or_else(|refusal| {
        let (decimal, hex) = text.trim().strip_suffix(')').and_then(|text| text.split_once(" (")).ok_or(refusal)?;
        let decimal = view.evaluate(decimal)?;
        if Some(decimal) == old { view.evaluate(hex) } else { Ok(decimal) }
    })
}
