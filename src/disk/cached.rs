//! Values kept in `cache/` for the next process.

use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use super::Holds;

const MAX_BYTES: u64 = 1 << 30;

/// A cache that is absent or damaged is an empty one.
pub fn load<T: Default + DeserializeOwned>(path: &Path) -> T {
    let bytes = super::read(path, MAX_BYTES).unwrap_or_default();
    let intact = bytes.split_last_chunk().filter(|(content, sum)| xxh3_64(content) == u64::from_le_bytes(**sum));
    intact.and_then(|(content, _)| postcard::from_bytes(content).ok()).unwrap_or_default()
}

pub fn save(path: &Path, value: &impl Serialize) {
    if let Ok(mut bytes) = postcard::to_stdvec(value) {
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        // Without a cache the next start is only slower.
        let _ = super::write(path, &bytes, Holds::Cache);
    }
}
