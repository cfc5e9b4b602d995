//! Memory, through the real library and binary, on real git repositories.

#[path = "../common/mod.rs"]
mod common;

mod drafts;
#[cfg(unix)]
mod faults;
mod grammar;
mod history;
mod privacy;
mod projects;
mod records;
mod sharing;
mod takeover;

use common::{Plugin, Sandbox};
use serde_json::{Value, json};

const STORE: &str = "home/.dsh/repertoire/memory";
const NOTES: &str = "home/.dsh/repertoire/memory/.dsh-evolve/memory/note";
/// In two pieces, so that scanners do not take this file for a leak.
const TOKEN: &str = concat!("ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");

impl Sandbox {
    /// A line as it is typed after `/evolve`.
    #[track_caller]
    fn evolve(&self, line: &str) -> Value {
        self.json(&["evolve", line])
    }

    /// The error of a line that must fail.
    #[track_caller]
    fn evolve_error(&self, line: &str) -> Value {
        let ran = self.run(&["--json", "evolve", line]);
        assert_eq!(ran.code, 1, "{line}\n{}{}", ran.stdout, ran.stderr);
        serde_json::from_str::<Value>(ran.stderr.lines().last().unwrap()).unwrap()["error"].clone()
    }

    fn live_titles(&self) -> Vec<String> {
        let mut titles = titles(&self.evolve("timeline"));
        titles.sort();
        titles
    }

    fn subjects(&self) -> Vec<String> {
        self.git(STORE, &["log", "--format=%s"]).lines().map(String::from).collect()
    }
}

impl Plugin {
    #[track_caller]
    fn remember(&self, kind: &str, title: &str, content: &str) -> String {
        text(&self.call("memory.remember", json!({ "kind": kind, "title": title, "content": content }))["id"])
    }

    #[track_caller]
    fn recall(&self, query: &str) -> Vec<String> {
        titles(&self.call("memory.recall", json!({ "query": query })))
    }
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

#[track_caller]
fn titles(result: &Value) -> Vec<String> {
    common::column(&result["items"], "title").into_iter().map(String::from).collect()
}
