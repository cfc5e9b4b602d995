//! What the agent has learned, as Markdown files in a git repository. `docs/memory.md` has the stored format.

mod changes;
pub mod clusters;
pub mod conflicts;
pub mod digest;
pub mod drafts;
pub mod edit;
pub mod history;
pub mod privacy;
mod record;
mod records;
pub mod remote;
mod secrets;
mod shelf;
mod store;
mod uncommitted;
pub mod version;
mod writer;

pub use record::{Kind, Record, Sensitivity, State};
pub use records::{Records, Unreadable, View, Viewer};
pub use shelf::Shelf;
pub use store::Store;
