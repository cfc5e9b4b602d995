//! The skill library of a coding agent. A layer uses only those listed before it; see `docs/architecture.md`.

// Plumbing
pub mod cancel;
pub mod config;
pub mod disk;
pub mod environment;
pub mod error;
pub mod frontmatter;
pub mod git;
pub mod json;
pub mod ledger;
pub mod nearest;
pub mod process;
pub mod search;
pub mod text;

// Domain
pub mod catalog;
pub mod memory;
pub mod skill;
pub mod sources;

// Operations
pub mod ops;

// Fronts
pub mod cli;
pub mod mcp;
#[cfg(all(feature = "node", not(test)))]
mod node;
pub mod stdio;
