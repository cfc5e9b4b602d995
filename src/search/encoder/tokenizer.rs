//! A model's `tokenizer.json`. The library does everything but hold a unigram vocabulary: its trie of 250,000
//! pieces takes most of a second and hundreds of megabytes to build, and a plain table serves as well.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use ahash::AHashMap;
use serde::Deserialize;
use tokenizers::{
    DecoderWrapper, NormalizerWrapper, PostProcessor, PostProcessorWrapper, PreTokenizerWrapper, Result, Token,
    TokenizerImpl, TruncationDirection, models::unigram::UnigramTrainer,
};

type Pipeline<M> = TokenizerImpl<M, NormalizerWrapper, PreTokenizerWrapper, PostProcessorWrapper, DecoderWrapper>;

/// No token is longer, so more text than this for each would only be cut off.
const MAX_TOKEN_BYTES: usize = 32;
/// As in SentencePiece, how much less likely than the rarest piece an unknown character is.
const UNKNOWN_PENALTY: f64 = 10.0;

pub enum Tokenizer {
    Unigram(Box<Pipeline<Pieces>>),
    Other(Box<Pipeline<tokenizers::ModelWrapper>>),
}

impl Tokenizer {
    pub fn parse(json: &str) -> Result<Self> {
        fn plain<M: tokenizers::Model>(mut pipeline: Pipeline<M>) -> Result<Box<Pipeline<M>>> {
            pipeline.with_padding(None).with_truncation(None)?;
            Ok(Box::new(pipeline))
        }
        match serde_json::from_str(json) {
            Ok(pipeline) => plain(pipeline).map(Self::Unigram),
            Err(_) => plain(serde_json::from_str(json)?).map(Self::Other),
        }
    }

    pub fn encode(&self, text: &str, max_tokens: usize) -> Result<Vec<u32>> {
        let text = crate::search::query::start(text.trim(), max_tokens.saturating_mul(MAX_TOKEN_BYTES));
        match self {
            Self::Unigram(pipeline) => encode(pipeline, text, max_tokens),
            Self::Other(pipeline) => encode(pipeline, text, max_tokens),
        }
    }
}

fn encode<M: tokenizers::Model>(pipeline: &Pipeline<M>, text: &str, max_tokens: usize) -> Result<Vec<u32>> {
    let markers = pipeline.get_post_processor().map_or(0, |processor| processor.added_tokens(false));
    let mut encoding = pipeline.encode_fast(text, false)?;
    encoding.truncate(max_tokens.saturating_sub(markers), 0, TruncationDirection::Right);
    encoding.take_overflowing();
    Ok(pipeline.post_process(encoding, None, true)?.get_ids().to_vec())
}

#[derive(Deserialize)]
struct Vocabulary {
    unk_id: u32,
    vocab: Vec<(Box<str>, f64)>,
}

#[derive(Deserialize)]
#[serde(from = "Vocabulary")]
pub struct Pieces {
    /// The id and the log probability of each.
    pieces: AHashMap<Box<str>, (u32, f64)>,
    unknown: (u32, f64),
    max_bytes: usize,
}

impl From<Vocabulary> for Pieces {
    fn from(Vocabulary { unk_id, vocab }: Vocabulary) -> Self {
        Self {
            unknown: (unk_id, vocab.iter().map(|(_, score)| *score).fold(0.0, f64::min) - UNKNOWN_PENALTY),
            max_bytes: vocab.iter().map(|(piece, _)| piece.len()).fold(4, usize::max),
            pieces: vocab.into_iter().enumerate().map(|(id, (piece, score))| (piece, (id as u32, score))).collect(),
        }
    }
}

impl tokenizers::Model for Pieces {
    type Trainer = UnigramTrainer;

    /// The likeliest split, by Viterbi's algorithm.
    fn tokenize(&self, word: &str) -> Result<Vec<Token>> {
        // For each offset, the best split of what lies before it: its score, and its last piece's start and id.
        let mut best = vec![(f64::NEG_INFINITY, 0, 0); word.len() + 1];
        best[0].0 = 0.0;
        for (start, first) in word.char_indices() {
            for end in start + 1..=word.len().min(start + self.max_bytes) {
                let known = word.get(start..end).and_then(|piece| self.pieces.get(piece));
                if let Some(&(id, score)) = known.or((end == start + first.len_utf8()).then_some(&self.unknown))
                    && best[start].0 + score > best[end].0
                {
                    best[end] = (best[start].0 + score, start, id);
                }
            }
        }
        let (mut tokens, mut end) = (Vec::new(), word.len());
        while end > 0 {
            let (_, start, id) = best[end];
            tokens.push(Token::new(id, String::new(), (start, end)));
            end = start;
        }
        tokens.reverse();
        tokens.dedup_by(|one, other| one.id == self.unknown.0 && other.id == self.unknown.0);
        Ok(tokens)
    }

    fn token_to_id(&self, token: &str) -> Option<u32> {
        self.pieces.get(token).map(|(id, _)| *id)
    }

    fn id_to_token(&self, id: u32) -> Option<String> {
        self.pieces.iter().find(|(_, piece)| piece.0 == id).map(|(piece, _)| piece.to_string())
    }

    fn get_vocab(&self) -> HashMap<String, u32> {
        self.pieces.iter().map(|(piece, (id, _))| (piece.to_string(), *id)).collect()
    }

    fn get_vocab_size(&self) -> usize {
        self.pieces.len()
    }

    fn save(&self, _: &Path, _: Option<&str>) -> Result<Vec<PathBuf>> {
        Err("this vocabulary is only read".into())
    }

    fn get_trainer(&self) -> UnigramTrainer {
        UnigramTrainer::default()
    }
}
