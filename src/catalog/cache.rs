//! A large zone's last scan on disk, so that a new process stats its files and does not read them.

use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::{scan::Scan, zones::Zone};
use crate::{
    config::Home,
    disk::{self, Holds},
};

/// Raise it whenever the same file would give another `Scan`.
const VERSION: u32 = 1;
/// A smaller zone is read as fast as its cache would be.
const MIN_SKILLS: usize = 64;
const MAX_BYTES: u64 = 1 << 30;

fn path(home: &Home, zone: &Zone) -> PathBuf {
    let key = format!("{VERSION} {} {}", env!("CARGO_PKG_VERSION"), zone.root.display());
    home.cache().join("scans").join(format!("{:016x}", xxh3_64(key.as_bytes())))
}

/// A cache that is absent or damaged is an empty one.
pub(super) fn load(home: &Home, zone: &Zone) -> Scan {
    let bytes = disk::read(&path(home, zone), MAX_BYTES).unwrap_or_default();
    let intact = bytes.split_last_chunk().filter(|(content, sum)| xxh3_64(content) == u64::from_le_bytes(**sum));
    intact.and_then(|(content, _)| postcard::from_bytes(content).ok()).unwrap_or_default()
}

pub(super) fn save(home: &Home, zone: &Zone, scan: &Scan) {
    if scan.branches.iter().flat_map(|branch| &branch.sightings).nth(MIN_SKILLS).is_some()
        && let Ok(mut bytes) = postcard::to_stdvec(scan)
    {
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        // Without a cache the next start is only slower.
        let _ = disk::write(&path(home, zone), &bytes, Holds::Cache);
    }
}
