//! The one error type: a stable code for programs, a cause and a next step for people and models.

use std::{fmt, io, path::Path};

use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of failure it was. Programs match on the snake_case names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ErrorCode")]
pub enum Code {
    NotFound,
    Ambiguous,
    InvalidParams,
    InvalidConfig,
    UnknownOperation,
    TooLarge,
    NotText,
    OutsideSkill,
    Untrusted,
    Forbidden,
    Conflict,
    /// A stored file cannot be read, or a newer release wrote it.
    Damaged,
    /// Another process held a lock for too long.
    Busy,
    Git,
    Network,
    Io,
    Cancelled,
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    /// What failed, and on what.
    pub cause: String,
    /// What to try next.
    pub hint: Option<String>,
}

impl Error {
    pub fn new(code: Code, cause: impl Into<String>) -> Self {
        Self { code, cause: cause.into(), hint: None }
    }

    pub fn invalid(cause: impl Into<String>) -> Self {
        Self::new(Code::InvalidParams, cause)
    }

    pub fn not_found(cause: impl Into<String>) -> Self {
        Self::new(Code::NotFound, cause)
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Offers the candidate nearest to a mistyped word, and leaves the hint alone if none is near.
    #[must_use]
    pub fn suggest<'a>(self, typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match crate::nearest::nearest(typed, candidates) {
            Some(near) => self.hint(format!("did you mean `{near}`?")),
            None => self,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(formatter, "{}; {hint}", self.cause),
            None => formatter.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Error {}

impl Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Wire<'a> {
            code: Code,
            message: String,
            #[serde(skip_serializing_if = "Option::is_none")]
            hint: Option<&'a str>,
        }
        Wire { code: self.code, message: self.to_string(), hint: self.hint.as_deref() }.serialize(serializer)
    }
}

/// Names the action and the path in an I/O failure: `fs::read(path).on("read", path)?`.
pub trait IoContext<T> {
    fn on(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn on(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|error| {
            let code = if error.kind() == io::ErrorKind::NotFound { Code::NotFound } else { Code::Io };
            Error::new(code, format!("cannot {action} {}: {error}", path.display()))
        })
    }
}
