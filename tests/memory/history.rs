use serde_json::json;

use crate::{common::*, *};

#[test]
fn rollback_adds_a_commit_and_dry_changes_nothing() {
    let sandbox = Sandbox::new();
    let first = sandbox.evolve("remember note First :: one");
    let second = sandbox.evolve("remember note Second :: two");
    sandbox.evolve(&format!("update {} :: three", text(&second["id"])));
    let dry = sandbox.evolve(&format!("rollback {} --dry", text(&first["commit"])));
    assert_eq!((column(&dry["files"], "change"), sandbox.subjects().len()), (vec!["removed"], 3));
    assert_eq!(sandbox.evolve_error(&format!("rollback {}", text(&second["commit"])))["code"], "conflict");

    sandbox.evolve("branch revert HEAD");
    sandbox.evolve(&format!("rollback {}", text(&first["commit"])));
    assert_eq!(column(&sandbox.evolve("timeline")["items"], "content"), ["two"]);
    assert_eq!((sandbox.subjects().len(), sandbox.git(STORE, &["status", "--porcelain"])), (5, String::new()));
}

#[test]
fn rollback_touches_nothing_but_memory() {
    let sandbox = Sandbox::new();
    let path = text(&sandbox.evolve("remember note First :: one")["path"]);
    std::fs::write(&path, "my edit").unwrap();
    assert_contains(&text(&sandbox.evolve_error("rollback HEAD")["message"]), "uncommitted");
    sandbox.write(&format!("{STORE}/README.md"), "mine");
    sandbox.git(STORE, &["add", "README.md"]);
    sandbox.git(STORE, &["commit", "-m", "mine"]);
    assert_contains(&text(&sandbox.evolve_error("rollback HEAD")["message"]), "README.md");
    for reference in ["nothing", "--output=x", "HEAD~9", "HEAD:README.md", "HEAD@{99}", "a..b"] {
        assert_eq!(
            sandbox.plugin().error("memory.rollback", json!({ "ref": reference }))["code"],
            "not_found",
            "{reference}"
        );
    }
}

#[test]
fn each_branch_has_its_own_records() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    plugin.remember("note", "Shared", "idea");
    assert_eq!(sandbox.evolve_error("branch switch trial")["code"], "not_found");
    assert_eq!(
        sandbox.evolve("branch switch trial --create"),
        json!({ "current": "trial", "branches": ["main", "trial"] })
    );
    plugin.remember("note", "Tried", "idea");
    assert_eq!(column(&sandbox.evolve("branch diff main")["files"], "change"), ["added"]);
    assert_eq!(plugin.recall("idea").len(), 2);
    sandbox.evolve("branch switch main");
    assert_eq!(plugin.recall("idea"), ["Shared"]);
    for name in ["--orphan", "a..b", "@{-1}", ""] {
        assert_eq!(
            plugin.error("memory.branch_switch", json!({ "name": name, "create": true }))["code"],
            "invalid_params",
            "{name}"
        );
    }
}

#[test]
fn what_is_saved_on_no_branch_joins_the_next_one() {
    let sandbox = Sandbox::new();
    sandbox.evolve("remember note First :: one");
    sandbox.evolve("remember note Second :: two");
    sandbox.git(STORE, &["switch", "--detach", "HEAD~"]);
    assert!(sandbox.evolve("remember note Third :: three")["commit"].is_null());
    sandbox.evolve("branch switch main");
    assert_eq!(sandbox.live_titles(), ["First", "Second", "Third"]);
    assert_eq!(sandbox.subjects()[0], "memory(note): Third");
}
