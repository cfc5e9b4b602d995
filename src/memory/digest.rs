//! What a conversation starts with: the persona and warning records of its project, and the global ones.

use super::{
    privacy,
    record::{Kind, Record},
    records::View,
};
use crate::{
    config::MemoryConfig,
    text::{escape_tags, one_line, shorten},
};

const OPENING: &str = "<memory_digest>\nNotes saved in earlier conversations; memory_search finds more.\n";
const CLOSING: &str = "</memory_digest>";
/// A line that must be cut shorter than this says nothing.
const MIN_LINE_CHARS: usize = 40;

pub fn render(view: &View, config: &MemoryConfig) -> Option<String> {
    let mut room = config.digest_max_chars.checked_sub(OPENING.len() + CLOSING.len())?;
    let belongs =
        |record: &&Record| matches!(record.kind, Kind::Persona | Kind::Warning) && view.viewer.is_concerned(record);
    let chosen = view.live().filter(belongs).take(config.digest_max_records.min(room / MIN_LINE_CHARS));
    let mut lines: Vec<String> = chosen.map(line).collect();
    // The short ones take what they need, and the long ones share the rest.
    let mut shortest_first: Vec<&mut String> = lines.iter_mut().collect();
    shortest_first.sort_by_cached_key(|line| line.chars().count());
    let count = shortest_first.len();
    for (done, line) in shortest_first.into_iter().enumerate() {
        *line = format!("{}\n", shorten(line, room / (count - done) - 1));
        room -= line.chars().count();
    }
    (!lines.is_empty()).then(|| format!("{OPENING}{}{CLOSING}", lines.concat()))
}

fn line(record: &Record) -> String {
    let [title, content] = [privacy::redact(&record.title), privacy::redact_under(&record.title, &record.content)]
        .map(|text| escape_tags(&one_line(&text)));
    format!("- [{}] {title}: {content}", record.kind)
}
