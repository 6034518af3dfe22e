//! JSON-RPC, the envelope of the protocol.

use serde::Serialize;
use serde_json::{Value, json};

pub enum Incoming {
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    Response,
    /// It gets an error, under its id if that can be read.
    Malformed {
        id: Value,
        failure: Failure,
    },
}

#[derive(Clone, Copy)]
pub enum Code {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    ServerNotInitialized = -32002,
    RequestFailed = -32803,
}

#[derive(Serialize)]
pub struct Failure {
    code: i32,
    message: String,
}

impl Code {
    pub fn because(self, reason: impl ToString) -> Failure {
        Failure { code: self as i32, message: reason.to_string() }
    }
}

impl Incoming {
    pub fn read(bytes: &[u8]) -> Self {
        let invalid = |id, reason| Self::Malformed { id, failure: Code::InvalidRequest.because(reason) };
        let mut fields = match serde_json::from_slice(bytes) {
            Ok(Value::Object(fields)) => fields,
            Ok(_) => return invalid(Value::Null, "a message is one object"),
            Err(error) => return Self::Malformed { id: Value::Null, failure: Code::ParseError.because(error) },
        };
        let params = fields.remove("params").unwrap_or_default();
        match (fields.remove("id"), fields.remove("method")) {
            (_, None) if fields.contains_key("result") || fields.contains_key("error") => Self::Response,
            (None, Some(Value::String(method))) => Self::Notification { method, params },
            (Some(id @ (Value::Number(_) | Value::String(_))), method) => match method {
                Some(Value::String(method)) => Self::Request { id, method, params },
                _ => invalid(id, "a request needs a method"),
            },
            _ => invalid(Value::Null, "a message needs a method, and any id is a number or a string"),
        }
    }
}

pub fn response(id: &Value, answer: Result<Value, Failure>) -> String {
    match answer {
        Ok(result) => envelope([("id", id.clone()), ("result", result)]),
        Err(failure) => envelope([("id", id.clone()), ("error", json!(failure))]),
    }
}

pub fn notification(method: &str, params: Value) -> String {
    envelope([("method", method.into()), ("params", params)])
}

pub fn request(id: u64, method: &str) -> String {
    envelope([("id", id.into()), ("method", method.into())])
}

fn envelope(fields: [(&str, Value); 2]) -> String {
    Value::from_iter(fields.into_iter().chain([("jsonrpc", "2.0".into())])).to_string()
}
