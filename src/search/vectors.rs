//! One model's vectors by the hash of their text, in a folder that processes share. A file never changes, and holds
//! a checksum of the rest (8 bytes), the width (4), and rows of a key (16), a scale (4) and a byte for each dimension.

use std::{collections::BTreeSet, fs, path::PathBuf};

use ahash::{AHashMap, AHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::store::{files, or_discard};
use crate::disk::{self, Holds};

const EXTENSION: &str = "vectors1";
const MAX_FILES: usize = 32;
/// Vectors are dear to make and small, and may be another workspace's, so this many unused ones are kept.
const MAX_UNUSED: usize = 50_000;

/// Rounded to a byte for each dimension, which moves a cosine by about 0.001.
pub struct Vector {
    scale: f32,
    values: Box<[i8]>,
}

impl Vector {
    pub fn new(values: &[f32]) -> Self {
        let scale = values.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest)) / 127.0;
        Self { scale, values: values.iter().map(|value| (value / scale).round() as i8).collect() }
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let sum: i32 = self.values.iter().zip(&other.values).map(|(x, y)| i32::from(*x) * i32::from(*y)).sum();
        sum as f32 * self.scale * other.scale
    }
}

pub struct Vectors {
    folder: PathBuf,
    /// The files whose rows are in `by_key`.
    read: BTreeSet<PathBuf>,
    by_key: AHashMap<u128, Vector>,
}

impl Vectors {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, read: BTreeSet::new(), by_key: AHashMap::new() }
    }

    pub fn get(&self, key: &u128) -> Option<&Vector> {
        self.by_key.get(key)
    }

    /// Reads what other processes have added.
    pub fn refresh(&mut self) {
        for path in files(&self.folder).filter(|path| path.extension().is_some_and(|end| end == EXTENSION)) {
            if !self.read.contains(&path)
                && let Ok(bytes) = disk::read(&path, u32::MAX.into())
                && let Some(rows) = or_discard(parse(&bytes), &path)
            {
                self.by_key.extend(rows);
                self.read.insert(path);
            }
        }
    }

    /// `used` are the keys that must outlast a merge of the files.
    pub fn add(&mut self, rows: Vec<(u128, Vector)>, used: &[u128]) {
        self.read.extend(self.save(rows.iter().map(|(key, vector)| (key, vector))));
        self.by_key.extend(rows);
        if self.read.len() > MAX_FILES {
            if self.by_key.len() > used.len() + MAX_UNUSED {
                let used: AHashSet<&u128> = used.iter().collect();
                self.by_key.retain(|key, _| used.contains(key));
            }
            self.merge();
        }
    }

    /// Puts back what is known here but has gone from the folder.
    pub fn restore(&mut self) {
        if self.read.iter().any(|path| !path.exists()) {
            self.refresh();
            self.merge();
        }
    }

    fn merge(&mut self) {
        // In order, so that processes that know the same vectors write the same file.
        let mut rows: Vec<_> = self.by_key.iter().collect();
        rows.sort_unstable_by_key(|(key, _)| **key);
        let Some(merged) = self.save(rows.into_iter()) else { return };
        self.read.iter().filter(|path| **path != merged).for_each(|path| drop(fs::remove_file(path)));
        self.read = [merged].into();
    }

    fn save<'a>(&self, rows: impl Iterator<Item = (&'a u128, &'a Vector)>) -> Option<PathBuf> {
        let mut rows = rows.peekable();
        let mut bytes = [&[0; 8][..], &(rows.peek()?.1.values.len() as u32).to_le_bytes()].concat();
        for (key, vector) in rows {
            bytes.extend(key.to_le_bytes().into_iter().chain(vector.scale.to_le_bytes()));
            bytes.extend(vector.values.iter().map(|value| value.cast_unsigned()));
        }
        let checksum = xxh3_64(&bytes[8..]);
        bytes[..8].copy_from_slice(&checksum.to_le_bytes());
        let path = self.folder.join(format!("{checksum:016x}.{EXTENSION}"));
        disk::write(&path, &bytes, Holds::Cache).ok().map(|()| path)
    }
}

fn parse(bytes: &[u8]) -> Option<Vec<(u128, Vector)>> {
    let (_, rest) = bytes.split_first_chunk().filter(|(sum, rest)| u64::from_le_bytes(**sum) == xxh3_64(rest))?;
    let (width, rows) = rest.split_first_chunk()?;
    let rows = rows.chunks(20 + u32::from_le_bytes(*width) as usize).map(|row| {
        let (key, rest) = row.split_first_chunk()?;
        let (scale, values) = rest.split_first_chunk()?;
        let values = values.iter().map(|value| value.cast_signed()).collect();
        Some((u128::from_le_bytes(*key), Vector { scale: f32::from_le_bytes(*scale), values }))
    });
    rows.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(key: u128) -> (u128, Vector) {
        let angle = key as f32 / 10.0;
        (key, Vector::new(&[angle.cos(), angle.sin()]))
    }

    fn reopened(folder: &std::path::Path) -> Vectors {
        let mut vectors = Vectors::new(folder.into());
        vectors.refresh();
        vectors
    }

    #[test]
    fn two_writers_merge_files_without_losing_each_others_vectors() {
        let folder = tempfile::tempdir().unwrap();
        let mut writers = [reopened(folder.path()), reopened(folder.path())];
        for key in 0..100 {
            let writer = &mut writers[key as usize % 2];
            writer.refresh();
            writer.add(vec![row(key)], &[key]);
        }
        let vectors = reopened(folder.path());
        assert!((0..100).all(|key| vectors.get(&key).unwrap().cosine(&row(key).1) > 0.99));
        assert!(files(folder.path()).count() <= MAX_FILES + 1);
    }

    #[test]
    fn a_damaged_file_is_dropped_and_a_process_that_has_its_vectors_puts_them_back() {
        let folder = tempfile::tempdir().unwrap();
        let mut vectors = reopened(folder.path());
        vectors.add(vec![row(1), row(2)], &[]);
        files(folder.path()).for_each(|path| fs::write(&path, &fs::read(&path).unwrap()[..34]).unwrap());
        assert!(reopened(folder.path()).get(&1).is_none());
        vectors.restore();
        assert!(reopened(folder.path()).get(&2).is_some());
    }
}
