//! One skill: reading it, judging it, and using its files and scripts.

pub mod audit;
mod card;
mod document;
pub mod files;
pub mod find;
pub mod forge;
pub mod hazards;
pub mod present;
mod rules;
pub mod script;

pub use card::{Card, Location, MAX_BYTES};
pub use document::{Document, has_kebab_shape};
pub use rules::{Flaw, Rule, Severity};
