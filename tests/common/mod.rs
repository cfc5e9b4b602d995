//! A throw-away HOME with a project in it, and the real binary and library aimed at them.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    time::{Duration, Instant},
};

use repertoire_core::{
    cancel::Cancel,
    config::Options,
    environment::Environment,
    ops::{Event, Library, Lifetime},
};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const BODY: &str = "# Steps\n\nDo the work.\n";

pub struct Sandbox {
    _folder: TempDir,
    pub root: PathBuf,
    /// The user's home folder.
    pub home: PathBuf,
    /// The working folder.
    pub project: PathBuf,
    pub variables: BTreeMap<String, String>,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let (home, project) = (root.join("home"), root.join("project"));
        fs::create_dir_all(&home).unwrap();
        fs::create_dir_all(&project).unwrap();
        let inherited = ["PATH", "SystemRoot", "PATHEXT", "TEMP"].into_iter();
        let mut variables: BTreeMap<_, _> =
            inherited.filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?))).collect();
        for (name, path) in [("HOME", &home), ("USERPROFILE", &home), ("GIT_CEILING_DIRECTORIES", &root)] {
            variables.insert(name.to_owned(), path.display().to_string());
        }
        variables.insert("GIT_CONFIG_NOSYSTEM".into(), "1".into());
        Self { _folder: folder, root, home, project, variables }
    }

    /// Repertoire's own home.
    pub fn state(&self) -> PathBuf {
        self.home.join(".dsh").join("repertoire")
    }

    /// Writes below the sandbox's root: `home/…`, `project/…` or anywhere else.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = path.split('/').fold(self.root.clone(), |path, part| path.join(part));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Writes a well-formed skill in `folder`, named after its last part.
    pub fn skill(&self, folder: &str, description: &str) -> PathBuf {
        self.write(&format!("{folder}/SKILL.md"), skill_text(folder.rsplit('/').next().unwrap(), description))
    }

    pub fn configure(&self, config: Value) {
        self.write("home/.dsh/repertoire/config.json", config.to_string());
    }

    /// Any program, with the sandbox's variables and working folder.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(&self.project).stdin(Stdio::null());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_repertoire"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// The result of a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        let ran = self.run(&[&["--json"], arguments].concat());
        assert_eq!(ran.code, 0, "{arguments:?}\n{}{}", ran.stdout, ran.stderr);
        serde_json::from_str(&ran.stdout).unwrap()
    }

    /// Runs git in a folder, as a person with an identity would, and gives its output.
    #[track_caller]
    pub fn git(&self, folder: impl AsRef<Path>, arguments: &[&str]) -> String {
        let mut command = self.program("git");
        command.args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "init.defaultBranch=main",
        ]);
        let ran: Ran = command.args(arguments).current_dir(self.root.join(folder)).output().unwrap().into();
        assert_eq!(ran.code, 0, "git {arguments:?}\n{}", ran.stderr);
        ran.stdout.trim_end().to_owned()
    }

    /// A long-lived library in this process.
    pub fn plugin(&self) -> Plugin {
        self.plugin_with(|_| {})
    }

    pub fn plugin_with(&self, listener: impl Fn(Event) + Send + Sync + 'static) -> Plugin {
        let environment = Environment { cwd: self.project.clone(), variables: self.variables.clone() };
        Plugin(Library::new(Options { environment, ..Options::default() }, Lifetime::Live, listener))
    }
}

pub struct Plugin(pub Library);

impl Plugin {
    /// The whole reply to a request, with its events.
    pub fn request(&self, request: Value) -> Value {
        let reply = self.0.answer(request, Cancel::default());
        let mut whole = json!(reply);
        whole["events"] = json!(reply.events);
        whole
    }

    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        self.outcome("user", method, params, "result")
    }

    #[track_caller]
    pub fn call_as_model(&self, method: &str, params: Value) -> Value {
        self.outcome("model", method, params, "result")
    }

    /// The error of a call that must fail.
    #[track_caller]
    pub fn error(&self, method: &str, params: Value) -> Value {
        self.outcome("user", method, params, "error")
    }

    #[track_caller]
    pub fn error_as_model(&self, method: &str, params: Value) -> Value {
        self.outcome("model", method, params, "error")
    }

    #[track_caller]
    fn outcome(&self, caller: &str, method: &str, params: Value, part: &str) -> Value {
        let reply = self.request(json!({ "method": method, "params": params, "caller": caller }));
        assert_eq!(reply["ok"], part == "result", "{method}: {reply}");
        reply[part].clone()
    }
}

pub fn skill_text(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {}\n---\n\n{BODY}", json!(description))
}

/// One text field of each object in a list.
pub fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// Waits, with patience enough for a busy machine, until the condition holds.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(20), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The same cases on every run. PROPTEST_CASES asks for more of them.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
