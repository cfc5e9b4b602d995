//! The operations on memory.

pub mod history;
pub mod overview;
pub mod recall;
pub mod records;
pub mod remote;
pub mod skills;

use std::sync::Arc;

use super::call::Call;
use crate::{
    catalog::Snapshot,
    error::{Code, Error, Result},
    memory::{self, Store, View, Viewer, privacy::Gate},
    search::Documents,
};

/// With memory switched off, the user can still look after what is stored.
fn store<'a>(call: &'a Call) -> Result<Store<'a>> {
    let store = Store::new(&call.library.home, &call.cancel)?;
    if call.is_model() && !store.config().enabled {
        return Err(Error::new(Code::Forbidden, "memory is switched off").hint("the user can set `memory.enabled`"));
    }
    Ok(store)
}

fn viewer(call: &Call) -> Viewer {
    Viewer::new(&call.project(), call.environment(), call.is_model())
}

fn view(call: &Call, store: &Store) -> View {
    View::new(call.library.memory.records(store), viewer(call))
}

/// A model cannot agree on a person's behalf.
fn gate(call: &Call, store: &Store, keep_secrets: bool) -> Gate {
    let is_approved = call.is_approved.load(std::sync::atomic::Ordering::Relaxed);
    Gate::new(store.config().privacy_mode, is_approved || (keep_secrets && !call.is_model()))
}

fn rescan_learned(call: &Call) -> Result<Arc<Snapshot>> {
    call.rescan_zones(|zone| zone.name == "learned")
}

/// For after git has changed the store's files, promoted skills perhaps among them.
fn follow_skills(call: &Call) {
    if call.library.catalog.has_scanned(&call.project()) {
        let _ = rescan_learned(call);
    }
}

/// What recall searches, if there is a store to read.
pub(super) fn documents(call: &Call) -> Option<Arc<dyn Documents>> {
    Some(call.library.memory.records(&store(call).ok()?))
}

/// A conversation goes on without a digest that cannot be made; `memory.status` says why.
pub(super) fn digest(call: &Call) -> Option<String> {
    let store = store(call).ok().filter(|store| store.config().enabled && store.config().digest_enabled)?;
    memory::digest::render(&view(call, &store), store.config())
}
