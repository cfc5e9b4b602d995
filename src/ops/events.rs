//! The events that the library emits, and those that a harness sends it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    audit::AuditReport,
    call::Call,
    catalog::{Shadow, shadows},
    operation::guarded,
    session::MenuSummary,
};
use crate::{
    catalog::{Broken, Change},
    error::{Code, Error, Result},
};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "name", content = "payload")]
pub enum Event {
    /// The menu for the model's context: at a start, after compaction and after a rescan.
    #[serde(rename = "catalog.menu")]
    Menu(MenuSummary),
    /// An audit has finished.
    #[serde(rename = "catalog.report")]
    Report(AuditReport),
    /// A scan found broken or shadowed skills.
    #[serde(rename = "catalog.problem")]
    Problem { broken: Vec<Broken>, shadows: Vec<Shadow> },
    /// A change on disk has been applied.
    #[serde(rename = "catalog.changed")]
    Changed(Change),
    /// A skill was opened.
    #[serde(rename = "skill.engage")]
    Engage { name: String, id: String, bytes: u64 },
    /// A skill was dropped.
    #[serde(rename = "skill.release")]
    Release { name: String, id: String },
    /// A skill was created.
    #[serde(rename = "skill.forged")]
    Forged { name: String, id: String, zone: String, path: PathBuf },
    /// Other settings are in force, or they no longer load, so the tools may differ.
    #[serde(rename = "config.changed")]
    ConfigChanged {},
    /// A long operation has moved on.
    #[serde(rename = "progress")]
    Progress(Progress),
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Progress {
    pub operation: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub done: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u64>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Handled {
    pub name: &'static str,
    pub summary: &'static str,
    #[serde(skip)]
    rescans: bool,
}

pub const HANDLED: [Handled; 3] = [
    Handled { name: "session.boot", summary: "Scans, and emits the menu.", rescans: true },
    Handled {
        name: "session.compact",
        summary: "Emits the menu again, for a context that has lost it.",
        rescans: false,
    },
    Handled { name: "catalog.rescan", summary: "Scans now, and emits the menu.", rescans: true },
];

pub fn handle(call: &Call, name: &str) -> Result<MenuSummary> {
    let handled = HANDLED.iter().find(|handled| handled.name == name).ok_or_else(|| {
        let names = HANDLED.map(|handled| handled.name);
        Error::new(Code::UnknownOperation, format!("unknown event '{name}'")).hint(format!("use {}", names.join(", ")))
    })?;
    guarded(|| {
        let snapshot = if handled.rescans { call.rescan()? } else { call.snapshot()? };
        if handled.rescans && (!snapshot.broken.is_empty() || snapshot.shadows().next().is_some()) {
            call.emit(Event::Problem { broken: snapshot.broken.clone(), shadows: shadows(call, &snapshot).collect() });
        }
        let menu = MenuSummary::of(call, &snapshot);
        call.emit(Event::Menu(menu.clone()));
        Ok(menu)
    })
}
