use std::fs;

use serde_json::json;

use crate::{common::*, *};

#[test]
fn the_first_write_makes_the_store_and_one_commit() {
    let sandbox = Sandbox::new();
    for line in ["status", "search anything", "timeline", "export", "branches", "conflicts", "skill list"] {
        sandbox.evolve(line);
    }
    assert_eq!(sandbox.evolve_error("forget nothing")["code"], "not_found");
    assert!(!sandbox.root.join(STORE).exists());

    let saved = sandbox.evolve("remember warning Don't deploy on Fridays --tag ops,release :: Wait for Monday.");
    let (id, path) = (text(&saved["id"]), text(&saved["path"]).replace('\\', "/"));
    let name = format!(
        r"/\.dsh-evolve/memory/warning/\d{{4}}-\d\d-\d\dT\d\d-\d\d-\d\dZ-dont-deploy-on-fridays-{}\.md$",
        &id[..8]
    );
    assert!(regex::Regex::new(&name).unwrap().is_match(&path), "{path}");
    let file = sandbox.read(&path);
    assert!(file.starts_with("---\nkind: \"warning\"\ntitle: \"Don't deploy on Fridays\"\nbranch: \"main\"\ntags: [\"ops\",\"release\"]\n"), "{file}");
    assert!(file.ends_with("---\n\nWait for Monday.\n"), "{file}");
    assert_eq!(
        sandbox.git(STORE, &["log", "--format=%H %an %s"]),
        format!("{} Repertoire memory(warning): Don't deploy on Fridays", text(&saved["commit"]))
    );
    assert_eq!(sandbox.git(STORE, &["status", "--porcelain"]), "");
}

#[test]
fn commits_in_the_users_name_whatever_else_their_git_is_set_to() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/git/ignore", ".*\n*.md\n");
    sandbox.write(
        "home/.gitconfig",
        "[user]\nname = Ann\nemail = ann@example.invalid\n[commit]\ngpgsign = true\n[core]\nautocrlf = true\nsafecrlf = true\n",
    );
    let commit = text(&sandbox.evolve("remember note One :: first")["commit"]);
    sandbox.evolve("skill draft note Ship the site :: Build, then upload.");
    sandbox.evolve("skill promote ship-the-site");
    sandbox.evolve(&format!("rollback {commit}"));
    assert_eq!(sandbox.git(STORE, &["log", "--format=%an"]), ["Ann"; 4].join("\n"));
    assert_eq!(sandbox.git(STORE, &["ls-files"]), ".dsh-evolve/skills/enabled/ship-the-site/SKILL.md");
}

#[test]
fn without_auto_commit_nothing_is_committed_or_staged() {
    let sandbox = Sandbox::new();
    sandbox.evolve("config set autoCommit false");
    let saved = sandbox.evolve("remember note One :: first");
    assert!(saved["commit"].is_null());
    let updated = sandbox.evolve(&format!("update {} :: second", text(&saved["id"])));
    sandbox.evolve(&format!("forget {}", text(&updated["id"])));
    assert_eq!(sandbox.git(STORE, &["status", "--porcelain"]), "?? .dsh-evolve/");
    assert_eq!(sandbox.git(STORE, &["rev-list", "--all"]), "");
}

#[test]
fn recalls_by_title_tags_and_body_in_both_languages() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    plugin.remember(
        "warning",
        "Migrations lock tables",
        &format!("{} Add indexes concurrently.", "Some filler. ".repeat(60)),
    );
    plugin.remember("note", "发布流程", "上线之前先备份数据库。");
    plugin.call(
        "memory.remember",
        json!({ "kind": "note", "title": "Lint", "content": "Tables too.", "tags": ["Tooling"] }),
    );
    assert_eq!(plugin.recall("migration"), ["Migrations lock tables"]);
    assert_eq!(plugin.recall("concurrently"), ["Migrations lock tables"]);
    assert_eq!(plugin.recall("备份"), ["发布流程"]);
    assert_eq!(plugin.recall("tooling"), ["Lint"]);
    assert_eq!(plugin.recall("zeppelin"), [""; 0]);
    assert_eq!(titles(&sandbox.evolve("search tables --kind warning")), ["Migrations lock tables"]);
    assert_eq!(titles(&sandbox.evolve("search tables --tag tooling")), ["Lint"]);
}

