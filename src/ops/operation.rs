//! What an operation is: a name, typed parameters and result, what it changes, and who may call it.

use std::panic::{self, AssertUnwindSafe};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use super::call::{Call, Caller};
use crate::{
    error::{Code, Error, Result},
    json,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Changes nothing but caches and counts.
    Reads,
    /// Changes the user's files or settings.
    Writes,
    /// Runs a skill's code.
    Runs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Anyone,
    /// Refused to a model.
    User,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct About {
    pub name: &'static str,
    pub summary: &'static str,
    pub effect: Effect,
    pub access: Access,
}

pub struct Op<P, R> {
    pub about: About,
    run: fn(&Call, P) -> Result<R>,
    for_model: Option<fn(&R) -> String>,
}

/// The parameters of an operation that takes none.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoParams {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NameParams {
    /// A skill's name or id.
    pub name: String,
}

impl<P, R> Op<P, R> {
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        effect: Effect,
        run: fn(&Call, P) -> Result<R>,
    ) -> Self {
        Self { about: About { name, summary, effect, access: Access::Anyone }, run, for_model: None }
    }

    pub const fn user_only(mut self) -> Self {
        self.about.access = Access::User;
        self
    }

    /// How a tool words the result. Without it the model gets the JSON.
    pub const fn for_model(&self, render: fn(&R) -> String) -> Self {
        Self { about: self.about, run: self.run, for_model: Some(render) }
    }

    /// The one way in, for every front.
    pub fn call(&self, call: &Call, params: P) -> Result<R> {
        self.about.admit(call)?;
        guarded(|| (self.run)(call, params))
    }
}

impl About {
    fn admit(&self, call: &Call) -> Result<()> {
        if self.access == Access::User && call.caller == Caller::Model {
            return Err(
                Error::new(Code::Forbidden, format!("only the user may call {}", self.name)).hint("ask them to do it")
            );
        }
        if self.effect == Effect::Writes && call.read_only {
            let cause = format!("{} writes files, and this conversation's sandbox is read-only", self.name);
            return Err(Error::new(Code::Forbidden, cause).hint("ask the user to allow writes"));
        }
        call.cancel.check()
    }
}

/// We share the host's process, so a bug of ours must end as an error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let said =
            payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref::<&str>().copied());
        Err(Error::new(Code::Internal, format!("Repertoire hit a bug: {}", said.unwrap_or("a panic")))
            .hint("please report it"))
    })
}

/// An `Op` of any types, as the table holds it.
pub trait Operation: Sync {
    fn about(&self) -> &About;
    fn call_json(&self, call: &Call, params: Value) -> Result<Box<RawValue>>;
    fn call_for_model(&self, call: &Call, params: Value) -> Result<String>;
    fn params_schema(&self, generator: &mut SchemaGenerator) -> Schema;
    fn result_schema(&self, generator: &mut SchemaGenerator) -> Schema;
}

impl<P: DeserializeOwned + JsonSchema, R: Serialize + JsonSchema> Operation for Op<P, R> {
    fn about(&self) -> &About {
        &self.about
    }

    fn call_json(&self, call: &Call, params: Value) -> Result<Box<RawValue>> {
        encode(&self.call(call, read_params(&self.about, call, params)?)?)
    }

    fn call_for_model(&self, call: &Call, params: Value) -> Result<String> {
        let result = self.call(call, read_params(&self.about, call, params)?)?;
        self.for_model.map_or_else(|| Ok(encode(&result)?.get().to_owned()), |render| guarded(|| Ok(render(&result))))
    }

    fn params_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        P::json_schema(generator)
    }

    fn result_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<R>()
    }
}

fn read_params<P: DeserializeOwned>(about: &About, call: &Call, params: Value) -> Result<P> {
    about.admit(call)?;
    json::typed(as_object(params, about.name)?.into(), Code::InvalidParams, about.name)
}

/// Null stands for "not given", as models and many languages write it.
pub(super) fn as_object(params: Value, subject: &str) -> Result<serde_json::Map<String, Value>> {
    match params {
        Value::Null => Ok(serde_json::Map::new()),
        Value::Object(mut object) => {
            object.retain(|_, value| !value.is_null());
            Ok(object)
        }
        _ => Err(Error::invalid(format!("{subject}: the parameters must be one valid JSON object"))),
    }
}

pub fn encode(result: &impl Serialize) -> Result<Box<RawValue>> {
    serde_json::value::to_raw_value(result)
        .map_err(|error| Error::new(Code::Internal, format!("cannot write the result as JSON: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::{Context, Library, Lifetime};

    #[test]
    fn a_panic_becomes_an_error() {
        static FAULTY: Op<NoParams, ()> =
            Op::new("test.faulty", "", Effect::Reads, |_, _| panic!("index {} is out of range", 7));
        let library = Library::new(crate::config::Options::default(), Lifetime::OneCommand, |_| {});
        let error = FAULTY.call_json(&library.begin(Context::default()), Value::Null).unwrap_err();
        assert_eq!(
            (error.code, error.cause.as_str()),
            (Code::Internal, "Repertoire hit a bug: index 7 is out of range")
        );
    }
}
