//! The listed skills as documents for the search index.

use std::borrow::Cow;

use super::snapshot::Snapshot;
use crate::{
    disk,
    error::{Code, Error, Result},
    search::{Documents, Heading},
    skill::{self, Card, present},
    text,
};

impl Documents for Snapshot {
    fn count(&self) -> usize {
        self.skills.len()
    }

    fn key(&self, index: usize) -> u128 {
        self.skills[index].card.hash
    }

    fn heading(&self, index: usize) -> Heading<'_> {
        let card = &self.skills[index].card;
        Heading { name: &card.name, description: &card.description, keywords: card.keywords.as_str().into() }
    }

    fn body(&self, index: usize) -> Result<Cow<'_, str>> {
        let entry = &self.skills[index];
        let bytes = disk::read(&entry.location().file, skill::MAX_BYTES)?;
        if Card::hash_of(entry.name(), &bytes) != entry.card.hash {
            return Err(Error::new(Code::Conflict, format!("`{}` has changed since it was scanned", entry.name())));
        }
        Ok(present::instructions(&text::decode(&bytes)?).to_owned().into())
    }
}
