//! The gate that every text passes on its way into the store.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    record::{Record, Sensitivity},
    secrets,
};
use crate::{
    config::PrivacyMode,
    error::{Code, Error, Result},
    text,
};

const MARK: &str = "<REDACTED>";

/// Never the secret itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "FoundSecret")]
pub struct Found {
    pub kind: secrets::Kind,
    /// The part of the write that held it.
    pub field: &'static str,
    pub count: usize,
}

pub struct Gate {
    mode: PrivacyMode,
    keeps: bool,
    found: Vec<Found>,
    has_contact: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "PrivacyVerdict")]
pub struct Verdict {
    pub sensitivity: Sensitivity,
    /// What was taken out.
    pub redacted: Vec<Found>,
}

impl Gate {
    /// `is_agreed`: a person has said that secrets may be kept, which counts only in the mode that asks.
    pub fn new(mode: PrivacyMode, is_agreed: bool) -> Self {
        Self { mode, keeps: is_agreed && mode == PrivacyMode::Ask, found: Vec::new(), has_contact: false }
    }

    /// The text as it may be stored, if `close` then agrees.
    pub fn pass(&mut self, field: &'static str, text: &str) -> String {
        self.pass_under("", field, text)
    }

    /// The same for a text whose title may say that it is a secret.
    pub fn pass_under(&mut self, title: &str, field: &'static str, text: &str) -> String {
        let (redacted, kinds) = cut(title, text);
        for kind in kinds {
            match self.found.iter_mut().find(|found| (found.kind, found.field) == (kind, field)) {
                Some(found) => found.count += 1,
                None => self.found.push(Found { kind, field, count: 1 }),
            }
        }
        self.has_contact |= secrets::has_contact(&redacted);
        if self.keeps { text.to_owned() } else { redacted.into_owned() }
    }

    pub fn found(&self) -> &[Found] {
        &self.found
    }

    pub fn close(self) -> Result<Verdict> {
        if self.mode == PrivacyMode::Block && !self.found.is_empty() {
            let cause = format!("nothing was stored: found {}, and the privacy mode is `block`", describe(&self.found));
            return Err(Error::new(Code::Forbidden, cause).hint("say where the secret is kept instead"));
        }
        Ok(Verdict { sensitivity: self.sensitivity(), redacted: if self.keeps { Vec::new() } else { self.found } })
    }

    fn sensitivity(&self) -> Sensitivity {
        match (self.found.is_empty(), self.has_contact) {
            (false, _) => Sensitivity::Secret,
            (true, true) => Sensitivity::Confidential,
            (true, false) => Sensitivity::Public,
        }
    }
}

/// For file names, commit messages and the digest, which hold no secret in any mode.
pub fn redact(text: &str) -> Cow<'_, str> {
    redact_under("", text)
}

pub fn redact_under<'a>(title: &str, text: &'a str) -> Cow<'a, str> {
    cut(title, text).0
}

fn cut<'a>(title: &str, text: &'a str) -> (Cow<'a, str>, Vec<secrets::Kind>) {
    let (mut kept, mut kinds, mut from) = (String::new(), Vec::new(), 0);
    for (kind, range) in secrets::find(title, text) {
        kept.extend([&text[from..range.start], MARK]);
        kinds.push(kind);
        from = range.end;
    }
    (if kinds.is_empty() { text.into() } else { (kept + &text[from..]).into() }, kinds)
}

/// What its file says or what its text shows, whichever is higher: it may be old, or edited by hand.
pub fn sensitivity(record: &Record) -> Sensitivity {
    let mut gate = Gate::new(PrivacyMode::Redact, false);
    gate.pass_under(&record.title, "", &record.content);
    for text in [&record.title].into_iter().chain(&record.tags).chain(&record.source) {
        gate.pass("", text);
    }
    gate.sensitivity().max(record.sensitivity.unwrap_or_default())
}

/// `2 tokens in the content, 1 password in the title`.
pub fn describe(found: &[Found]) -> String {
    let noun = |kind| match kind {
        secrets::Kind::PrivateKey => "private key",
        secrets::Kind::Token => "token",
        secrets::Kind::Password => "password",
        secrets::Kind::CardNumber => "card number",
        secrets::Kind::IdNumber => "ID number",
    };
    let each =
        found.iter().map(|found| format!("{} in the {}", text::count(found.count, noun(found.kind)), found.field));
    each.collect::<Vec<_>>().join(", ")
}
