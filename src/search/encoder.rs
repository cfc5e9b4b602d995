//! The sentence encoder that every index of a process shares.

use std::path::{Path, PathBuf};

pub struct Encoder {
    folder: PathBuf,
}

impl Encoder {
    /// `folder` is where the model is kept: `model/` in our home. Nothing is read yet.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }
}
