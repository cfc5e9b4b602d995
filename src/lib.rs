//! The skill library of a coding agent. See `docs/architecture.md` for how the layers fit.

pub mod cancel;
pub mod disk;
pub mod environment;
pub mod error;
pub mod json;
pub mod search;
pub mod text;
