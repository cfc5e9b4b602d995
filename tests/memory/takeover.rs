//! Stores and settings that dsh-evolve-in-git left.

use serde_json::json;

use crate::{common::*, *};

const OLD_STORE: &str = "home/.dsh-evolve-in-git/remote-memory";
const OLD_RECORD: &str = "---\nkind: \"warning\"\ntitle: \"Old pitfall\"\nbranch: \"main\"\ntags: [\"a\", \"b\"]\n\
    # checked in May\nowner:\n  team: infra\ncreatedAt: \"2026-05-01T10:00:00.000Z\"\n---\n\nMind the gap.\n";

#[test]
fn takes_over_the_default_store_unchanged() {
    let sandbox = Sandbox::new();
    let old = sandbox
        .write(&format!("{OLD_STORE}/.dsh-evolve/memory/warning/2026-05-01T10-00-00Z-old-pitfall.md"), OLD_RECORD);
    sandbox.skill(&format!("{OLD_STORE}/.dsh-evolve/skills/enabled/skill-gap"), "Mind the gap on platforms.");
    for command in [&["init"][..], &["add", "."], &["commit", "-m", "old"]] {
        sandbox.git(OLD_STORE, command);
    }
    let id = text(&sandbox.evolve("search gap")["items"][0]["id"]);
    assert_eq!(column(&sandbox.json(&["list", "--zone", "learned"])["items"], "name"), ["skill-gap"]);
    assert_contains(&text(&sandbox.plugin().call("session.step", json!({}))["text"]), "Old pitfall: Mind the gap.");
    assert_eq!(
        titles(&serde_json::from_str(&format!("{{\"items\":{}}}", text(&sandbox.evolve("export")["text"]))).unwrap()),
        ["Old pitfall"]
    );
    assert_eq!(sandbox.git(OLD_STORE, &["status", "--porcelain"]), "");

    sandbox.evolve(&format!("forget {id}"));
    sandbox.evolve(&format!("restore {id}"));
    assert_eq!(sandbox.read(&old), OLD_RECORD);
    let updated = sandbox.evolve(&format!("update {id} :: Mind the step."));
    assert!(sandbox.read(&old).starts_with(OLD_RECORD.split("---\n\n").next().unwrap()));
    assert_contains(&sandbox.read(text(&updated["path"])), "owner: {\"team\":\"infra\"}");
    assert!(updated["project"].is_null() && !sandbox.root.join(STORE).exists());
}

#[test]
fn its_settings_lie_below_ours_and_are_followed() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    assert_eq!(plugin.call("memory.status", json!({}))["branch"], "main");
    let settings = json!({
        "repoPath": "~/brain", "repoUrl": "https://example.invalid/<name>/<repo>.git", "memoryRoot": "./notes/",
        "skillsRoot": " ", "defaultBranch": "trunk", "recallTopK": 3, "privacyMode": "block", "unheardOf": 1,
        "auth": { "mode": "ssh", "tokenEnv": "MINE", "token": TOKEN },
    });
    sandbox.write("home/.dsh/evolve-in-git.json", format!("\u{feff}{settings}"));
    sandbox.configure(json!({ "memory": { "recallTopK": 4 } }));
    plugin.remember("note", "One", "first");
    assert!(sandbox.git("home/brain", &["ls-tree", "-r", "--name-only", "trunk"]).starts_with("notes/note/"));
    assert_eq!(sandbox.evolve_error("sync")["code"], "not_found");

    let shown = sandbox.evolve("config show");
    let setting = |key: &str| {
        let setting = shown["settings"].as_array().unwrap().iter().find(|setting| setting["key"] == key).unwrap();
        json!([setting["value"], setting["origin"]])
    };
    assert_eq!(setting("memory.privacy_mode"), json!(["block", "inherited"]));
    assert_eq!(setting("memory.recall_top_k"), json!([4, "file"]));
    assert_eq!(setting("memory.auth.token"), json!([null, "inherited"]));
    assert!(!shown.to_string().contains(TOKEN));
}

#[test]
fn its_damaged_settings_stop_memory_and_nothing_else() {
    let sandbox = Sandbox::new();
    for damaged in ["{\"repoPath\": ", "{\"privacyMode\": \"never\"}", "{\"memoryRoot\": \"../out\"}"] {
        sandbox.write("home/.dsh/evolve-in-git.json", damaged);
        assert_contains(&text(&sandbox.evolve_error("remember note a :: b")["message"]), "evolve-in-git.json");
        assert_contains(&text(&sandbox.plugin().call("session.step", json!({}))["text"]), "evolve-process");
    }
}

#[test]
fn a_folder_of_other_files_is_not_made_a_repository() {
    let sandbox = Sandbox::new();
    sandbox.write("home/documents/thesis.txt", "");
    sandbox.evolve("config set repo_path ~/documents");
    assert_eq!(sandbox.evolve_error("remember note a :: b")["code"], "conflict");
    assert!(!sandbox.home.join("documents/.git").exists());
}
