//! Skills that grow from memory: drafts, which no model sees as skills, and the promoted ones, which it does.

use std::{fs, path::PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    privacy::{self, Gate, Verdict},
    record::{Record, tidy},
    store::{Store, below},
    version::{Text, slug},
    writer::{Step, Writer},
};
use crate::{
    error::{Code, Error, Result},
    skill::{
        Document, Location, Severity,
        audit::audit,
        find,
        forge::{Blueprint, whole_skill},
    },
    text::{one_line, shorten},
};

const PROCESS: (&str, &str) = ("evolve-process", include_str!("../../skills/evolve-process/SKILL.md"));
const DESCRIPTION_CHARS: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "DraftStage")]
pub enum Stage {
    Draft,
    Enabled,
}

pub struct Learned {
    /// Its folder's.
    pub name: String,
    pub stage: Stage,
    pub location: Location,
}

impl Learned {
    /// Its description and its whole text; empty where they cannot be read, which its audit then says.
    pub fn read(&self) -> (String, String) {
        let text = self.location.read_text().unwrap_or_default();
        (Document::parse(&text, &self.name).map(|document| document.description).unwrap_or_default(), text)
    }
}

pub struct Outline<'a> {
    pub name: Option<String>,
    pub description: Option<String>,
    pub text: Text,
    /// Each adds a section.
    pub records: Vec<&'a Record>,
    pub replaces: bool,
}

impl Outline<'_> {
    /// The frontmatter of a whole SKILL.md fills in what was not given apart.
    fn completed(mut self) -> Self {
        if let Some(front) = whole_skill(&self.text.content) {
            self.description = self.description.or(front.text("description").map(String::from));
            self.name = self.name.or(front.text("name").map(|name| name_for(&name)));
            self.text.tags.extend(front.list("tags"));
        }
        self
    }
}

pub(super) fn folder(store: &Store, stage: Stage) -> String {
    format!("{}/{}", store.layout.skills, if stage == Stage::Draft { "drafts" } else { "enabled" })
}

pub fn list(store: &Store, stage: Stage) -> Vec<Learned> {
    let entries = fs::read_dir(store.layout.path(&folder(store, stage))).into_iter().flatten().flatten();
    let learned = entries.filter_map(|entry| {
        let location = find::marker_in(&entry.path(), &store.settings.config.marker)?;
        Some(Learned { name: entry.file_name().into_string().ok()?, stage, location })
    });
    let mut learned: Vec<Learned> = learned.collect();
    learned.sort_by(|one, other| one.name.cmp(&other.name));
    learned
}

fn named(store: &Store, stage: Stage, name: &str) -> Result<Learned> {
    let mut all = list(store, stage);
    let Some(place) = all.iter().position(|learned| learned.name == name.trim()) else {
        let noun = if stage == Stage::Draft { "draft" } else { "promoted skill" };
        let error = Error::not_found(format!("there is no {noun} `{}`", shorten(name, 80)));
        return Err(error
            .hint("see `evolve skill list`")
            .suggest(name, all.iter().map(|learned| learned.name.as_str())));
    };
    Ok(all.swap_remove(place))
}

pub fn draft(store: &Store, outline: Outline, mut gate: Gate) -> Result<(Learned, Verdict, Option<String>)> {
    let Outline { name, description, mut text, records, replaces } = outline.completed();
    let lead = records
        .first()
        .filter(|_| text.content.trim().is_empty())
        .map_or(text.content.clone(), |first| privacy::redact_under(&first.title, &first.content).into_owned());
    for record in &records {
        let content = gate.pass_under(&record.title, "content", &record.content);
        text.content += &format!("\n\n## {}\n\n{content}", record.title);
        text.tags.extend(record.tags.iter().take(3).cloned());
    }
    if !records.is_empty() {
        text.tags.truncate(12);
    }
    if text.title.trim().is_empty() {
        text.title = records.first().map(|first| first.title.clone()).or(name.clone()).unwrap_or_default();
    }
    let Text { title, content, tags, .. } = text.screened(&mut gate)?;
    let description = match description.filter(|description| !description.trim().is_empty()) {
        Some(description) => gate.pass("description", &one_line(&description)),
        None => describe(&title, &lead),
    };
    let name = name.map_or_else(|| name_for(&title), |name| name.trim().to_owned());
    if privacy::redact(&name) != name {
        return Err(Error::invalid("the name looks like a secret").hint("choose another"));
    }
    let verdict = gate.close()?;
    let has_head = content.starts_with("# ") || whole_skill(&content).is_some();
    let body = if has_head { content } else { format!("# {title}\n\n{content}") };
    let blueprint =
        Blueprint { name: &name, description: &description, body: Some(&body), tags: &tags, ..Blueprint::default() };
    let (file, _) = blueprint.render(&store.settings.config)?;

    let mut writer = Writer::begin(store)?;
    if named(store, Stage::Enabled, &name).is_ok() {
        let error = Error::new(Code::Conflict, format!("`{name}` is already a promoted skill"));
        return Err(error.hint("give another `name`, or have it demoted first"));
    }
    let path = format!("{}/{name}/{}", folder(store, Stage::Draft), store.settings.config.marker);
    if named(store, Stage::Draft, &name).is_ok() {
        let taken = Error::new(Code::Conflict, format!("there is already a draft `{name}`"));
        if !replaces {
            return Err(taken.hint("give another `name`, or set `replace`"));
        } else if is_uncommitted(store, &name)? {
            return Err(taken.hint("it has uncommitted changes, so it is not replaced; give another `name`"));
        }
    }
    let commit = writer.apply(&[Step::Write(path, file.into())], &format!("skill(draft): {name}"))?;
    Ok((named(store, Stage::Draft, &name)?, verdict, commit))
}

