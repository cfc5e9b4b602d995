//! What a person should know of a stranger's skill before an agent reads it.

use std::{collections::HashSet, path::Path};

use super::{
    discover::{Loaded, Offer},
    files::{Files, is_markdown},
    is_within, join,
    report::Finding,
    revision::Revision,
    split,
};
use crate::{
    config::Config,
    disk,
    skill::{
        Document, Flaw, Rule, audit,
        hazards::{self, MAX_FINDINGS},
    },
    text::line_at,
};

const SCRIPT_SUFFIXES: [&str; 12] = ["py", "sh", "bash", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "bat", "cmd"];

/// Where in its source a skill lies, and which others are installed beside it.
pub struct Surroundings<'a> {
    pub revision: &'a Revision,
    /// Their paths in the source.
    pub installed: &'a HashSet<String>,
}

pub fn scripts(files: &Files) -> Vec<String> {
    let is_script = |path: &str| {
        let suffix = path.rsplit_once('.').map(|(_, suffix)| suffix.to_ascii_lowercase());
        suffix.map_or_else(|| is_within(path, "scripts"), |suffix| SCRIPT_SUFFIXES.contains(&suffix.as_str()))
    };
    files.by_path.keys().filter(|path| is_script(path)).cloned().collect()
}

pub fn findings(config: &Config, offer: &Offer, loaded: &Loaded, around: &Surroundings) -> Vec<Finding> {
    let Loaded { files, omitted } = loaded;
    let mut flaws: Vec<(&str, Flaw)> = Vec::new();
    for (path, reason) in omitted {
        flaws.push((path, Flaw::new(Rule::NotCopied, None, format!("`{path}` was not installed: {reason}"))));
    }
    // An adapter's own copies are hidden files, and would say everything twice.
    let mut seen = HashSet::new();
    for (path, file) in files.marker().into_iter().chain(&files.by_path).filter(|(_, file)| seen.insert(&file.digest)) {
        let Some(text) = file.text() else { continue };
        if text.starts_with("version https://git-lfs.github.com/spec/") {
            flaws.push((path, Flaw::new(Rule::NotCopied, None, "this is a Git LFS pointer, not the file itself")));
        }
        let found = hazards::in_text(&text).chain(strays(&text, path, offer, files, around));
        flaws.extend(found.map(|flaw| (path.as_str(), flaw)));
        if files.marker().is_some_and(|(marker, _)| marker == path)
            && let Ok(document) = Document::parse(&text, offer.folder_name())
        {
            // What leaves the skill is for `strays` to judge.
            let exists = |target: &Path| {
                let target = around.revision.resolve(&join(&offer.path, &disk::slashed(target)));
                target.is_none_or(|target| !is_within(&target, &offer.path) || around.revision.has(&target))
            };
            flaws.extend(audit::judge(&document, config, exists).into_iter().map(|flaw| (path.as_str(), flaw)));
        }
    }
    // A file that is not there is one thing to put right, however often it is named.
    let mut named = HashSet::new();
    flaws.retain(|(_, flaw)| flaw.rule != Rule::SiblingMissing || named.insert(flaw.message.clone()));
    let finding = |(path, Flaw { rule, line, message }): (&str, Flaw)| Finding {
        skill: offer.name.clone(),
        rule,
        severity: rule.severity(config.strict),
        message,
        path: path.to_owned(),
        line,
    };
    flaws.into_iter().map(finding).collect()
}

/// The paths that a file names outside its skill, and that will not be there.
fn strays(text: &str, file: &str, offer: &Offer, files: &Files, around: &Surroundings) -> Vec<Flaw> {
    let is_part = |c: char| c.is_alphanumeric() || "._-/".contains(c);
    let (revision, mut flaws, mut seen, mut end) = (around.revision, Vec::new(), HashSet::new(), 0);
    for slash in memchr::memchr_iter(b'/', text.as_bytes()) {
        if slash < end || flaws.len() == MAX_FINDINGS {
            continue;
        }
        let start = text[..slash].trim_end_matches(is_part).len();
        end = text.len() - text[slash..].trim_start_matches(is_part).len();
        // `$SKILL_DIR/../x` starts at the skill, as a bare path does.
        let word = &text[start..end];
        let word = word.find("../").map_or(word, |at| &word[at..]).trim_end_matches(['.', '/']);
        if word.len() > 1024 || !word.contains('/') || word.ends_with("..") || !seen.insert(word) {
            continue;
        }
        let is_stray = if word.starts_with("../") {
            let targets = [split(file).0, ""].map(|from| revision.resolve(&join(&join(&offer.path, from), word)));
            let is_there = |target: &String| revision.has(target) && lies_beside(target, offer, around);
            let leaves = targets[0].as_ref().is_none_or(|target| !is_within(target, &offer.path));
            let is_meant = is_markdown(file) || targets.iter().flatten().any(|target| revision.has(target));
            leaves && is_meant && !targets.iter().flatten().any(is_there)
        } else {
            // A path from the repository's root.
            let word = word.trim_start_matches("./");
            revision.nodes.contains_key(word) && !is_within(word, &offer.path) && !files.by_path.contains_key(word)
        };
        if is_stray {
            let message = format!("`{word}` lies outside the skill, and was not installed with it");
            flaws.push(Flaw::new(Rule::SiblingMissing, Some(line_at(text, start)), message));
        }
    }
    flaws
}

/// Whether a path is in the skill, or in an installed skill of the same parent folder.
fn lies_beside(target: &str, offer: &Offer, around: &Surroundings) -> bool {
    let parent = split(&offer.path).0;
    let sibling = target.strip_prefix(parent).and_then(|rest| rest.split('/').find(|part| !part.is_empty()));
    is_within(target, &offer.path)
        || (is_within(target, parent) && sibling.is_some_and(|name| around.installed.contains(&join(parent, name))))
}
