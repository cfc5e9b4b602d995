//! A lock between processes, which the system releases when its holder dies.

use std::{
    fs::{self, File, TryLockError},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use crate::{
    cancel::Cancel,
    error::{Code, Error, IoContext, Result},
};

const PATIENCE: Duration = Duration::from_secs(120);

/// Held until dropped.
#[must_use]
pub struct Lock(File);

impl Lock {
    /// `None` if someone else holds it.
    pub fn try_acquire(path: &Path) -> Result<Option<Self>> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).on("create", folder)?;
        }
        let file = super::never_waiting().create(true).write(true).truncate(false).open(path).on("lock", path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).on("lock", path),
        }
    }

    /// Waits for its turn, but not for ever.
    pub fn acquire(path: &Path, cancel: &Cancel) -> Result<Self> {
        Self::acquire_within(path, PATIENCE, cancel)
    }

    pub fn acquire_within(path: &Path, patience: Duration, cancel: &Cancel) -> Result<Self> {
        let start = Instant::now();
        loop {
            if let Some(lock) = Self::try_acquire(path)? {
                return Ok(lock);
            }
            cancel.check()?;
            if start.elapsed() > patience {
                let cause = format!("another process has held {} for {} s", path.display(), patience.as_secs());
                return Err(Error::new(Code::Busy, cause).hint("try again when it has finished"));
            }
            thread::sleep(Duration::from_millis(3));
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread is just spawning shares the descriptor.
        let _ = self.0.unlock();
    }
}
