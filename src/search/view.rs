//! One set of documents as it lies in segments, which may hold other sets' documents too.

use std::sync::Arc;

use ahash::AHashMap;

use super::{
    Documents,
    segment::{Counts, Segment, Shape},
    terms::Term,
};

const ABSENT: u32 = u32::MAX;

pub struct Part {
    pub segment: Arc<Segment>,
    /// For each place in the segment, the document that it stands for here.
    documents: Vec<u32>,
    pub used: usize,
}

impl Part {
    pub fn uses(&self, place: usize) -> bool {
        self.documents[place] != ABSENT
    }
}

/// A view while segments are being found for its documents.
pub struct Cover {
    missing: AHashMap<u128, u32>,
    view: View,
}

impl Cover {
    pub fn new(documents: &dyn Documents) -> Self {
        let (mut missing, mut twins) = (AHashMap::with_capacity(documents.count()), Vec::new());
        for index in 0..documents.count() {
            let first = *missing.entry(documents.key(index)).or_insert(index as u32) as usize;
            if first != index {
                twins.push((index, first));
            }
        }
        Self { missing, view: View { parts: Vec::new(), shapes: vec![Shape::default(); documents.count()], twins } }
    }

    pub fn lacks(&self, key: &u128) -> bool {
        self.missing.contains_key(key)
    }

    pub fn missing_count(&self) -> usize {
        self.missing.len()
    }

    pub fn missing(&self) -> Vec<usize> {
        let mut indexes: Vec<usize> = self.missing.values().map(|index| *index as usize).collect();
        indexes.sort_unstable();
        indexes
    }

    /// Takes from a segment the documents that are still missing.
    pub fn take(&mut self, segment: &Arc<Segment>) {
        if self.missing.is_empty() {
            return;
        }
        let mut used = 0;
        let documents = segment.documents().map(|(key, shape)| {
            let Some(index) = self.missing.remove(&key) else { return ABSENT };
            self.view.shapes[index as usize] = shape;
            used += 1;
            index
        });
        let documents = documents.collect();
        if used > 0 {
            self.view.parts.push(Part { segment: segment.clone(), documents, used });
        }
    }

    pub fn parts(&self) -> &[Part] {
        &self.view.parts
    }

    /// Takes parts out again, so that their documents are missing.
    pub fn release(&mut self, pick: impl FnMut(&mut Part) -> bool) -> Vec<Part> {
        let parts: Vec<Part> = self.view.parts.extract_if(.., pick).collect();
        for part in &parts {
            let keys = part.segment.documents().map(|(key, _)| key);
            self.missing.extend(keys.zip(part.documents.iter().copied()).filter(|(_, index)| *index != ABSENT));
        }
        parts
    }

    pub fn finish(mut self) -> View {
        self.view.twins.iter().for_each(|&(twin, first)| self.view.shapes[twin] = self.view.shapes[first]);
        self.view
    }
}

pub struct View {
    parts: Vec<Part>,
    pub shapes: Vec<Shape>,
    /// A document, and the earlier one with the same key, which alone is in the postings.
    pub twins: Vec<(usize, usize)>,
}

impl View {
    /// For each document, its part and its place there.
    pub fn locate(&self) -> Vec<(u32, u32)> {
        let mut places = vec![(ABSENT, 0); self.shapes.len()];
        for (number, part) in self.parts.iter().enumerate() {
            for (place, &index) in part.documents.iter().enumerate().filter(|(_, index)| **index != ABSENT) {
                places[index as usize] = (number as u32, place as u32);
            }
        }
        places
    }

    pub fn phrases(&self, (part, place): (u32, u32)) -> &[u8] {
        self.parts.get(part as usize).map_or(&[], |part| part.segment.phrases(place as usize))
    }

    pub fn postings(&self, term: Term, mut visit: impl FnMut(usize, Counts)) {
        for part in &self.parts {
            part.segment.postings(term, |place, counts| match part.documents.get(place) {
                Some(&index) if index != ABSENT => visit(index as usize, counts),
                _ => {}
            });
        }
    }
}
