//! A loaded model: texts in, unit vectors out.

use std::{
    fmt::Display,
    io::{self, Read},
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use xxhash_rust::xxh3::Xxh3;

use super::{CONFIG, Manifest, TOKENIZER, WEIGHTS, bert::Bert, tokenizer::Tokenizer};
use crate::{
    disk,
    error::{Code, Error, IoContext, Result},
};

const MAX_JSON_BYTES: u64 = 64 << 20;

pub struct Model {
    tokenizer: Tokenizer,
    bert: Bert,
    mean_pooling: bool,
}

impl Model {
    pub(super) fn load(folder: &Path, manifest: &Manifest) -> Result<Self> {
        let verify = || {
            manifest.checksums.iter().try_for_each(|(file, expected)| {
                let path = folder.join(file);
                if checksum(&path)? == *expected { Ok(()) } else { Err(unusable(&path, "it has changed")) }
            })
        };
        let load = || {
            let (config, tokenizer) = (folder.join(CONFIG), folder.join(TOKENIZER));
            let config = serde_json::from_str(&disk::read_text(&config, MAX_JSON_BYTES)?)
                .map_err(|error| unusable(&config, error))?;
            Ok(Self {
                bert: Bert::load(config, &folder.join(WEIGHTS))?,
                tokenizer: Tokenizer::parse(&disk::read_text(&tokenizer, MAX_JSON_BYTES)?)
                    .map_err(|error| unusable(&tokenizer, error))?,
                mean_pooling: manifest.mean_pooling,
            })
        };
        thread::scope(|scope| {
            let verified = scope.spawn(verify);
            // The libraries panic on some malformed files.
            let loaded = scope.spawn(load).join();
            verified.join().unwrap_or(Ok(()))?;
            loaded.unwrap_or_else(|_| Err(unusable(folder, "its files are malformed")))
        })
    }

    /// Reads up to `max_tokens` of each text, on at most `threads` cores. No thread outlives the call.
    pub fn embed(&self, texts: &[impl AsRef<str> + Sync], max_tokens: usize, threads: usize) -> Result<Vec<Vec<f32>>> {
        let next = AtomicUsize::new(0);
        let work = || {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(text) = texts.get(index) else { return Ok(done) };
                done.push((index, self.embed_one(text.as_ref(), max_tokens)?));
            }
        };
        let shares: Result<Vec<Vec<_>>> = thread::scope(|scope| {
            let workers: Vec<_> = (0..threads.min(texts.len())).map(|_| scope.spawn(work)).collect();
            let outcomes: Vec<_> = workers.into_iter().map(|worker| worker.join()).collect();
            outcomes.into_iter().map(|outcome| outcome.unwrap_or_else(|_| Err(failed("it panicked")))).collect()
        });
        let mut vectors = shares?.concat();
        vectors.sort_by_key(|(index, _)| *index);
        Ok(vectors.into_iter().map(|(_, vector)| vector).collect())
    }

    fn embed_one(&self, text: &str, max_tokens: usize) -> Result<Vec<f32>> {
        let tokens = self.tokenizer.encode(text, max_tokens.min(self.bert.max_tokens())).map_err(failed)?;
        self.bert.encode(&tokens, self.mean_pooling).map(unit).map_err(failed)
    }
}

fn unit(vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.into_iter().map(|value| value / length).collect()
}

fn failed(cause: impl Display) -> Error {
    Error::new(Code::Damaged, format!("the search model failed: {cause}"))
}

pub(super) fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::new(
        Code::Damaged,
        format!("cannot use {}: {}", path.display(), crate::text::shorten(&cause.to_string(), 300)),
    )
}

pub(super) fn checksum(path: &Path) -> Result<String> {
    let mut hash = Xxh3::new();
    each_block(disk::open(path)?.0, |block| hash.update(block)).on("read", path)?;
    Ok(format!("{:016x}", hash.digest()))
}

pub(super) fn each_block(mut file: impl Read, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
    let mut block = vec![0; 256 << 10];
    loop {
        match file.read(&mut block)? {
            0 => return Ok(()),
            length => visit(&block[..length]),
        }
    }
}
