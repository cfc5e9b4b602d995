//! NomaDamas/k-skill, where a skill is `skill.json` and `instruction.md`, and its SKILL.md a stub.
//! The stub is replaced by the generic text, so that search and other hosts read the real instructions.

use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::{
    MARKER,
    adapters::{Adapter, RuntimeMode},
    files::{File, Files, canonical},
    is_within, join,
    revision::{Listing, Revision},
};
use crate::{
    disk,
    error::{Code, Error, Result},
    skill::{self, Document, Location},
    text,
};

const MANIFEST: &str = "skill.json";
const INSTRUCTION: &str = "instruction.md";
const TEMPLATES: &str = "packages/k-skill-cli/templates";
const COPIES: &str = "packages/k-skill-cli/skills";
/// Where an installed skill keeps its templates.
const BORROWED: &str = ".k-skill/templates";
/// The SKILL.md as it was assembled, which shows whether the user has edited that.
const ASSEMBLED: &str = ".k-skill/assembled.md";

pub struct KSkill;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    name: String,
    description: String,
    profiles: Vec<String>,
    frontmatter: serde_json::Value,
}

impl Manifest {
    fn parse(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(|error| Error::new(Code::Damaged, format!("{MANIFEST} is damaged: {error}")))
    }

    fn fenced(&self) -> String {
        let given = format!("---\n{}\n---\n", self.frontmatter.as_str().unwrap_or_default().trim());
        let is_whole = Document::parse(&given, "").is_ok_and(|document| !document.name.is_empty());
        if is_whole {
            return given;
        }
        format!("---\nname: {}\ndescription: {}\n---\n", json!(self.name), json!(self.description))
    }

    fn templates(&self) -> Vec<String> {
        let profiles = self.profiles.iter().map(String::as_str).filter(|profile| *profile != "core");
        let path = |profile: &str| format!("{BORROWED}/{}.md", profile.replace(':', "-"));
        ["core"].into_iter().chain(profiles).map(path).collect()
    }
}

impl Adapter for KSkill {
    fn name(&self) -> &'static str {
        "k-skill"
    }

    fn manifest(&self) -> &'static str {
        MANIFEST
    }

    fn claims(&self, revision: &Revision, folder: &str) -> bool {
        revision.has(TEMPLATES) && [MANIFEST, INSTRUCTION].iter().all(|name| revision.has(&join(folder, name)))
    }

    fn skips(&self, revision: &Revision, folder: &str) -> bool {
        is_within(folder, COPIES) && revision.has(TEMPLATES)
    }

    fn frontmatter(&self, manifest: &str) -> Result<String> {
        Manifest::parse(manifest).map(|manifest| manifest.fenced())
    }

    fn borrow<'a>(&self, revision: &'a Revision, listing: &mut Listing<'a>) -> Result<()> {
        revision.list(TEMPLATES, BORROWED, listing)
    }

    fn finish(&self, files: &mut Files) -> Result<()> {
        let read = |path: &str| {
            files.by_path.get(path).and_then(File::text).ok_or_else(|| {
                Error::not_found(format!("the source has no text at {}", path.replace(BORROWED, TEMPLATES)))
            })
        };
        let (used, text) = (Manifest::parse(&read(MANIFEST)?)?.templates(), assemble(read, RuntimeMode::Generic)?);
        files.by_path.retain(|path, _| {
            !path.eq_ignore_ascii_case(MARKER) && (!is_within(path, BORROWED) || used.contains(path))
        });
        let file = File::new(text.as_bytes(), false);
        files.by_path.extend([MARKER, ASSEMBLED].map(|path| (path.to_owned(), file.clone())));
        Ok(())
    }

    fn text(&self, folder: &Path, on_disk: String, mode: RuntimeMode) -> Result<String> {
        let location = Location { file: folder.join(MARKER), is_flat: false };
        let read = |path: &str| Ok(text::decode(&skill::files::read(&location, path, skill::MAX_BYTES)?)?.into_owned());
        let is_as_assembled = disk::optional(read(ASSEMBLED))?
            .is_some_and(|assembled| canonical(assembled.as_bytes()) == canonical(on_disk.as_bytes()));
        if mode == RuntimeMode::Generic && !is_as_assembled { Ok(on_disk) } else { assemble(read, mode) }
    }
}

fn assemble(read: impl Fn(&str) -> Result<String>, mode: RuntimeMode) -> Result<String> {
    let manifest = Manifest::parse(&read(MANIFEST)?)?;
    let mut rules = Vec::new();
    for template in manifest.templates() {
        rules.extend(Some(filter(&read(&template)?, mode)).filter(|block| !block.is_empty()));
    }
    Ok(format!("{}\n{}\n\n{}\n", manifest.fenced(), rules.join("\n"), filter(&read(INSTRUCTION)?, mode)))
}

/// Each `<!-- mode:… -->` line holds until the next.
fn filter(text: &str, mode: RuntimeMode) -> String {
    let mut applies = true;
    let kept = text.lines().filter(|line| {
        applies = match line.trim_end() {
            "<!-- mode:always -->" => true,
            "<!-- mode:generic -->" => mode == RuntimeMode::Generic,
            "<!-- mode:dolshoi -->" => mode == RuntimeMode::Dolshoi,
            _ => return applies,
        };
        false
    });
    kept.collect::<Vec<_>>().join("\n").trim().to_owned()
}
