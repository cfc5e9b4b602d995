use serde_json::json;

use crate::{common::*, *};

const DRAFTS: &str = "home/.dsh/repertoire/memory/.dsh-evolve/skills/drafts";

#[test]
fn a_draft_is_live_only_while_it_is_promoted() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    let name = json!({ "name": "ship-the-site" });
    let drafted = plugin.call_as_model(
        "memory.skill_draft",
        json!({ "title": "Ship the site", "content": "Use when the site is ready: build, then upload." }),
    );
    assert_eq!(drafted["findings"], json!([]));
    assert_eq!(plugin.error("skill.open", name.clone())["code"], "not_found");

    sandbox.write(&format!("{DRAFTS}/ship-the-site/references/hosts.md"), "hosts");
    plugin.call("memory.skill_promote", name.clone());
    assert_eq!(column(&plugin.call("catalog.ls", json!({ "zone": "learned" }))["items"], "name"), ["ship-the-site"]);
    assert_contains(
        &sandbox.git(STORE, &["show", "--name-status"]),
        "R100\t.dsh-evolve/skills/drafts/ship-the-site/SKILL.md",
    );
    assert_eq!(
        sandbox.git(STORE, &["status", "--porcelain"]).trim(),
        "?? .dsh-evolve/skills/enabled/ship-the-site/references/"
    );

    plugin.call("memory.skill_demote", name.clone());
    assert_eq!(plugin.call("catalog.ls", json!({ "zone": "learned" }))["count"], 0);
    assert_eq!(column(&sandbox.evolve("skill list")["drafts"], "name"), ["ship-the-site"]);
}

#[test]
fn similar_records_are_pointed_out_and_become_one_draft() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    for (title, content) in [
        ("Docker build cache misses", "Copy the lock file before the source so the docker build cache holds."),
        ("Prefer tabs", "The user indents with tabs."),
        ("Slow docker build", "Order layers so that the build cache survives a source change."),
        ("Staging database", "It is restored from a backup each night."),
        ("Docker build cache in CI", "Pass a cache source to the docker build, or each layer is rebuilt."),
        ("数据库迁移要先备份", "执行数据库迁移之前先备份"),
        ("数据库迁移会锁表", "大表的数据库迁移放在夜里执行"),
        ("数据库迁移的回滚", "每个数据库迁移都要能回滚"),
    ] {
        plugin.remember("note", title, content);
    }
    let clusters = sandbox.evolve("status")["clusters"].as_array().unwrap().clone();
    assert_eq!(clusters.iter().map(|cluster| &cluster["count"]).collect::<Vec<_>>(), [3, 3]);
    let docker = clusters.iter().find(|cluster| text(&cluster["title"]).contains("ocker")).unwrap();
    let ids: Vec<String> = docker["ids"].as_array().unwrap().iter().map(text).collect();
    let content = text(&sandbox.evolve(&format!("skill draft Fast images --from {}", ids.join(",")))["content"]);
    assert!(content.starts_with("---\nname: fast-images\n") && content.matches("\n## ").count() == 3, "{content}");
}

#[test]
fn no_draft_is_overwritten_unasked_or_promoted_broken() {
    let sandbox = Sandbox::new();
    let names =
        ["周报", "月报"].map(|title| text(&sandbox.evolve(&format!("skill draft note {title} :: 先汇总"))["name"]));
    assert_ne!(names[0], names[1]);
    assert_eq!(sandbox.evolve_error("skill draft note 周报 :: again")["code"], "conflict");
    sandbox.evolve("skill draft note 周报 --replace :: again");
    let edited = sandbox.write(&format!("{DRAFTS}/{}/SKILL.md", names[0]), "my edit");
    assert_eq!(sandbox.evolve_error("skill draft note 周报 --replace :: lost")["code"], "conflict");
    assert_contains(&text(&sandbox.evolve_error(&format!("skill promote {}", names[0]))["message"]), "fails its check");
    assert_eq!(sandbox.read(edited), "my edit");
    assert_eq!(sandbox.evolve_error("skill promote ../drafts")["code"], "not_found");
    assert_eq!(sandbox.evolve_error("skill draft note x --name ../out :: y")["code"], "invalid_params");
}

#[test]
fn skill_sync_copies_the_bundled_process_and_keeps_edits() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&["check", "evolve-process"])["findings"], json!([]));
    let path = text(&sandbox.evolve("skill sync")["path"]);
    assert_contains(&sandbox.read(&path), "name: evolve-process");
    std::fs::write(&path, "mine").unwrap();
    assert!(sandbox.evolve("skill sync")["skipped"].is_string());
    assert_eq!(sandbox.read(&path), "mine");
}

#[test]
fn a_whole_skill_file_is_drafted_with_one_frontmatter() {
    let sandbox = Sandbox::new();
    let whole = "---\nname: ship-it\ndescription: Use when the site is ready to go live.\ndisable-model-invocation: true\n---\n\n# Ship\n\nUpload.\n";
    let drafted = sandbox.plugin().call_as_model("memory.skill_draft", json!({ "title": "Any", "content": whole }));
    assert_eq!([&drafted["name"], &drafted["description"]], ["ship-it", "Use when the site is ready to go live."]);
    assert_contains(&text(&drafted["content"]), "\ndisable-model-invocation: true\n");
    assert_eq!(text(&drafted["content"]).split("---\n").nth(2), Some("\n# Ship\n\nUpload.\n"));
}
