//! A request as JSON, as the addon and `--io` both take it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::{
    call::{Caller, Context},
    events::{self, Event},
    library::Library,
    operation::encode,
};
use crate::{
    cancel::Cancel,
    error::{Code, Error, Result},
    json,
};

#[derive(Deserialize)]
struct Request {
    method: Option<String>,
    event: Option<String>,
    #[serde(default)]
    params: Value,
    caller: Option<Caller>,
    cwd: Option<PathBuf>,
    read_only: Option<bool>,
}

#[derive(Serialize)]
pub struct Reply {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    #[serde(skip)]
    pub events: Vec<Event>,
}

impl From<Result<Box<RawValue>>> for Reply {
    fn from(outcome: Result<Box<RawValue>>) -> Self {
        let (result, error) = outcome.map_or_else(|error| (None, Some(error)), |result| (Some(result), None));
        Self { ok: error.is_none(), result, error, events: Vec::new() }
    }
}

impl Library {
    pub fn answer(&self, request: Value, cancel: Cancel) -> Reply {
        let request = if request.is_object() {
            json::typed(request, Code::InvalidParams, "the request")
        } else {
            Err(Error::invalid("the request must be a JSON object"))
        };
        let Request { method, event, params, caller, cwd, read_only } = match request {
            Ok(request) => request,
            Err(error) => return Err(error).into(),
        };
        let call = self.begin(Context {
            caller: caller.unwrap_or_default(),
            cwd,
            read_only: read_only.unwrap_or(false),
            cancel,
        });
        let outcome = match (method, event) {
            (Some(method), _) => super::find(&method).and_then(|operation| operation.call_json(&call, params)),
            (None, Some(event)) => events::handle(&call, &event).and_then(|menu| encode(&menu)),
            (None, None) => Err(Error::invalid("the request has no `method`")),
        };
        Reply { events: call.into_events(), ..outcome.into() }
    }
}
