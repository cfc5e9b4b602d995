use serde_json::json;

use super::*;
use crate::common::{assert_contains, column};

const LOCK: &str = "project/repertoire.lock.json";
const SKILL: &str = "project/.agents/skills/pdf/SKILL.md";

/// Another machine, with the project's lock file and nothing else.
fn teammate(sandbox: &Sandbox) -> Sandbox {
    let other = Sandbox::new();
    other.write(LOCK, sandbox.read(LOCK));
    other
}

#[test]
fn a_bare_install_reproduces_the_pins_whatever_the_source_has_become() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf", "docx"]);
    sandbox.json(&["install", &upstream.url(), "--project", "--skill", "pdf"]);
    assert!(installed_names(&sandbox).is_empty());
    upstream.change("pdf", "first", "later");

    let other = teammate(&sandbox);
    other.write("home/.gitconfig", "[core]\nautocrlf = true\n");
    assert_eq!(statuses(&troubled(&other, &["install", "--check"])), ["pdf absent"]);
    assert_eq!(statuses(&other.json(&["install"])), ["pdf installed"]);
    assert!(tree(&other.project) == tree(&sandbox.project));
    assert_eq!(other.json(&["install", "--check"])["ok"], true);
    assert_eq!(other.json(&["list", "pdf"])["items"][0]["adapter"], "standard");
}

#[test]
fn pins_advance_by_merging_and_a_pull_of_them_does_too() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    sandbox.json(&["install", &upstream.url(), "--project"]);
    let others = [&["install"][..], &["update", "--project"]].map(|command| (teammate(&sandbox), command));
    others.iter().for_each(|(other, _)| drop(other.json(&["install"])));
    let commit = upstream.change("pdf", "last", "theirs");
    sandbox.json(&["update"]);
    assert!(!sandbox.read(LOCK).contains(&commit));
    assert_eq!(statuses(&sandbox.json(&["update", "--project"])), ["pdf updated"]);
    assert_contains(&sandbox.read(LOCK), &commit);

    for (other, command) in others {
        edit(other.root.join(SKILL), "first", "mine");
        other.write(LOCK, sandbox.read(LOCK));
        assert_eq!(statuses(&other.json(command)), ["pdf merged"]);
        assert_contains(&other.read(SKILL), "mine\nsecond\nthird\nfourth\ntheirs\n");
        assert_eq!(other.read(LOCK), sandbox.read(LOCK));
    }
}

#[test]
fn merges_in_a_clone_that_has_the_skills_committed() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    sandbox.json(&["install", &upstream.url(), "--project"]);
    let other = teammate(&sandbox);
    other.write(SKILL, skill_text("pdf").replace("first", "mine"));
    upstream.change("pdf", "last", "theirs");
    assert_eq!(statuses(&other.json(&["update", "--project"])), ["pdf merged"]);
}

#[test]
fn reports_an_edit_as_drift_and_resets_it_only_by_force() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    sandbox.json(&["install", &upstream.url(), "--project"]);
    edit(sandbox.root.join(SKILL), "first", "mine");
    assert_eq!(statuses(&troubled(&sandbox, &["install", "--check"])), ["pdf edited"]);
    assert_eq!(column(&sandbox.json(&["status"])["drift"], "name"), ["pdf"]);
    assert_contains(&sandbox.run(&["status"]).stdout, "pdf (edited)");
    assert_eq!(statuses(&sandbox.json(&["install"])), ["pdf edited"]);

    assert!(holds(path(&sandbox.json(&["install", "--force"])["items"][0]["kept"][0]), "mine"));
    assert_eq!(sandbox.json(&["status"])["drift"], json!([]));
}

#[test]
fn never_replaces_a_projects_own_skill() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    sandbox.write(SKILL, skill_text("pdf") + "ours\n");
    let before = tree(&sandbox.project);
    assert_eq!(error_code(&sandbox, &["install", &upstream.url(), "--project"]), "conflict");
    assert!(tree(&sandbox.project) == before);
}

#[test]
fn pins_a_folder_of_the_project_by_its_relative_path() {
    let sandbox = Sandbox::new();
    sandbox.write("project/vendor/pdf/SKILL.md", skill_text("pdf"));
    sandbox.json(&["install", "vendor", "--project"]);
    let other = teammate(&sandbox);
    drop(sandbox);
    other.write("project/vendor/pdf/SKILL.md", skill_text("pdf"));
    assert_eq!(column(&other.json(&["install"])["items"], "id"), ["local:./vendor/pdf"]);
    other.json(&["uninstall", "pdf"]);
    assert!(!other.read(LOCK).contains("pdf") && !other.root.join(SKILL).exists());
}

#[test]
fn a_tampered_lock_file_installs_nothing() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    sandbox.json(&["install", &upstream.url(), "--project"]);
    let elsewhere = Upstream::new(&sandbox, "elsewhere", &["pdf"]).url();
    for (text, to, cause) in [
        ("\"sha256:", "\"sha256:", ""),
        ("\"folder\": \"pdf\"", "\"folder\": \"../../../home/planted\"", "not a plain name"),
        (&upstream.url(), "ext::sh -c touch% ran", "remote helper"),
        (&upstream.url(), &elsewhere, "another source's name"),
        ("\"commit\": \"", "\"commit\": \"--upload-pack=", "a commit that is none"),
    ] {
        let other = teammate(&sandbox);
        edit(other.root.join(LOCK), text, to);
        let ran = other.run(&["install"]);
        assert_contains(&(ran.stdout + &ran.stderr), cause);
        assert_eq!((ran.code == 0, other.root.join(SKILL).exists()), (cause.is_empty(), cause.is_empty()), "{to}");
    }
    let (other, lock) = (teammate(&sandbox), sandbox.read(LOCK));
    edit(other.root.join(LOCK), &lock[lock.find("sha256:").unwrap()..][..15], "sha256:00000000");
    assert_eq!(troubled(&other, &["install"])["items"][0]["error"]["code"], "conflict");
    assert!(!other.root.join(SKILL).exists());
}

#[cfg(unix)]
#[test]
fn writes_through_no_link_that_leaves_the_project() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    std::os::unix::fs::symlink(&sandbox.home, sandbox.project.join(".agents")).unwrap();
    assert_eq!(error_code(&sandbox, &["install", &upstream.url(), "--project"]), "outside_skill");
    assert!(!sandbox.home.join("skills").exists());
}

#[test]
fn reproduces_a_folder_from_its_commit_or_else_from_its_files() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    upstream.add("uncommitted");
    sandbox.json(&["install", "../kit", "--project"]);
    assert_contains(&sandbox.read(LOCK), &upstream.git(&["rev-parse", "HEAD"]));
    upstream.change("pdf", "first", "later");

    let other = teammate(&sandbox);
    other.json(&["install"]);
    assert!(tree(&other.project) == tree(&sandbox.project));
}
