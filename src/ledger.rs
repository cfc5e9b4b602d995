//! How often each skill was opened, run and forged, and how often the catalog was scanned. It outlives
//! the process, and many processes write to it at once.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OpenFlags, config::DbConfig};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    cancel::Cancel,
    disk::{Lock, Stamp},
    error::{Code, Error, Result},
};

const VERSION: i32 = 1;
/// A count is not worth a longer wait for another process.
const PATIENCE: Duration = Duration::from_secs(2);
const SCHEMA: &str = "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS activity (subject TEXT NOT NULL, kind TEXT NOT NULL, count INTEGER NOT NULL,
        last_at INTEGER NOT NULL, PRIMARY KEY (subject, kind)) WITHOUT ROWID;
    PRAGMA user_version = 1;";

#[derive(Clone, Copy)]
pub enum Activity {
    Scan,
    Open,
    Run,
    Forge,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Totals {
    pub scans: u64,
    pub opens: u64,
    pub runs: u64,
    pub forges: u64,
}

pub struct Ledger {
    path: PathBuf,
    /// With the identity of the file that it has open.
    connection: Mutex<Option<(Connection, Option<u64>)>>,
}

impl Ledger {
    /// Touches no file until it is used.
    pub fn new(path: PathBuf) -> Self {
        Self { path, connection: Mutex::default() }
    }

    /// Counting never fails the work that it counts: a read-only or full home still opens skills.
    pub fn record(&self, activity: Activity, subject: &str) {
        let kind = ["scan", "open", "run", "forge"][activity as usize];
        let _ = self.with(|connection| {
            let upsert = "INSERT INTO activity VALUES (?1, ?2, 1, unixepoch())
                ON CONFLICT DO UPDATE SET count = count + 1, last_at = excluded.last_at";
            connection.execute(upsert, (subject, kind))
        });
    }

    pub fn totals(&self) -> Result<Totals> {
        let sums = self.sums("SELECT kind, sum(count) FROM activity GROUP BY kind")?;
        let sum = |kind: &str| sums.get(kind).copied().unwrap_or(0);
        Ok(Totals { scans: sum("scan"), opens: sum("open"), runs: sum("run"), forges: sum("forge") })
    }

    /// Opens and runs together, by skill id.
    pub fn uses(&self) -> Result<HashMap<String, u64>> {
        self.sums("SELECT subject, sum(count) FROM activity WHERE kind IN ('open', 'run') GROUP BY subject")
    }

    pub fn close(&self) {
        self.connection.lock().take();
    }

    fn sums(&self, query: &str) -> Result<HashMap<String, u64>> {
        if !self.path.exists() {
            return Ok(HashMap::new());
        }
        self.with(|connection| {
            connection.prepare(query)?.query_map((), |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as u64)))?.collect()
        })
    }

    fn with<T>(&self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let (mut held, identity) = (self.connection.lock(), || Stamp::of(&self.path).map(Stamp::identity));
        if let Some((connection, opened)) = held.as_ref()
            && *opened == identity()
            && let Ok(result) = work(connection)
        {
            return Ok(result);
        }
        *held = None;
        let attempt = || connect(&self.path).and_then(|connection| Ok((work(&connection)?, connection)));
        let outcome = match self.path.is_file().then(attempt) {
            Some(Ok(outcome)) => Ok(outcome),
            _ => {
                // One process at a time creates the file or sets a damaged one aside.
                let _lock = Lock::acquire_within(&self.path.with_extension("lock"), PATIENCE, &Cancel::default())?;
                attempt().or_else(|error| match error.sqlite_error_code() {
                    Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                        self.set_aside();
                        attempt()
                    }
                    _ => Err(error),
                })
            }
        };
        let (result, connection) =
            outcome.map_err(|error| Error::new(Code::Io, format!("cannot use {}: {error}", self.path.display())))?;
        *held = Some((connection, identity()));
        Ok(result)
    }

    fn set_aside(&self) {
        let second = jiff::Timestamp::now().as_second();
        for suffix in ["", "-wal", "-shm"] {
            let kept = self.path.with_extension(format!("damaged-{second}.db{suffix}"));
            let _ = fs::rename(self.path.with_extension(format!("db{suffix}")), kept);
        }
    }
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)?;
    connection.busy_timeout(PATIENCE)?;
    // A checkpoint on closing would cost every one-shot command two disk flushes.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => connection.execute_batch(SCHEMA)?,
        VERSION => {}
        newer => {
            let cause = format!("it has format version {newer}; upgrade Repertoire");
            return Err(rusqlite::Error::SqliteFailure(
                rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_MISMATCH),
                Some(cause),
            ));
        }
    }
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 200;")?;
    Ok(connection)
}
