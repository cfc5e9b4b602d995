//! Telling from a `stat` whether a file may have changed.

use std::{
    fs::{self, Metadata},
    path::Path,
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    changed_ns: u64,
    inode: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|metadata| Self::from(&metadata))
    }

    /// What tells the file from one that replaces it, however it is written to.
    pub fn identity(self) -> u64 {
        self.inode
    }

    /// Whether any later write must change the stamp. A file written within the last tick of the
    /// file system's clock could be written again and keep it.
    pub fn is_settled(&self) -> bool {
        let tick_ns = if self.changed_ns.is_multiple_of(1_000_000_000) { 2_000_000_000 } else { 20_000_000 };
        nanoseconds(SystemTime::now()).abs_diff(self.changed_ns) > tick_ns
    }
}

impl From<&Metadata> for Stamp {
    #[cfg(unix)]
    fn from(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        // The status time, since tools that copy files put the modification time back.
        let changed_ns =
            (metadata.ctime() as u64).wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec() as u64);
        Self { size: metadata.len(), changed_ns, inode: metadata.ino() }
    }

    #[cfg(not(unix))]
    fn from(metadata: &Metadata) -> Self {
        let changed_ns = metadata.modified().map_or(0, nanoseconds);
        Self { size: metadata.len(), changed_ns, inode: metadata.created().map_or(0, nanoseconds) }
    }
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_nanos() as u64)
}
