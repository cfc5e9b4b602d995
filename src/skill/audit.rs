//! Judging one skill strictly, by our rules and those of the Agent Skills specification.

use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::Value;

use super::{
    card::{Location, MAX_BYTES},
    document::{Document, HIDE_FROM_MODEL, USER_INVOCABLE},
    hazards,
    rules::{Flaw, Rule},
};
use crate::{config::Config, disk, text};

/// In columns, so that a Chinese character counts for two letters.
const MIN_DESCRIPTION_WIDTH: usize = 20;
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_COMPATIBILITY_CHARS: usize = 500;
/// Past this many missing files, naming more helps nobody.
const MAX_MISSING_LINKS: usize = 50;
/// How much of a body is searched for links. Markdown's parser can take fifty times a text's size.
const MAX_PARSED_CHARS: usize = 1 << 20;

/// The skill's name, and every flaw of its file.
pub fn audit(location: &Location, config: &Config) -> (String, Vec<Flaw>) {
    let folder_name = location.folder_name();
    let audited = disk::read(&location.file, MAX_BYTES).map_err(Flaw::from).and_then(|bytes| {
        let text = text::decode(&bytes)?;
        let document = Document::parse(&text, &folder_name)?;
        let mut flaws = judge(&document, config, |target| location.folder().join(target).exists());
        flaws.extend(hazards::in_text(&text));
        Ok((document.name, flaws))
    });
    audited.unwrap_or_else(|flaw| (folder_name.to_string(), vec![flaw]))
}

/// The warnings for a document that loads. `exists` is asked about paths relative to the skill.
pub fn judge(document: &Document, config: &Config, exists: impl Fn(&Path) -> bool) -> Vec<Flaw> {
    let mut flaws = document.irregularities();
    flaws.extend(field_flaws(document));
    flaws.extend(body_flaws(document, config, exists));
    flaws
}

fn field_flaws(document: &Document) -> Vec<Flaw> {
    let frontmatter = &document.frontmatter;
    let mut flaws = Vec::new();
    let mut check = |broken: bool, rule, key: &str, message: &str| {
        if broken {
            flaws.push(Flaw::new(rule, frontmatter.line_of(key), format!("`{key}` {message}")));
        }
    };
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let description = &document.description;
    let typed = frontmatter.typed("description").unwrap_or_default();
    let is_cut = !typed.starts_with(['"', '\'', '|', '>', '*']) && !description.contains(typed);
    check(
        is_cut,
        Rule::DescriptionCut,
        "description",
        "loses what YAML reads as a comment, tag or anchor; put it in double quotes",
    );
    let width: usize = description.chars().map(|c| if c.len_utf8() > 2 { 2 } else { 1 }).sum();
    check(
        width < MIN_DESCRIPTION_WIDTH,
        Rule::DescriptionShort,
        "description",
        "is too short to say what the skill does and when to use it",
    );
    check(
        description.chars().count() > MAX_DESCRIPTION_CHARS,
        Rule::DescriptionLong,
        "description",
        "is over 1,024 characters",
    );
    check(
        letters(description) == letters(&document.name),
        Rule::DescriptionRepeatsName,
        "description",
        "only repeats the name",
    );
    let compatibility = frontmatter.text("compatibility").unwrap_or_default();
    check(
        compatibility.chars().count() > MAX_COMPATIBILITY_CHARS,
        Rule::FieldLong,
        "compatibility",
        "is over 500 characters",
    );

    let is_not = |key: &str, fits: fn(&Value) -> bool| frontmatter.get(key).is_some_and(|value| !fits(value));
    for key in ["name", "description", "license", "compatibility", "whenToUse"] {
        check(is_not(key, Value::is_string), Rule::FieldType, key, "should be text; put it in double quotes");
    }
    for key in [HIDE_FROM_MODEL, USER_INVOCABLE] {
        check(
            frontmatter.get(key).is_some() && document.flag(key).is_none(),
            Rule::FieldType,
            key,
            "should be true or false",
        );
    }
    check(
        is_not("version", |value| value.is_string() || value.is_number()),
        Rule::FieldType,
        "version",
        "should be text",
    );
    check(is_not("tags", is_word_list), Rule::FieldType, "tags", "should be a list of words");
    check(
        is_not("allowed-tools", |value| value.is_string() || is_word_list(value)),
        Rule::FieldType,
        "allowed-tools",
        "should be text",
    );
    check(is_not("metadata", Value::is_object), Rule::FieldType, "metadata", "should be a mapping of keys to text");
    flaws
}

fn is_word_list(value: &Value) -> bool {
    value.as_array().is_some_and(|items| items.iter().all(Value::is_string))
}

fn body_flaws(document: &Document, config: &Config, exists: impl Fn(&Path) -> bool) -> Vec<Flaw> {
    let (body, first_line) = (document.frontmatter.body, document.frontmatter.body_line);
    if body.trim().is_empty() {
        return vec![Flaw::new(Rule::BodyEmpty, None, "there are no instructions after the frontmatter")];
    }
    let (mut flaws, mut has_heading, mut seen) = (Vec::new(), false, std::collections::HashSet::new());
    for (event, range) in Parser::new(&text::shorten(body, MAX_PARSED_CHARS)).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => has_heading = true,
            Event::Start(Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. }) => {
                if link_type != pulldown_cmark::LinkType::Email
                    && flaws.len() < MAX_MISSING_LINKS
                    && let Some(target) = local_target(&dest_url)
                    && seen.insert(target.clone())
                    && !exists(Path::new(&target))
                {
                    let line = first_line + text::line_at(body, range.start) - 1;
                    flaws.push(Flaw::new(
                        Rule::LinkMissing,
                        Some(line),
                        format!("the link to `{target}` leads to no file"),
                    ));
                }
            }
            _ => {}
        }
    }
    if !has_heading {
        flaws.push(Flaw::new(Rule::BodyNoHeadings, Some(first_line), "the body has no titled section"));
    }
    let lines = text::lines(body.trim()).count();
    if lines > config.max_body_lines {
        let message =
            format!("the body has {lines} lines, over {}; move detail into references/", config.max_body_lines);
        flaws.push(Flaw::new(Rule::BodyLong, Some(first_line + config.max_body_lines), message));
    }
    flaws
}

/// The relative path that a link names, unless it is a URL, an anchor or a template's placeholder.
fn local_target(link: &str) -> Option<String> {
    let path = link.split(['#', '?']).next()?;
    let is_local = !path.is_empty() && !path.starts_with(['/', '~', '\\']) && !path.contains([':', '{', '$', '<', '*']);
    is_local.then(|| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
}
