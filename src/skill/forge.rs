//! Making a new skill: a self-checked plan of files, and an executor that leaves nothing behind if it fails.

use std::{
    fs,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Map;

use super::{
    audit,
    document::{Document, is_kebab_case},
    hazards,
    rules::{Flaw, Severity},
};
use crate::{
    config::Config,
    disk::{self, Holds},
    error::{Code, Error, IoContext, Result},
    frontmatter::{self, Frontmatter},
};

const OUTLINE: &str = "## When to use\n\nDescribe the requests that call for this skill, and those that do not.\n\n\
    ## Steps\n\n1. Say what to do first.\n2. Say how to check the result.\n";
const RESOURCES: &str = "\n## Files\n\n- `scripts/`: programs to run, for steps that must come out the same every time.\n\
    - `references/`: detail to read only when a step needs it.\n- `assets/`: templates and other files for the output.\n";
/// Git keeps no empty folder, and a host can only write files.
const PLACEHOLDERS: [&str; 3] = ["scripts/.gitkeep", "references/.gitkeep", "assets/.gitkeep"];
const YAML_WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
const WINDOWS_DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Template {
    #[default]
    Minimal,
    Standard,
}

#[derive(Default)]
pub struct Blueprint<'a> {
    pub name: &'a str,
    pub description: &'a str,
    /// The instructions. Without them the skill gets an outline to fill in.
    pub body: Option<&'a str>,
    pub template: Template,
    pub version: Option<&'a str>,
    pub license: Option<&'a str>,
    pub tags: &'a [String],
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlannedFile {
    pub path: PathBuf,
    pub content: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "ForgePlan")]
pub struct Plan {
    pub name: String,
    /// The skill's folder.
    pub path: PathBuf,
    /// SKILL.md comes last, so that nothing is a skill until it is whole.
    pub files: Vec<PlannedFile>,
}

/// Models often hand in a whole SKILL.md as the instructions. Its keys then count, but for those given apart.
pub fn whole_skill(body: &str) -> Option<Frontmatter<'_>> {
    Frontmatter::parse(body).ok().filter(|front| front.get("description").is_some())
}

impl Blueprint<'_> {
    /// The SKILL.md, checked by the same audit as any other, and the warnings that it gave.
    pub fn render(&self, config: &Config) -> Result<(String, Vec<Flaw>)> {
        check_name(self.name)?;
        let description = self.description.trim();
        if description.is_empty() {
            return Err(Error::invalid("the description is empty").hint("say what the skill does and when to use it"));
        }
        let mut fields = Map::new();
        fields.insert("description".into(), description.into());
        for (key, value) in [("version", self.version), ("license", self.license)] {
            fields.extend(value.map(|value| (key.to_owned(), value.into())));
        }
        if !self.tags.is_empty() {
            fields.insert("tags".into(), self.tags.into());
        }
        let mut body = self.body;
        if let Some(whole) = body.and_then(whole_skill) {
            let is_given =
                |key: &str| key.eq_ignore_ascii_case("name") || fields.contains_key(&key.to_ascii_lowercase());
            fields.extend(whole.fields.into_iter().filter(|(key, _)| !is_given(key)).collect::<Vec<_>>());
            body = Some(whole.body);
        }
        let body = match body.map(str::trim).filter(|body| !body.is_empty()) {
            Some(body) if body.starts_with("# ") => format!("\n{body}\n"),
            Some(body) => format!("\n# {}\n\n{body}\n", self.name),
            None => format!(
                "\n# {}\n\n{OUTLINE}{}",
                self.name,
                if self.template == Template::Standard { RESOURCES } else { "" }
            ),
        };
        // The name stands bare, as hosts with a simple parser want it, unless YAML would read it as no text.
        let is_word = self.name.starts_with(char::is_alphabetic) && !YAML_WORDS.contains(&self.name);
        let name = if is_word { self.name.to_owned() } else { format!("\"{}\"", self.name) };
        let text = frontmatter::render(&fields, &body).replacen('\n', &format!("\nname: {name}\n"), 1);
        if text.len() as u64 > super::card::MAX_BYTES {
            return Err(Error::new(Code::TooLarge, "the new SKILL.md would be over the limit of 8 MiB"));
        }
        let mut flaws = Document::parse(&text, self.name)
            .map_or_else(|flaw| vec![flaw], |document| audit::judge(&document, config, |_| true));
        flaws.extend(hazards::in_text(&text));
        match flaws.iter().find(|flaw| flaw.rule.severity(config.strict) == Severity::Fatal) {
            Some(flaw) => {
                Err(Error::invalid(format!("the new skill would fail its check ({}): {}", flaw.rule, flaw.message)))
            }
            None => Ok((text, flaws)),
        }
    }

    pub fn plan(&self, zone_root: &Path, config: &Config) -> Result<Plan> {
        let (content, _) = self.render(config)?;
        let path = zone_root.join(self.name);
        if let Some(taken) =
            [path.clone(), path.with_extension("md")].iter().find(|path| path.symlink_metadata().is_ok())
        {
            return Err(exists(taken));
        }
        let placeholders = PLACEHOLDERS.iter().filter(|_| self.template == Template::Standard);
        let mut files: Vec<_> =
            placeholders.map(|file| PlannedFile { path: path.join(file), content: String::new() }).collect();
        files.push(PlannedFile { path: path.join(&config.marker), content });
        Ok(Plan { name: self.name.to_owned(), path, files })
    }
}

pub fn check_name(name: &str) -> Result<()> {
    if !is_kebab_case(name) {
        let error = Error::invalid(format!("`{}` is not a kebab-case name", crate::text::shorten(name, 80)));
        return Err(error.hint("use lower-case letters, digits and single hyphens, at most 64 characters"));
    }
    let is_port = name.len() == 4 && ["com", "lpt"].contains(&&name[..3]) && name.ends_with(char::is_numeric);
    if is_port || WINDOWS_DEVICES.contains(&name) {
        return Err(Error::invalid(format!("Windows reserves the name `{name}`")).hint("choose another"));
    }
    Ok(())
}

pub fn exists(path: &Path) -> Error {
    Error::new(Code::Conflict, format!("{} already exists", path.display()))
        .hint("choose another name, or edit that skill")
}

pub fn execute(plan: &Plan) -> Result<()> {
    let zone_root = plan.path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(zone_root).on("create", zone_root)?;
    // Creating the folder claims the name, so two forges never mix their files.
    match fs::create_dir(&plan.path) {
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => return Err(exists(&plan.path)),
        created => created.on("create", &plan.path)?,
    }
    let written =
        plan.files.iter().try_for_each(|file| disk::write(&file.path, file.content.as_bytes(), Holds::UserData));
    written.inspect_err(|_| roll_back(&plan.path))
}

/// Removes what an unfinished forge wrote: empty placeholders and empty folders, and so nothing of value.
pub fn roll_back(folder: &Path) {
    for placeholder in PLACEHOLDERS.map(|file| folder.join(file)) {
        if placeholder.symlink_metadata().is_ok_and(|metadata| metadata.len() == 0) {
            let _ = fs::remove_file(&placeholder);
        }
        let _ = placeholder.parent().map(fs::remove_dir);
    }
    let _ = fs::remove_dir(folder);
}
