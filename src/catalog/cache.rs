//! A large zone's last scan on disk, so that a new process stats its files and does not read them.

use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::{scan::Scan, zones::Zone};
use crate::{config::Home, disk::cached};

/// Raise it whenever the same file would give another `Scan`.
const VERSION: u32 = 3;
/// A smaller zone is read as fast as its cache would be.
const MIN_SKILLS: usize = 64;

fn path(home: &Home, zone: &Zone) -> PathBuf {
    let key = format!("{VERSION} {} {}", env!("CARGO_PKG_VERSION"), zone.root.display());
    home.cache().join("scans").join(format!("{:016x}", xxh3_64(key.as_bytes())))
}

pub(super) fn load(home: &Home, zone: &Zone) -> Scan {
    cached::load(&path(home, zone))
}

pub(super) fn save(home: &Home, zone: &Zone, scan: &Scan) {
    if scan.branches.iter().flat_map(|branch| &branch.sightings).nth(MIN_SKILLS).is_some() {
        cached::save(&path(home, zone), scan);
    }
}
