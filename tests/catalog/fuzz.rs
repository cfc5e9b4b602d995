//! The parsers that we wrote, on seeded random input. PROPTEST_CASES=1000000 makes it a long run.

use proptest::prelude::*;
use repertoire_core::{
    config::Config,
    frontmatter::{self, Frontmatter},
    skill::{Document, audit, forge::Blueprint},
    stdio,
};
use serde_json::{Map, Value, json};

use crate::common::*;

/// Text thick with the pieces that mean something to YAML or JSON.
fn pieces(alphabet: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    let piece = prop_oneof![8 => prop::sample::select(alphabet).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

const YAML: &[&str] = &[
    "\n",
    "\n",
    "\r\n",
    "\r",
    "\n  ",
    "\n- ",
    "\nname: ",
    "\ndescription: ",
    "\nName:",
    "key: ",
    ": ",
    " ",
    "\t",
    "---",
    "\n---\n",
    "...",
    "\"",
    "'",
    "\\",
    "[",
    "]",
    "{",
    "}",
    ",",
    "|",
    ">-",
    "&a ",
    "*a",
    "<<: ",
    "!!str ",
    "? ",
    " #",
    "%",
    "@",
    "`",
    "~",
    "1e999",
    "word",
    "中",
    "\u{feff}",
    "\u{85}",
    "\u{2028}",
    "\0",
];
const JSON: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "\n",
    "\r",
    "{\"id\":1,",
    "\"id\":",
    "\"method\":",
    "\"catalog.ls\"",
    "\"skill.peek\"",
    "\"session.step\"",
    "\"params\":",
    "\"limit\":",
    "\"name\":",
    "null",
    "-1",
    "1e999",
    "\\ud800",
    "\u{feff}",
];

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_frontmatter_loads_or_names_a_line_of_the_file(yaml in pieces(YAML, 30)) {
        let text = format!("---\ndescription: {yaml}\n---\nbody");
        let flaws = Document::parse(&text, "kit").map_or_else(|flaw| vec![flaw], |document| audit::judge(&document, &Config::default(), |_| true));
        let lines = text.matches(['\n', '\r']).count() + 1;
        prop_assert!(flaws.iter().filter_map(|flaw| flaw.line).all(|line| (1..=lines).contains(&line)), "{flaws:?}");
    }

    #[test]
    fn written_fields_read_back_the_same(key in pieces(YAML, 3), value in pieces(YAML, 12)) {
        let fields = Map::from_iter([(format!("k{key}"), json!(value)), ("list".into(), json!([value, 1, true]))]);
        let text = frontmatter::render(&fields, "body");
        let read = Frontmatter::parse(&text).unwrap();
        prop_assert_eq!((read.fields, read.repaired_lines, read.body), (fields, vec![], "body"));
    }

    #[test]
    fn a_forged_skill_keeps_any_description(description in pieces(YAML, 20).prop_filter("not blank", |text| !text.trim().is_empty())) {
        let (text, _) = Blueprint { name: "kit", description: &description, ..Blueprint::default() }.render(&Config::default()).unwrap();
        let document = Document::parse(&text, "kit").unwrap();
        prop_assert_eq!((document.description.as_str(), document.irregularities()), (description.trim(), vec![]));
    }
}

#[test]
fn io_answers_any_input_with_whole_replies_and_carries_on() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    proptest!(seeded(1500), |(noise in pieces(JSON, 25))| {
        let mut output = Vec::new();
        stdio::serve(&plugin.0, format!("{noise}\n{{\"id\":\"last\",\"method\":\"system.ping\"}}").as_bytes(), &mut output).unwrap();
        let replies: Vec<Value> = str::from_utf8(&output).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        prop_assert!(replies.iter().all(|reply| reply["error"]["code"] != "internal"));
        prop_assert_eq!(&replies.last().unwrap()["result"]["pong"], true);
    });
}
