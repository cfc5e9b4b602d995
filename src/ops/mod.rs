//! The one table of operations. Every front, the manifest, the types and the reference page derive from it.

pub mod audit;
mod call;
pub mod catalog;
pub mod choices;
pub mod config;
pub mod doctor;
pub mod eval;
pub mod events;
pub mod forge;
pub mod hot_tools;
pub mod item;
mod library;
pub mod memory;
pub mod model;
mod operation;
mod request;
pub mod run;
mod schema;
pub mod search;
pub mod session;
pub mod skill;
pub mod sources;
pub mod system;
pub mod tool_sets;
pub mod tools;
pub mod trust;

pub use call::{Call, Caller, Context};
pub use events::Event;
pub use library::{Library, Lifetime};
pub use operation::{Access, Effect, NameParams, NoParams, Op, Operation, encode, guarded};
pub use request::Reply;

use crate::error::{Code, Error, Result};

pub static TABLE: &[&dyn Operation] = &[
    &catalog::LS,
    &search::SEARCH,
    &eval::EVAL,
    &catalog::STATUS,
    &audit::AUDIT,
    &doctor::DOCTOR,
    &session::STEP,
    &skill::OPEN,
    &skill::INSTRUCTIONS,
    &skill::PEEK,
    &skill::DROP,
    &audit::CHECK,
    &doctor::INSPECT,
    &run::RUN,
    &run::PLAN_RUN,
    &run::FINISH_RUN,
    &forge::FORGE,
    &forge::PLAN_FORGE,
    &forge::FINISH_FORGE,
    &choices::DISABLE,
    &choices::ENABLE,
    &choices::HOT_ADD,
    &choices::HOT_REMOVE,
    &choices::HOT_LIST,
    &model::INSTALL,
    &model::STATUS,
    &model::REMOVE,
    &memory::records::REMEMBER,
    &memory::records::UPDATE,
    &memory::records::FORGET,
    &memory::records::RESTORE,
    &memory::records::SCOPE,
    &memory::records::SCREEN,
    &memory::recall::RECALL,
    &memory::recall::SHOW,
    &memory::recall::TIMELINE,
    &memory::recall::EXPORT,
    &memory::overview::STATUS,
    &memory::overview::HELP,
    &memory::history::BRANCHES,
    &memory::history::SWITCH,
    &memory::history::DIFF,
    &memory::history::REVERT,
    &memory::history::ROLLBACK,
    &memory::remote::CONNECT,
    &memory::remote::SYNC,
    &memory::remote::CONFLICTS,
    &memory::remote::RESOLVE,
    &memory::skills::DRAFT,
    &memory::skills::LIST,
    &memory::skills::PROMOTE,
    &memory::skills::DEMOTE,
    &memory::skills::SYNC,
    &sources::INSTALL,
    &sources::BROWSE,
    &sources::LIST,
    &sources::RECONCILE,
    &sources::UPDATE,
    &sources::RESOLVE,
    &sources::UNINSTALL,
    &sources::REMOVE,
    &sources::LINK,
    &trust::ADD,
    &trust::REMOVE,
    &trust::LIST,
    &config::SHOW,
    &config::SET,
    &tools::CALL,
    &system::PING,
    &system::MANIFEST,
];

pub fn find(name: &str) -> Result<&'static dyn Operation> {
    TABLE.iter().copied().find(|operation| operation.about().name == name).ok_or_else(|| {
        Error::new(Code::UnknownOperation, format!("unknown method '{}'", crate::text::shorten(name, 100)))
            .hint("system.manifest lists the operations")
            .suggest(name, TABLE.iter().map(|operation| operation.about().name))
    })
}
