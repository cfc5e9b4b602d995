use serde_json::json;

use crate::{common::*, *};

/// Every file name, message and content that the store has ever held, in lower case.
fn everything(sandbox: &Sandbox) -> String {
    assert_eq!(sandbox.git(STORE, &["status", "--porcelain"]), "");
    sandbox.git(STORE, &["log", "--all", "--patch"]).to_lowercase()
}

#[test]
fn no_write_lets_a_secret_through() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    let said = format!("use {TOKEN} here");
    let saved = plugin.call(
        "memory.remember",
        json!({ "kind": "note", "title": said, "content": said, "tags": [TOKEN], "source": TOKEN }),
    );
    assert_eq!(column(&saved["redacted"], "field"), ["tags", "title", "content", "source"]);
    assert_eq!(saved["title"], "use <REDACTED> here");
    plugin.call(
        "memory.update",
        json!({ "id": saved["id"], "content": said, "title": TOKEN, "tags": [said], "merge": true }),
    );
    plugin.call("memory.skill_draft", json!({ "title": said, "content": said, "tags": [TOKEN] }));
    let arguments = json!({ "name": "other", "title": "Other", "content": "Steps.", "description": said });
    let told = plugin.call_as_model("tool.call", json!({ "tool": "evolve_skill_draft", "arguments": arguments }));
    assert_contains(&text(&told["text"]), "Redacted 1 token in the description.");
    assert_eq!(
        plugin.error("memory.branch_switch", json!({ "name": TOKEN, "create": true }))["code"],
        "invalid_params"
    );
    assert!(!everything(&sandbox).contains(&TOKEN[4..].to_lowercase()));
}

#[test]
fn block_refuses_without_repeating_the_secret() {
    let sandbox = Sandbox::new();
    sandbox.evolve("config set privacyMode block");
    for command in ["remember note Key --keep-secrets", "skill draft note Key"] {
        let message = text(&sandbox.evolve_error(&format!("{command} :: {TOKEN}"))["message"]);
        assert!(message.contains("1 token in the content") && !message.contains(TOKEN), "{message}");
    }
    assert!(!sandbox.root.join(STORE).exists());
    assert_eq!(sandbox.evolve("remember note Owner :: ann@example.com")["sensitivity"], "confidential");
}

#[test]
fn ask_keeps_plaintext_only_when_a_person_agrees() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    let agreed = json!({ "kind": "note", "title": TOKEN, "content": TOKEN, "keep_secrets": true });
    plugin.call("memory.remember", agreed.clone());
    sandbox.evolve("config set privacy_mode ask");
    sandbox.evolve(&format!("remember note Nobody there :: {TOKEN}"));
    plugin.call_as_model("memory.remember", agreed.clone());
    assert!(!everything(&sandbox).contains("ghp_"));

    assert_contains(&text(&plugin.call("memory.screen", json!({ "text": TOKEN }))["question"]), "1 token");
    let saved = plugin.call("memory.remember", agreed);
    assert_eq!(plugin.call("memory.show", json!({ "id": saved["id"] }))["content"], TOKEN);
    assert!(!sandbox.git(STORE, &["log", "--name-only"]).contains("ghp"));
}

#[test]
fn export_leaves_out_what_is_marked_secret_or_holds_one() {
    let sandbox = Sandbox::new();
    sandbox.evolve("remember note Plain :: Call ann@example.com about 9fceb02d0ae598e95dc970b74767f19372d61af8.");
    sandbox.write(&format!("{NOTES}/marked.md"), "---\nsensitivity: secret\n---\nthe plan");
    sandbox.write(&format!("{NOTES}/edited.md"), format!("---\nsensitivity: public\n---\n{TOKEN}"));
    sandbox.evolve("update marked :: the new plan");
    for format in ["json", "markdown"] {
        let export = sandbox.evolve(&format!("export --format {format}"));
        assert_eq!(json!([export["count"], export["withheld"]]), json!([1, 2]));
        assert_contains(&text(&export["text"]), "Call ann@example.com about 9fceb02d0ae598e95dc970b74767f19372d61af8.");
    }
}

#[test]
fn a_title_and_its_content_are_screened_together() {
    let sandbox = Sandbox::new();
    let id = text(&sandbox.evolve("remember note Staging DB password :: Xk29fjq77")["id"]);
    sandbox.evolve(&format!("update {id} --merge :: Xk29fjq78"));
    sandbox.evolve("skill draft note 生产数据库密码 :: Xk29fjq79");
    assert!(!everything(&sandbox).contains("xk29"));
}

#[test]
fn a_secret_written_by_hand_is_never_committed_for_the_user() {
    let sandbox = Sandbox::new();
    let saved = sandbox.evolve("remember note Base :: base");
    let (id, path) = (text(&saved["id"]), text(&saved["path"]));
    let skill = text(&sandbox.evolve("skill draft note Ship it :: Build, then upload.")["path"]);
    std::fs::write(skill.replace("SKILL.md", ".env"), TOKEN).unwrap();
    let promoted = text(&sandbox.evolve("skill promote ship-it")["path"]);
    assert_eq!(sandbox.read(promoted.replace("SKILL.md", ".env")), TOKEN);
    for file in [&path, &promoted] {
        std::fs::write(file, sandbox.read(file) + TOKEN).unwrap();
    }
    for (line, file) in [
        (format!("update {id} :: new"), &path),
        (format!("forget {id}"), &path),
        (format!("global {id}"), &path),
        ("skill demote ship-it".into(), &promoted),
    ] {
        assert_contains(&text(&sandbox.evolve_error(&line)["message"]), file);
    }
    assert!(!sandbox.git(STORE, &["log", "--all", "--patch"]).contains(TOKEN));

    sandbox.git(STORE, &["commit", "-am", "mine"]);
    sandbox.evolve(&format!("forget {id}"));
}
