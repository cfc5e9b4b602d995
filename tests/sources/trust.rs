use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;
use crate::common::{assert_contains, column};

fn with_script(sandbox: &Sandbox) -> Upstream<'_> {
    let upstream = Upstream::new(sandbox, "kit", &["pdf"]);
    upstream.write("skills/pdf/scripts/go.sh", "echo state >> \"$SKILL_DIR/state.txt\"\n");
    upstream.write("skills/pdf/data.json", "1");
    upstream.commit();
    upstream
}

#[track_caller]
fn runs(sandbox: &Sandbox, name: &str) -> bool {
    let ran = sandbox.run(&["--json", "exec", name, "scripts/go.sh"]);
    assert!(ran.code == 0 || ran.stderr.contains("\"untrusted\""), "{}", ran.stderr);
    ran.code == 0
}

#[test]
fn lapses_when_an_update_changes_anything_but_markdown() {
    let sandbox = Sandbox::new();
    let upstream = with_script(&sandbox);
    sandbox.json(&["install", &upstream.url()]);
    assert!(!runs(&sandbox, "pdf"));
    sandbox.json(&["trust", "add", "pdf"]);
    upstream.change("pdf", "first", "reworded");
    sandbox.json(&["update"]);
    assert!(runs(&sandbox, "pdf") && runs(&sandbox, "pdf"));
    assert_eq!(column(&sandbox.json(&["trust", "list"])["items"], "name"), ["pdf"]);

    for file in ["data.json", "lib/added.py"] {
        sandbox.json(&["trust", "add", "pdf"]);
        upstream.write(&format!("skills/pdf/{file}"), "2");
        upstream.commit();
        assert_eq!(sandbox.json(&["update"])["items"][0]["trust_lapsed"], true);
        assert!(!runs(&sandbox, "pdf"));
    }
}

#[test]
fn is_tied_to_the_files_and_ends_with_the_skill() {
    let sandbox = Sandbox::new();
    let upstream = with_script(&sandbox);
    sandbox.json(&["install", &upstream.url(), "--allow-scripts"]);
    assert!(runs(&sandbox, "pdf"));
    fs::write(folder_of(&sandbox, "pdf").join("scripts/json.py"), "").unwrap();
    assert_contains(&sandbox.run(&["run", "pdf", "scripts/go.sh"]).stderr, "scripts/json.py has changed");
    for ending in [&["trust", "remove", "pdf"][..], &["uninstall", "pdf"]] {
        sandbox.json(&["trust", "add", "pdf"]);
        sandbox.json(ending);
        sandbox.json(&["install", &upstream.url()]);
        assert!(!runs(&sandbox, "pdf"));
    }
}

#[test]
fn holds_however_the_skill_is_reached() {
    let sandbox = Sandbox::new();
    let upstream = with_script(&sandbox);
    let item = &sandbox.json(&["install", &upstream.url(), "--to", "claude"])["items"][0];
    fs::create_dir_all(sandbox.home.join(".dsh/skills")).unwrap();
    symlink(path(&item["path"]), sandbox.home.join(".dsh/skills/alias")).unwrap();
    let names = ["pdf", "personal:alias", "claude:pdf", item["id"].as_str().unwrap()];
    assert_eq!(names.map(|name| runs(&sandbox, name)), [false; 4]);
    let params = json!({ "name": "pdf", "script": "scripts/go.sh" });
    assert_eq!(sandbox.plugin().error_as_model("skill.plan_run", params)["code"], "untrusted");
    sandbox.json(&["trust", "add", "personal:alias"]);
    assert_eq!(names.map(|name| runs(&sandbox, name)), [true; 4]);
    assert_eq!(error_code(&sandbox, &["--home", "elsewhere", "run", "pdf", "scripts/go.sh"]), "untrusted");

    let registry = sandbox.state().join("registry.json");
    fs::write(&registry, &read(&registry)[..40]).unwrap();
    assert!(!runs(&sandbox, "pdf"));
    assert_eq!(column(&sandbox.json(&["list"])["broken"], "name"), ["registry.json"]);
    assert_eq!(error_code(&sandbox, &["install", &upstream.url()]), "damaged");
    fs::remove_file(registry).unwrap();
    assert!(!runs(&sandbox, "pdf"));
}

#[test]
fn a_projects_namesake_runs_by_name_only_while_nothing_was_granted_to_that_name() {
    let sandbox = Sandbox::new();
    let upstream = with_script(&sandbox);
    let id = sandbox.json(&["install", &upstream.url()])["items"][0]["id"].as_str().unwrap().to_owned();
    sandbox.skill("project/.dsh/skills/pdf", "The project's own.");
    sandbox.write("project/.dsh/skills/pdf/scripts/go.sh", "");
    assert!(runs(&sandbox, "pdf") && !runs(&sandbox, &id));
    sandbox.json(&["trust", "add", "pdf"]);
    assert_eq!(error_code(&sandbox, &["run", "pdf", "scripts/go.sh"]), "ambiguous");
}

#[test]
fn a_pinned_skill_needs_trust_in_each_project_and_after_each_pull() {
    let mut sandbox = Sandbox::new();
    Upstream::new(&sandbox, "kit", &["pdf"]).write("skills/pdf/scripts/go.sh", "true\n");
    sandbox.json(&["install", "../kit", "--project", "--allow-scripts"]);
    assert!(runs(&sandbox, "pdf"));
    assert!(!read(sandbox.project.join("repertoire.lock.json")).contains("trust"));
    sandbox.write("project/.agents/skills/pdf/lib/pulled.py", "");
    assert!(!runs(&sandbox, "pdf"));
    sandbox.json(&["trust", "add", "pdf"]);

    fs::rename(&sandbox.project, sandbox.root.join("other")).unwrap();
    sandbox.project = sandbox.root.join("other");
    assert!(!runs(&sandbox, "pdf"));
    sandbox.json(&["install"]);
    for lock in ["<<<<<<<", r#"{ "version": 1, "sources": {}, "skills": {} }"#] {
        sandbox.write("other/repertoire.lock.json", lock);
        assert!(!runs(&sandbox, "pdf"));
    }
}
