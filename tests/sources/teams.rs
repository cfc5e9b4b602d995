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

fn commit_project(sandbox: &Sandbox) {
    for arguments in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "change"]] {
        sandbox.git("project", arguments);
    }
}

#[test]
fn an_update_that_git_undid_is_merged_again() {
    for is_repository in [true, false] {
        let sandbox = Sandbox::new();
        let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
        let source = if is_repository { upstream.url() } else { "../kit/skills".to_owned() };
        sandbox.json(&["install", &source, "--project"]);
        edit(sandbox.root.join(SKILL), "first", "ours");
        commit_project(&sandbox);
        upstream.change("pdf", "last", "fixed");
        for _ in 0..2 {
            assert_eq!(statuses(&troubled(&sandbox, &["install", "--check"])), ["pdf edited"]);
            assert_eq!(statuses(&sandbox.json(&["update", "--project"])), ["pdf merged"]);
            assert_contains(&sandbox.read(SKILL), "ours\nsecond\nthird\nfourth\nfixed\n");
            sandbox.git("project", &["checkout", "."]);
        }
    }
}

#[test]
fn a_pull_of_a_skill_that_is_merged_already_is_no_conflict() {
    for (is_tracked, line) in [(true, "last"), (true, "first"), (false, "last")] {
        let sandbox = Sandbox::new();
        let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
        sandbox.json(&["install", &upstream.url(), "--project"]);
        edit(sandbox.root.join(SKILL), "first", "ours");
        let other = Sandbox::new();
        let pull = || {
            for file in [LOCK, SKILL] {
                other.write(file, sandbox.read(file));
            }
            if is_tracked {
                commit_project(&other);
            }
            other.json(&["install"]);
        };
        pull();
        upstream.change("pdf", line, "fixed");
        sandbox.json(&["update", "--project", "--ours"]);
        pull();
        assert_eq!(other.read(SKILL), sandbox.read(SKILL));
    }
}

#[test]
fn a_skill_whose_pin_is_gone_is_drift_and_a_bare_install_removes_it() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["edited", "pdf", "plain", "tracked"]);
    sandbox.json(&["install", &upstream.url(), "--project"]);
    let other = teammate(&sandbox);
    let skills = other.project.join(".agents/skills");
    other.json(&["install"]);
    other.git("project", &["init", "-q"]);
    other.git("project", &["add", ".agents/skills/tracked"]);
    other.write("project/.agents/skills/own/SKILL.md", skill_text("own"));
    edit(skills.join("edited/SKILL.md"), "first", "mine");
    let before = tree(&skills);
    fs::remove_file(other.root.join(LOCK)).unwrap();
    assert_eq!(error_code(&other, &["install"]), "not_found");
    assert!(tree(&skills) == before);

    ["edited", "plain", "tracked"].iter().for_each(|name| drop(sandbox.json(&["uninstall", name])));
    other.write(LOCK, sandbox.read(LOCK));
    let drift = troubled(&other, &["install", "--check"]);
    assert_eq!(statuses(&drift), ["edited unpinned", "pdf unchanged", "plain unpinned"]);
    assert_eq!(column(&other.json(&["status"])["drift"], "name"), ["edited", "plain"]);
    let report = other.json(&["install"]);
    assert_eq!(statuses(&report), ["edited removed", "pdf unchanged", "plain removed"]);
    assert!(holds(path(&report["items"][0]["kept"][0]), "mine"));
    let left = ["own/SKILL.md", "pdf/SKILL.md", "tracked/SKILL.md"].map(PathBuf::from);
    assert_eq!(Vec::from_iter(tree(&skills).into_keys()), left);
    assert_eq!(other.json(&["install", "--check"])["ok"], true);
    assert_eq!(other.read(LOCK), sandbox.read(LOCK));
}

#[test]
fn a_project_that_is_its_own_source_is_not_offered_its_installed_copies() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("project/skills/pdf/SKILL.md", skill_text("pdf"));
    sandbox.json(&["install", ".", "--project"]);
    edit(file, "first", "changed");
    assert_eq!(statuses(&sandbox.json(&["reconcile", "--project"])), ["pdf changed"]);
}