#[test]
fn recall_keeps_to_its_budgets() {
    let sandbox = Sandbox::new();
    for number in 0..14 {
        sandbox
            .write(&format!("{NOTES}/{number}.md"), format!("---\ntitle: cache {number}\n---\n{}", "缓".repeat(3000)));
    }
    let plugin = sandbox.plugin();
    let found = plugin.call("memory.recall", json!({ "query": "cache" }));
    let lengths: Vec<usize> =
        column(&found["items"], "content").iter().map(|content| content.chars().count()).collect();
    assert_eq!(lengths, [3000, 3000, 2000, 0, 0, 0, 0, 0, 0, 0]);
    let told = plugin.call_as_model("tool.call", json!({ "tool": "memory_search", "arguments": { "query": "cache" } }));
    assert_eq!(text(&told["text"]).matches(r#""truncated":true"#).count(), 8);
    assert_eq!(titles(&plugin.call("memory.recall", json!({ "query": "cache", "limit": 12 }))).len(), 12);
    sandbox.evolve("config set recallMinScore 0.99");
    assert_eq!(plugin.recall("cache 7"), ["cache 7"]);
}

#[test]
fn superseded_expired_and_forgotten_records_stay_out() {
    let sandbox = Sandbox::new();
    sandbox.evolve("remember note port gone --expires 2001-01-01 :: 1");
    let first = text(&sandbox.evolve("remember note port kept --expires 2999-01-01T08:00+08:00 :: 8080")["id"]);
    let second = text(&sandbox.evolve(&format!("update {first} --merge :: or 9090"))["id"]);
    let found = sandbox.evolve("search port");
    assert_eq!(column(&found["items"], "content"), ["8080\n\nor 9090"]);
    assert_eq!(found["items"][0]["expires_at"], "2999-01-01T00:00:00.000Z");
    let old = sandbox.evolve(&format!("show {}", &first[..8]));
    assert_eq!((text(&old["status"]), text(&old["superseded_by"])), ("superseded".into(), second.clone()));
    assert_contains(&text(&sandbox.evolve_error(&format!("update {first} :: late"))["hint"]), &second);

    assert_contains(&text(&sandbox.evolve(&format!("forget {second}"))["path"]), "archive");
    assert_eq!(titles(&sandbox.evolve("search port")), [""; 0]);
    assert_eq!(titles(&sandbox.evolve("timeline --status forgotten")), ["port kept"]);
    sandbox.evolve(&format!("restore {second}"));
    assert_eq!(titles(&sandbox.evolve("search port")), ["port kept"]);
    assert_eq!(sandbox.subjects().len(), 5);
}

#[test]
fn a_warm_recall_sees_each_change_at_once() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    assert_eq!(plugin.recall("walrus"), [""; 0]);
    sandbox.evolve("remember note Theirs :: walrus");
    assert_eq!(plugin.recall("walrus"), ["Theirs"]);
    for word in ["apple", "grape", "lemon", "mango"].repeat(5) {
        sandbox.write(&format!("{NOTES}/mine.md"), format!("---\ntitle: Mine\n---\n{word}"));
        assert_eq!(plugin.recall(word), ["Mine"]);
    }
    sandbox.write(&format!("{NOTES}/new/folder/deep.md"), "---\ntitle: Deep\n---\nnarwhal");
    assert_eq!(plugin.recall("narwhal"), ["Deep"]);
    fs::remove_file(sandbox.root.join(NOTES).join("mine.md")).unwrap();
    assert_eq!(plugin.recall("mango"), [""; 0]);
    fs::rename(sandbox.root.join(STORE), sandbox.root.join("moved")).unwrap();
    sandbox.write(&format!("{NOTES}/other.md"), "---\ntitle: Other\n---\nwalrus");
    assert_eq!(plugin.recall("walrus"), ["Other"]);
}

#[test]
fn the_cache_of_a_large_store_hides_no_edit_and_may_be_damaged() {
    let sandbox = Sandbox::new();
    (0..100).for_each(|number| drop(sandbox.write(&format!("{NOTES}/{number}.md"), "---\ntitle: Same\n---\napple")));
    std::thread::sleep(std::time::Duration::from_millis(30));
    assert_eq!(sandbox.evolve("status")["count"], 100);
    sandbox.write(&format!("{NOTES}/7.md"), "---\ntitle: Edit\n---\ngrape");
    fs::remove_file(sandbox.root.join(NOTES).join("8.md")).unwrap();
    assert_eq!(titles(&sandbox.evolve("search grape")), ["Edit"]);
    assert_eq!(sandbox.evolve("timeline")["count"], 99);
    let cache = fs::read_dir(sandbox.state().join("cache/records")).unwrap().next().unwrap().unwrap().path();
    fs::write(&cache, &fs::read(&cache).unwrap()[..500]).unwrap();
    assert_eq!(sandbox.evolve("timeline")["count"], 99);
}

#[test]
fn a_record_reads_the_same_however_an_editor_saved_it() {
    let clean = "---\ntitle: Use: pnpm\nkind: warning\ntags: [node, tools]\n---\n\nNot npm.\n中文\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        clean.into(),
        format!("\u{feff}\r\n{}", clean.replace('\n', "\r\n")).into_bytes(),
        clean.replace("---", "--- ").replace("title", "Title").replace("warning", "Warning").into(),
        clean.replace("[node, tools]", "node tools").into(),
        clean.replace("npm.\n", "npm.\r").into(),
        utf16,
    ];
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    for (number, bytes) in variants.iter().enumerate() {
        sandbox.write(&format!("{NOTES}/by-hand-{number}.MD"), bytes);
        let shown = plugin.call("memory.show", json!({ "id": format!("by-hand-{number}.MD") }));
        let read = json!([shown["title"], shown["kind"], shown["tags"], shown["content"]]);
        assert_eq!(read, json!(["Use: pnpm", "warning", ["node", "tools"], "Not npm.\n中文"]), "{number}");
        plugin.call("memory.update", json!({ "id": shown["id"], "content": "new" }));
        assert_eq!(plugin.call("memory.show", json!({ "id": shown["id"] }))["status"], "superseded");
    }
}

