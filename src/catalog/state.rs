//! The snapshots of every project that this process serves, and the scans that they share.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use parking_lot::Mutex;

use super::{
    bundled::Bundled,
    cache,
    layout::Layout,
    scan::{Scan, Scanner},
    snapshot::{Change, Snapshot},
    zones::Zone,
};
use crate::{config::Home, error::Result};

/// The project that has not been asked about for longest makes room, and is scanned again if it returns.
const MAX_PROJECTS: usize = 32;

pub enum Notice {
    /// A project's zones were looked through in full.
    Scanned,
    Changed(Change),
    SettingsChanged,
}

/// What may have changed on disk. The layout is always read again.
#[derive(Debug, Default)]
pub(super) struct Stale {
    pub everything: bool,
    pub zones: HashSet<Arc<Zone>>,
    pub branches: HashMap<Arc<Zone>, BTreeSet<String>>,
}

#[derive(Default)]
struct Scans {
    by_zone: HashMap<Arc<Zone>, Arc<Scan>>,
    unsaved: HashSet<Arc<Zone>>,
    /// Whether the last refresh failed because the settings did not load.
    lacks_settings: bool,
}

pub(super) struct State {
    pub home: Arc<Home>,
    pub bundled: Bundled,
    /// Held only to read or swap a pointer, so that readers never wait for a scan.
    views: Mutex<HashMap<PathBuf, (Arc<Snapshot>, Instant)>>,
    /// Held for the length of a refresh.
    scans: Mutex<Scans>,
    observer: Box<dyn Fn(Notice) + Send + Sync>,
}

impl State {
    pub fn new(home: Arc<Home>, observer: Box<dyn Fn(Notice) + Send + Sync>) -> Self {
        Self { home, observer, bundled: Bundled::default(), views: Mutex::default(), scans: Mutex::default() }
    }

    pub fn view(&self, project: &Path) -> Option<Arc<Snapshot>> {
        let mut views = self.views.lock();
        let (snapshot, used) = views.get_mut(project)?;
        *used = Instant::now();
        Some(snapshot.clone())
    }

    pub fn snapshots(&self) -> Vec<Arc<Snapshot>> {
        self.views.lock().values().map(|(snapshot, _)| snapshot.clone()).collect()
    }

    /// Brings every project's snapshot up to date, and that of `asked`, which it returns.
    pub fn refresh(&self, stale: &Stale, asked: Option<&Path>) -> Result<Option<Arc<Snapshot>>> {
        let mut scans = self.scans.lock();
        let settings = self.home.settings();
        let has_turned = std::mem::replace(&mut scans.lacks_settings, settings.is_err()) != settings.is_err();
        let settings = match settings {
            Ok(settings) => settings,
            Err(error) => {
                drop(scans);
                has_turned.then_some(Notice::SettingsChanged).into_iter().for_each(&self.observer);
                return Err(error);
            }
        };
        let config = &settings.config;
        let mut projects: HashMap<_, _> =
            self.snapshots().into_iter().map(|view| (view.layout.project.clone(), Some(view))).collect();
        let has_new_settings = projects.values().flatten().any(|view| view.layout.settings != settings);
        let has_new_shape = projects.values().flatten().map(|view| &view.layout.settings.config).any(|old| {
            (&old.marker, old.max_scan_depth, &old.zone_paths)
                != (&config.marker, config.max_scan_depth, &config.zone_paths)
        });
        let is_first = asked.is_some_and(|project| projects.entry(project.to_owned()).or_default().is_none());

        let mut notices = Vec::from_iter((has_new_settings || has_turned).then_some(Notice::SettingsChanged));
        let (mut fresh, mut answer) = (HashMap::<Arc<Zone>, Arc<Scan>>::new(), None);
        for (project, earlier) in projects {
            let mut layout = Layout::read(&self.home, settings.clone(), &project, &self.bundled);
            // Every entry holds its zone, and the same pointer compares at once.
            for zone in &mut layout.zones {
                *zone = scans.by_zone.get_key_value(zone).map_or(&*zone, |(known, _)| known).clone();
            }
            for zone in &layout.zones {
                if fresh.contains_key(zone) {
                    continue;
                }
                let known = scans.by_zone.get(zone).cloned();
                let is_whole = stale.everything || has_new_shape || known.is_none() || stale.zones.contains(zone);
                let earlier = known.unwrap_or_else(|| Arc::new(cache::load(&self.home, zone)));
                let scanner = Scanner { zone, config, earlier: &earlier };
                let rescanned = if is_whole {
                    Some(scanner.whole())
                } else {
                    stale.branches.get(zone).map(|names| scanner.only(names))
                };
                let changed = rescanned.filter(|scan| *scan != *earlier).map(Arc::new);
                scans.unsaved.extend(changed.is_some().then(|| zone.clone()));
                fresh.insert(zone.clone(), changed.unwrap_or(earlier));
            }
            let zone_scans: Vec<_> = layout.zones.iter().map(|zone| fresh[zone].clone()).collect();
            let is_current = |view: &Arc<Snapshot>| {
                view.layout == layout && view.scans.iter().zip(&zone_scans).all(|(old, new)| Arc::ptr_eq(old, new))
            };
            let snapshot = earlier.clone().filter(is_current).unwrap_or_else(|| {
                let snapshot = Arc::new(Snapshot::build(layout, zone_scans));
                notices.extend(earlier.and_then(|earlier| snapshot.change_since(&earlier)).map(Notice::Changed));
                self.publish(&snapshot);
                snapshot
            });
            answer = answer.or((asked == Some(&project)).then_some(snapshot));
        }
        scans.by_zone = fresh;
        drop(scans);
        notices.extend((is_first || (stale.everything && asked.is_some())).then_some(Notice::Scanned));
        notices.into_iter().for_each(&self.observer);
        Ok(answer)
    }

    fn publish(&self, snapshot: &Arc<Snapshot>) {
        let mut views = self.views.lock();
        let used = views.get(&snapshot.layout.project).map_or_else(Instant::now, |(_, used)| *used);
        views.insert(snapshot.layout.project.clone(), (snapshot.clone(), used));
        if views.len() > MAX_PROJECTS
            && let Some(oldest) = views.iter().min_by_key(|(_, (_, used))| *used).map(|(project, _)| project.clone())
        {
            views.remove(&oldest);
        }
    }

    /// Writes the scans that differ from their caches.
    pub fn save(&self) {
        let mut scans = self.scans.lock();
        let unsaved = std::mem::take(&mut scans.unsaved);
        let unsaved: Vec<_> =
            unsaved.into_iter().filter_map(|zone| Some((scans.by_zone.get(&zone)?.clone(), zone))).collect();
        drop(scans);
        for (scan, zone) in unsaved {
            cache::save(&self.home, &zone, &scan);
        }
    }
}
