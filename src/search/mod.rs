//! Ranks documents for a query, by keywords and, once a model is installed, by meaning. It knows nothing of
//! skills or memory. `docs/search.md` has the ranking and the stored formats.

pub mod encoder;
mod glossary;
mod index;
mod keywords;
mod lane;
mod meaning;
mod phrases;
mod query;
mod rank;
mod segment;
mod store;
mod terms;
#[cfg(test)]
mod tests;
mod vectors;
mod view;

use std::borrow::Cow;

pub use encoder::Encoder;
pub use index::Index;

use crate::error::Result;

/// An immutable set of documents. Keep one `Arc` for as long as nothing changes and make a new one when
/// anything does: the index knows a set by its address, and a document by its key.
pub trait Documents: Send + Sync {
    fn count(&self) -> usize;

    /// A hash of everything that `heading` and `body` return.
    fn key(&self, index: usize) -> u128;

    fn heading(&self, index: usize) -> Heading<'_>;

    /// Asked for only when the key is new. It must fail if the text is no longer the one that the key stands for.
    /// The document is then found by its heading alone, and nothing is stored under its key.
    fn body(&self, index: usize) -> Result<Cow<'_, str>>;
}

/// What a document says about itself, and all that a model reads of it.
#[derive(Clone, Debug, Default)]
pub struct Heading<'a> {
    pub name: &'a str,
    pub description: &'a str,
    /// Tags and notes on when to use it, in any one text.
    pub keywords: Cow<'a, str>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Query<'a> {
    pub text: &'a str,
    /// The same request in English. Both count.
    pub english: Option<&'a str>,
}

impl<'a> From<&'a str> for Query<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, english: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The document's place in its `Documents`.
    pub index: usize,
    /// Between 0 and 1: about 0.4 for one rare word of the heading, and 1 only for the exact name.
    pub score: f32,
}

/// The terms that say what a text is about, in rising order.
pub fn subject_terms(text: &str) -> Vec<u64> {
    query::Parsed::new(text.into()).terms.into_keys().collect()
}
