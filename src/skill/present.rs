//! A skill's text as a model and a web page get it. In both it stays text.

use std::{fmt::Write, path::Path};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::files::MAX_LISTED;
use crate::{
    frontmatter::Frontmatter,
    text::{escape_tags, one_line},
};

const FOLDER_VARIABLES: [&str; 8] = [
    "${CLAUDE_SKILL_DIR}",
    "$CLAUDE_SKILL_DIR/",
    "${DSH_SKILL_DIR}",
    "${CODEX_SKILL_DIR}",
    "${SKILL_DIR}",
    "${SKILL_ROOT}",
    "${baseDir}",
    "{baseDir}",
];

/// What follows the frontmatter.
pub fn instructions(text: &str) -> &str {
    Frontmatter::parse(text).map_or(text, |frontmatter| frontmatter.body).trim()
}

/// The instructions in DSH's own frame, with the skill's folder and files, and its variables filled in.
pub fn for_model(name: &str, text: &str, folder: &Path, plugin_root: Option<&Path>, files: &[String]) -> String {
    let folder = folder.to_string_lossy();
    let mut body = FOLDER_VARIABLES.iter().fold(instructions(text).to_owned(), |body, variable| {
        body.replace(variable, &[&*folder, if variable.ends_with('/') { "/" } else { "" }].concat())
    });
    if let Some(root) = plugin_root {
        body = body.replace("${CLAUDE_PLUGIN_ROOT}", &root.to_string_lossy());
    }
    let mut framed = format!("<skill_content name=\"{}\">\n", escape_tags(&one_line(name)).replace('"', "&quot;"));
    let _ = writeln!(
        framed,
        "Folder (relative paths below start here): {}",
        escape_tags(&folder).replace(char::is_control, " ")
    );
    if !files.is_empty() {
        let more = if files.len() >= MAX_LISTED { ", and more" } else { "" };
        let _ = writeln!(framed, "Files: {}{more}", escape_tags(&one_line(&files.join(", "))));
    }
    framed + "\n" + &defuse_frame(&body) + "\n</skill_content>"
}

/// Instructions are full of honest tags, so only those of the frames around them are escaped.
fn defuse_frame(body: &str) -> String {
    let mut parts = body.split('<');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let tag = part.trim_start_matches(['/', ' ']).as_bytes();
        let frames = ["skill_content", "skill_menu", "system-reminder"];
        let is_frame = frames
            .iter()
            .any(|frame| tag.get(..frame.len()).is_some_and(|start| start.eq_ignore_ascii_case(frame.as_bytes())));
        text + if is_frame { "&lt;" } else { "<" } + part
    })
}

/// Markdown as HTML in which nothing runs and nothing loads: raw HTML shows as text, an image as its
/// caption, and only links to the web stay links.
pub fn as_html(markdown: &str) -> String {
    let mut kept_links = Vec::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = Parser::new_ext(markdown, options).filter_map(|event| match event {
        Event::Html(html) | Event::InlineHtml(html) => Some(Event::Text(html)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            let is_web = dest_url.starts_with("https://") || dest_url.starts_with("http://");
            kept_links.push(is_web);
            is_web.then_some(event)
        }
        Event::End(TagEnd::Link) => kept_links.pop()?.then_some(event),
        event => Some(event),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html.replace("<a href=", "<a target=\"_blank\" rel=\"noopener noreferrer\" href=")
}
