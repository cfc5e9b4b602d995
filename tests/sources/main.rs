//! Sources, through the real binary and real git repositories. One test binary, since each costs a link.

#[path = "../common/mod.rs"]
mod common;

#[cfg(unix)]
mod faults;
mod http;
mod install;
mod k_skill;
mod moves;
mod teams;
#[cfg(unix)]
mod trust;
mod update;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use common::{Ran, Sandbox};
use serde_json::Value;

/// Far enough apart for git to merge changes to the first and the last.
const STEPS: &str = "# Steps\n\nfirst\nsecond\nthird\nfourth\nlast\n";

fn skill_text(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Does what {name} is meant for.\n---\n{STEPS}")
}

/// A repository in the sandbox.
struct Upstream<'a> {
    sandbox: &'a Sandbox,
    folder: &'a str,
}

impl<'a> Upstream<'a> {
    /// With one commit, which has `skills/<name>` for each name.
    fn new(sandbox: &'a Sandbox, folder: &'a str, names: &[&str]) -> Self {
        let upstream = Self { sandbox, folder };
        upstream.write("README.md", "Skills.\n");
        sandbox.git(folder, &["init", "-q"]);
        names.iter().for_each(|name| upstream.add(name));
        upstream.commit();
        upstream
    }

    fn path(&self, path: &str) -> PathBuf {
        self.sandbox.root.join(self.folder).join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        self.sandbox.write(&format!("{}/{path}", self.folder), content);
    }

    fn add(&self, name: &str) {
        self.write(&format!("skills/{name}/SKILL.md"), skill_text(name));
    }

    fn git(&self, arguments: &[&str]) -> String {
        self.sandbox.git(self.folder, arguments)
    }

    fn commit(&self) -> String {
        self.git(&["add", "-Af"]);
        self.git(&["commit", "-qm", "change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Commits one changed line of a skill.
    fn change(&self, name: &str, line: &str, to: &str) -> String {
        edit(self.path(&format!("skills/{name}/SKILL.md")), line, to);
        self.commit()
    }

    fn url(&self) -> String {
        format!("file:///{}", self.path("").display().to_string().replace('\\', "/").trim_matches('/'))
    }
}

#[track_caller]
fn edit(file: impl AsRef<Path>, text: &str, to: &str) {
    let before = read(&file);
    assert!(before.contains(text), "no {text:?} in {before}");
    fs::write(file, before.replace(text, to)).unwrap();
}

#[track_caller]
fn read(file: impl AsRef<Path>) -> String {
    fs::read_to_string(file).unwrap()
}

fn path(value: &Value) -> PathBuf {
    value.as_str().unwrap().into()
}

#[track_caller]
fn folder_of(sandbox: &Sandbox, name: &str) -> PathBuf {
    path(&sandbox.json(&["open", name])["path"])
}

/// `name status`, for each skill of a report.
fn statuses(report: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    report["items"].as_array().unwrap().iter().map(|item| text(&item["name"]) + " " + &text(&item["status"])).collect()
}

fn installed_names(sandbox: &Sandbox) -> Vec<String> {
    common::column(&sandbox.json(&["list", "--zone", "installed"])["items"], "name")
        .into_iter()
        .map(String::from)
        .collect()
}

/// The report of a command that must end with exit code 1.
#[track_caller]
fn troubled(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let Ran { code, stdout, stderr } = sandbox.run(&[&["--json"], arguments].concat());
    assert_eq!(code, 1, "{stdout}{stderr}");
    serde_json::from_str(if stdout.is_empty() { &stderr } else { &stdout }).unwrap()
}

#[track_caller]
fn error_code(sandbox: &Sandbox, arguments: &[&str]) -> String {
    troubled(sandbox, arguments)["error"]["code"].as_str().unwrap().to_owned()
}

/// Every file below a folder, by relative path.
fn tree(folder: impl AsRef<Path>) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().strip_prefix(&folder).unwrap().into(), fs::read(file.path()).unwrap())).collect()
}

fn holds(folder: impl AsRef<Path>, text: &str) -> bool {
    tree(folder).values().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
}

/// Makes git fetch `acme/kit` from the sandbox, and refuse any other transport.
fn stand_in_for_github(sandbox: &Sandbox, upstream: &Upstream) {
    let rule = format!("[url \"{}\"]\ninsteadOf = https://github.com/acme/kit.git\n", upstream.url());
    sandbox.write("home/.gitconfig", rule + "[protocol]\nallow = never\n[protocol \"file\"]\nallow = always\n");
}
