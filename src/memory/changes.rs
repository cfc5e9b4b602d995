//! Which files have changed since last time. The kernel's queue is read when the answer is needed, so there is
//! no thread, and no moment in which a finished write has yet to be heard of.

#[cfg(target_os = "linux")]
pub use linux::Changes;

/// Other systems report changes late, so there every file is looked at each time.
#[cfg(not(target_os = "linux"))]
pub struct Changes;

#[cfg(not(target_os = "linux"))]
impl Changes {
    pub fn new() -> Self {
        Self
    }

    pub fn follow(&mut self, _: &std::path::Path, _: &str) {}

    pub fn take(&mut self) -> Option<std::collections::BTreeSet<String>> {
        None
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{
        collections::{BTreeSet, HashMap},
        io::ErrorKind,
        path::{Path, PathBuf},
    };

    use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};

    use crate::disk::Stamp;

    const EVENTS: WatchMask = WatchMask::MODIFY
        .union(WatchMask::ATTRIB)
        .union(WatchMask::CLOSE_WRITE)
        .union(WatchMask::CREATE)
        .union(WatchMask::DELETE)
        .union(WatchMask::MOVE);

    struct Folder {
        path: PathBuf,
        name: String,
        stamp: Option<Stamp>,
    }

    pub struct Changes {
        /// `None` once the system has refused a watch.
        queue: Option<Inotify>,
        folders: HashMap<WatchDescriptor, Folder>,
        missing: Vec<PathBuf>,
    }

    impl Changes {
        pub fn new() -> Self {
            Self { queue: Inotify::init().ok(), folders: HashMap::new(), missing: Vec::new() }
        }

        /// Call it before reading the folder. `name` is what the folder's files are named after.
        pub fn follow(&mut self, path: &Path, name: &str) {
            let Some(queue) = &self.queue else { return };
            match queue.watches().add(path, EVENTS) {
                Ok(watch) => {
                    self.folders.insert(watch, Folder { path: path.into(), name: name.into(), stamp: Stamp::of(path) });
                }
                Err(error) if error.kind() == ErrorKind::NotFound => self.missing.push(path.into()),
                Err(_) => self.queue = None,
            }
        }

        /// `None` if anything may have changed. The caller then follows each folder again.
        pub fn take(&mut self) -> Option<BTreeSet<String>> {
            let changed = self.drain();
            if changed.is_none() {
                self.folders.clear();
                self.missing.clear();
            }
            changed
        }

        fn drain(&mut self) -> Option<BTreeSet<String>> {
            let queue = self.queue.as_mut()?;
            let mut stamps: HashMap<_, _> =
                self.folders.iter().map(|(watch, folder)| (watch.clone(), Stamp::of(&folder.path))).collect();
            let (mut changed, mut buffer) = (BTreeSet::new(), [0; 16 << 10]);
            let mut is_known = !self.folders.is_empty() && !self.missing.iter().any(|path| path.exists());
            loop {
                let events = match queue.read_events(&mut buffer) {
                    Ok(events) => events,
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    Err(_) => return None,
                };
                for event in events {
                    let name =
                        event.name.and_then(|name| name.to_str()).filter(|_| !event.mask.contains(EventMask::ISDIR));
                    let Some((folder, name)) = self.folders.get_mut(&event.wd).zip(name) else {
                        is_known = false;
                        continue;
                    };
                    changed.insert(format!("{}/{name}", folder.name));
                    if let Some(stamp) = stamps.remove(&event.wd) {
                        folder.stamp = stamp;
                        // The same folder gives the same watch. Another may have been moved into its place.
                        is_known &= queue.watches().add(&folder.path, EVENTS).is_ok_and(|watch| watch == event.wd);
                    }
                }
            }
            // A folder that changed in silence was replaced, or written to over a network.
            is_known &= stamps.iter().all(|(watch, stamp)| self.folders[watch].stamp == *stamp);
            is_known.then_some(changed)
        }
    }
}
