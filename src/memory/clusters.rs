//! Groups of records on one subject: a lesson learned three times is worth a skill.

use ahash::AHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{record::Record, records::View};
use crate::{search, text::shorten};

const NEWEST: usize = 1000;
const LEAD_CHARS: usize = 400;
const MIN_RECORDS: usize = 3;
/// The cosine of two records' sets of terms.
const MIN_LIKENESS: f32 = 0.3;
const MIN_SHARED_TERMS: usize = 2;
const MAX_CLUSTERS: usize = 5;
const MAX_IDS: usize = 12;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryCluster")]
pub struct Cluster {
    /// Of the record that the others are most like.
    pub title: String,
    pub count: usize,
    /// Up to twelve, for `memory.skill_draft`.
    pub ids: Vec<String>,
}

/// The largest first.
pub fn find(view: &View) -> Vec<Cluster> {
    let records: Vec<&Record> = view.live().take(NEWEST).collect();
    let neighbours = neighbours(&records);
    let (mut is_taken, mut clusters) = (vec![false; records.len()], Vec::new());
    while clusters.len() < MAX_CLUSTERS {
        let free = |centre: usize| neighbours[centre].iter().copied().filter(|other| !is_taken[*other]);
        let centres = (0..records.len()).rev().filter(|centre| !is_taken[*centre]);
        let Some(centre) = centres.max_by_key(|centre| free(*centre).count()) else { break };
        let members: Vec<usize> = std::iter::once(centre).chain(free(centre)).collect();
        if members.len() < MIN_RECORDS {
            break;
        }
        members.iter().for_each(|member| is_taken[*member] = true);
        let ids = members.iter().take(MAX_IDS).map(|member| records[*member].id.clone()).collect();
        clusters.push(Cluster { title: records[centre].title.clone(), count: members.len(), ids });
    }
    clusters
}

/// For each record, the others that are like it.
fn neighbours(records: &[&Record]) -> Vec<Vec<usize>> {
    let (mut holders, mut sizes) = (AHashMap::<u64, Vec<usize>>::new(), Vec::new());
    let mut neighbours = vec![Vec::new(); records.len()];
    for (index, record) in records.iter().enumerate() {
        let text = [&record.title, &record.tags.join("\n"), &*shorten(&record.content, LEAD_CHARS)].join("\n");
        let (terms, mut shared) = (search::subject_terms(&text), vec![0; index]);
        for term in &terms {
            let holders = holders.entry(*term).or_default();
            holders.iter().for_each(|earlier| shared[*earlier] += 1);
            holders.push(index);
        }
        sizes.push(terms.len() as f32);
        for (earlier, shared) in shared.into_iter().enumerate() {
            if shared >= MIN_SHARED_TERMS && shared as f32 >= MIN_LIKENESS * (sizes[index] * sizes[earlier]).sqrt() {
                neighbours[index].push(earlier);
                neighbours[earlier].push(index);
            }
        }
    }
    neighbours
}