#[test]
fn a_record_that_cannot_be_read_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.evolve("remember note Good :: fine");
    let broken: [(&[u8], &str); 5] = [
        (b"---\ntitle: open", "never closed"),
        (b"---\ntitle: x\n---\n\xff", "line 4 is not UTF-8"),
        (b"---\nexpiresAt: soon\n---\n", "`soon` is not an ISO 8601 time (line 2)"),
        (b"---\nproject: a\nproject: b\n---\n", "given twice"),
        (b"---\nformatVersion: 2\n---\n", "newer"),
    ];
    for (bytes, reason) in broken {
        sandbox.write(&format!("{NOTES}/broken.md"), bytes);
        assert_contains(&sandbox.run(&["evolve", "status"]).stdout, reason);
        let found = sandbox.evolve("search fine");
        assert_eq!((titles(&found), column(&found["broken"], "path").len()), (vec!["Good".into()], 1));
    }
}

#[test]
fn bad_input_is_refused_by_name_and_stores_nothing() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    for (key, value, code, cause) in [
        ("kind", json!("../x"), "invalid_params", "session"),
        ("title", json!(" \n"), "invalid_params", "title is empty"),
        ("content", json!(""), "invalid_params", "content is empty"),
        ("expires_at", json!("tomorrow"), "invalid_params", "ISO 8601"),
        ("content", json!("x".repeat((1 << 20) + 1)), "too_large", "1 MiB"),
        ("title", json!("x".repeat(501)), "too_large", "500"),
    ] {
        let mut params = json!({ "kind": "note", "title": "t", "content": "c" });
        params[key] = value;
        let error = plugin.error("memory.remember", params);
        assert_eq!(error["code"], code);
        assert_contains(&text(&error["message"]), cause);
    }
    assert!(!sandbox.root.join(STORE).exists());
}

#[test]
fn a_records_text_cannot_change_its_frontmatter_or_its_place() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    let content = "---\nstatus: superseded\n---\n  \"quoted\" \\ \u{1b}[2J";
    let id = plugin.remember("note", "../../x\"\nproject: null\n---", content);
    let shown = plugin.call("memory.show", json!({ "id": id }));
    assert_eq!(
        json!([shown["title"], shown["content"], shown["status"]]),
        json!(["../../x\" project: null ---", content, "active"])
    );
    assert_eq!(std::path::Path::new(&text(&shown["path"])).parent().unwrap(), sandbox.root.join(NOTES));
    assert!(!sandbox.run(&["evolve", "show", &id]).stdout.contains('\u{1b}'));
}

#[test]
fn the_last_day_of_the_calendar_is_an_expiry() {
    let sandbox = Sandbox::new();
    for time in ["9999-12-31", "9999-12-31T23:59:59Z", "9999-12-31T23:59:59.999-08:00"] {
        let id = text(&sandbox.evolve(&format!("remember note Far --expires {time} :: x"))["id"]);
        let shown = sandbox.evolve(&format!("show {id}"));
        assert!(shown["status"] == "active" && text(&shown["expires_at"]).starts_with("9999-12-"), "{shown}");
    }
}

#[test]
fn an_update_does_not_supersede_a_copy_of_the_file() {
    let sandbox = Sandbox::new();
    let path = text(&sandbox.evolve("remember note First :: one")["path"]);
    sandbox.write(&format!("{NOTES}/copy.md"), sandbox.read(&path).replace("First", "Second"));
    assert_contains(&text(&sandbox.evolve_error("update copy :: two")["message"]), "same id");
    assert_eq!(sandbox.live_titles(), ["First", "Second"]);
}

#[test]
fn an_editors_trash_holds_no_records() {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("{NOTES}/.trash/deleted.md"), "---\n---\ngone");
    assert_eq!(sandbox.live_titles(), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_named_in_another_encoding_is_reported() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let sandbox = Sandbox::new();
    let file = sandbox.write(&format!("{NOTES}/a.md"), "---\n---\ntext");
    fs::rename(&file, file.with_file_name(OsStr::from_bytes(b"\xb7\xa2.md"))).unwrap();
    assert_eq!(column(&sandbox.evolve("status")["broken"], "reason"), ["its name is not UTF-8"]);
}
