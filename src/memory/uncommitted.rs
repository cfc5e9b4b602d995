//! Text that the user wrote into the store by hand has not passed the gate, so it is checked before we commit it.

use std::{collections::HashSet, fs};

use xxhash_rust::xxh3::xxh3_64;

use super::{record::readable, secrets, store::Store};
use crate::error::{Code, Error, IoContext, Result};

/// Refuses if one of the files holds a secret that none of them has in the `revisions`. Files whose hash is among
/// `passed` came through the gate.
pub(super) fn screen(store: &Store, paths: &[String], revisions: &[&str], passed: &[u64]) -> Result<()> {
    let mut committed = None;
    for path in paths {
        let file = store.layout.path(path);
        if !file.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            continue;
        }
        let bytes = fs::read(&file).on("read", &file)?;
        if passed.contains(&xxh3_64(&bytes)) {
            continue;
        }
        for secret in secrets_in(store, path, &bytes) {
            let known = match &mut committed {
                Some(known) => known,
                none => none.insert(committed_secrets(store, paths, revisions)?),
            };
            if !known.contains(&secret) {
                let cause = format!("nothing was changed: {} holds a secret that is not committed", file.display());
                return Err(Error::new(Code::Forbidden, cause).hint("take it out, or commit it yourself with git"));
            }
        }
    }
    Ok(())
}

fn committed_secrets(store: &Store, paths: &[String], revisions: &[&str]) -> Result<HashSet<String>> {
    let versions = paths.iter().flat_map(|path| revisions.iter().map(move |_| path));
    Ok(versions
        .zip(store.blobs(paths, revisions)?)
        .flat_map(|(path, blob)| secrets_in(store, path, &blob.unwrap_or_default()))
        .collect())
}

fn secrets_in(store: &Store, path: &str, bytes: &[u8]) -> Vec<String> {
    let whole = readable(bytes);
    let record = store.layout.record(path, bytes).ok();
    let texts = record.iter().map(|record| (&*record.title, &record.content)).chain([("", &whole)]);
    texts
        .flat_map(|(title, text)| secrets::find(title, text).into_iter().map(|(_, range)| text[range].to_owned()))
        .collect()
}