fn is_uncommitted(store: &Store, name: &str) -> Result<bool> {
    let folder = format!("{}/{name}", folder(store, Stage::Draft));
    Ok(store.uncommitted()?.iter().any(|path| below(&folder, path).is_some()))
}

/// A skill's name is ASCII, so titles that differ only in other letters are told apart by a hash.
fn name_for(title: &str) -> String {
    let slug = slug(title);
    if !slug.is_empty() && !title.contains(|c: char| c.is_alphabetic() && c > '\u{24f}') {
        return slug;
    }
    let stem = if slug.is_empty() { "skill" } else { &slug };
    format!("{stem}-{:06x}", xxh3_64(privacy::redact(title).as_bytes()) >> 40)
}

/// The title and the first paragraph of prose.
fn describe(title: &str, content: &str) -> String {
    let content = tidy(&privacy::redact_under(title, content));
    let is_prose = |paragraph: &&str| !paragraph.trim().is_empty() && !paragraph.starts_with(['#', '`']);
    let lead = content.split("\n\n").find(is_prose).map(|lead| format!(": {}", one_line(lead))).unwrap_or_default();
    let whole = format!("{}{lead}", privacy::redact(title)).replace(['<', '>'], "");
    shorten(&whole, DESCRIPTION_CHARS).into_owned()
}

/// Promotes a draft, or demotes a promoted skill.
pub fn advance(store: &Store, name: &str, to: Stage) -> Result<(Learned, Option<String>)> {
    let (from, verb) = if to == Stage::Enabled { (Stage::Draft, "promote") } else { (Stage::Enabled, "demote") };
    let Learned { name, location, .. } = named(store, from, name)?;
    let config = &store.settings.config;
    let (_, flaws) = audit(&location, config);
    if let Some(flaw) =
        flaws.iter().find(|flaw| to == Stage::Enabled && flaw.rule.severity(config.strict) == Severity::Fatal)
    {
        let error = Error::invalid(format!("the draft `{name}` fails its check ({}): {}", flaw.rule, flaw.message));
        return Err(error.hint(format!("edit {}", location.file.display())));
    }
    let step = Step::Move(format!("{}/{name}", folder(store, from)), format!("{}/{name}", folder(store, to)));
    let commit = Writer::begin(store)?.apply(&[step], &format!("skill({verb}): {}", privacy::redact(&name)))?;
    Ok((named(store, to, &name)?, commit))
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "CopiedDraft")]
pub struct Copied {
    pub name: &'static str,
    pub path: PathBuf,
    /// Why it was left as it is, if it was.
    pub skipped: Option<&'static str>,
    pub commit: Option<String>,
}

/// Puts the bundled `evolve-process` among the drafts, for the user to make their own.
pub fn copy_bundled(store: &Store) -> Result<Copied> {
    let (name, text) = PROCESS;
    let mut writer = Writer::begin(store)?;
    let path = format!("{}/{name}/{}", folder(store, Stage::Draft), store.settings.config.marker);
    let mut copied = Copied { name, path: store.layout.path(&path), skipped: None, commit: None };
    if let Ok(promoted) = named(store, Stage::Enabled, name) {
        (copied.path, copied.skipped) = (promoted.location.file, Some("it is promoted"));
    } else if is_uncommitted(store, name)? {
        copied.skipped = Some("it has uncommitted changes");
    } else {
        copied.commit = writer.apply(&[Step::Write(path, text.into())], &format!("skill(sync): {name}"))?;
    }
    Ok(copied)
}
