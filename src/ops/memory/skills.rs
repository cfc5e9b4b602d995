//! Growing memories into skills.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{follow_skills, gate, records::redaction_text, store, view};
use crate::{
    catalog::audit::{self, Finding},
    disk,
    error::{Error, Result},
    memory::{
        Kind, State, Store,
        drafts::{self, Copied, Learned, Outline, Stage},
        privacy::Verdict,
        version::Text,
    },
    ops::{Call, Effect, NameParams, NoParams, Op, audit::findings_text, catalog::MODEL_PAGE},
    text::{escape_tags, one_line, shorten},
};

pub static DRAFT: Op<DraftParams, Drafted> =
    Op::new("memory.skill_draft", "Drafts a skill from text or from records, and audits it.", Effect::Writes, draft)
        .for_model(drafted_text);
pub static LIST: Op<NoParams, Listed> =
    Op::new("memory.skill_list", "Lists the drafts and the promoted skills.", Effect::Reads, list)
        .for_model(listed_text);
pub static PROMOTE: Op<NameParams, Moved> =
    Op::new("memory.skill_promote", "Moves a draft to the `learned` zone.", Effect::Writes, promote).user_only();
pub static DEMOTE: Op<NameParams, Moved> =
    Op::new("memory.skill_demote", "Makes a promoted skill a draft again.", Effect::Writes, demote).user_only();
pub static SYNC: Op<NoParams, Copied> =
    Op::new("memory.skill_sync", "Copies the bundled `evolve-process` to the drafts.", Effect::Writes, |call, _| {
        drafts::copy_bundled(&store(call)?).inspect(|_| follow_skills(call))
    })
    .user_only();

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DraftParams {
    /// The first record's if not given.
    #[serde(default)]
    pub title: String,
    /// The instructions, in Markdown.
    #[serde(default)]
    pub content: String,
    /// Records that each become a section.
    #[serde(default)]
    pub ids: Vec<String>,
    /// What sort of lesson it is. It becomes a tag.
    pub kind: Option<Kind>,
    /// Made from the title if not given.
    pub name: Option<String>,
    /// What it does and when to use it; made from the title and the first paragraph if not given.
    pub description: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Overwrites a committed draft of that name.
    #[serde(default)]
    pub replace: bool,
    /// As in `memory.remember`.
    #[serde(default)]
    pub keep_secrets: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "LearnedSkill")]
pub struct Skill {
    pub name: String,
    pub stage: Stage,
    pub description: String,
    /// Its SKILL.md, and all that it says.
    pub path: PathBuf,
    pub content: String,
    pub findings: Vec<Finding>,
}

impl Skill {
    fn of(store: &Store, learned: Learned) -> Self {
        let (description, content) = learned.read();
        let (_, findings) = audit::of_location(&learned.location, &store.settings.config);
        Self { name: learned.name, stage: learned.stage, description, path: learned.location.file, content, findings }
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MovedSkill")]
pub struct Moved {
    #[serde(flatten)]
    pub skill: Skill,
    pub commit: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "DraftedSkill")]
pub struct Drafted {
    #[serde(flatten)]
    pub skill: Skill,
    pub commit: Option<String>,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "LearnedSkills")]
pub struct Listed {
    pub drafts: Vec<Skill>,
    pub enabled: Vec<Skill>,
}

fn draft(call: &Call, params: DraftParams) -> Result<Drafted> {
    let DraftParams { title, content, ids, kind, name, description, mut tags, replace, keep_secrets } = params;
    let store = store(call)?;
    let (view, mut records) = ((!ids.is_empty()).then(|| view(call, &store)), Vec::new());
    for (view, id) in view.iter().cycle().zip(&ids) {
        let record = view.find(id, false)?;
        if view.state(record) == State::Forgotten {
            return Err(Error::not_found(format!("the memory `{}` is forgotten", record.id)));
        }
        if !records.contains(&record) {
            records.push(record);
        }
    }
    tags.extend(kind.filter(|kind| *kind != Kind::Skill).map(|kind| kind.to_string()));
    let outline =
        Outline { name, description, text: Text { title, content, tags, source: None }, records, replaces: replace };
    let (learned, verdict, commit) = drafts::draft(&store, outline, gate(call, &store, keep_secrets))?;
    Ok(Drafted { skill: Skill::of(&store, learned), commit, verdict })
}

fn list(call: &Call, _: NoParams) -> Result<Listed> {
    let store = store(call)?;
    let [drafts, enabled] = [Stage::Draft, Stage::Enabled].map(|stage| {
        let skills = drafts::list(&store, stage).into_iter().map(|learned| Skill::of(&store, learned));
        // A draft may have grown from another project's records.
        let unread =
            |skill| Skill { description: String::new(), content: String::new(), findings: Vec::new(), ..skill };
        if call.is_model() { skills.take(MODEL_PAGE).map(unread).collect() } else { skills.collect() }
    });
    Ok(Listed { drafts, enabled })
}

fn promote(call: &Call, params: NameParams) -> Result<Moved> {
    let store = store(call)?;
    let (learned, commit) = drafts::advance(&store, &params.name, Stage::Enabled)?;
    let (mut skill, snapshot) = (Skill::of(&store, learned), super::rescan_learned(call)?);
    // The catalog's findings also say if another skill shadows it.
    let is_it = |entry: &&crate::catalog::Entry| {
        entry.zone.name == "learned" && disk::real(&entry.location().file) == disk::real(&skill.path)
    };
    if let Some(entry) = snapshot.entries().find(is_it) {
        skill.findings = audit::of_entry(&snapshot, entry);
    }
    Ok(Moved { skill, commit })
}

fn demote(call: &Call, params: NameParams) -> Result<Moved> {
    let store = store(call)?;
    let (learned, commit) = drafts::advance(&store, &params.name, Stage::Draft)?;
    follow_skills(call);
    Ok(Moved { skill: Skill::of(&store, learned), commit })
}

fn drafted_text(drafted: &Drafted) -> String {
    let (name, redacted) = (&drafted.skill.name, redaction_text(&drafted.verdict));
    let text = format!("Drafted {name}.{redacted} It goes live when the user runs: /evolve skill promote {name}\n");
    (text + &findings_text(&drafted.skill.findings)).trim_end().to_owned()
}

fn listed_text(listed: &Listed) -> String {
    let names = |skills: &[Skill]| {
        let names: Vec<String> = skills.iter().map(|skill| escape_tags(&one_line(&shorten(&skill.name, 80)))).collect();
        if names.is_empty() { "none".to_owned() } else { names.join(", ") }
    };
    format!("Drafts: {}\nPromoted: {}", names(&listed.drafts), names(&listed.enabled))
}
