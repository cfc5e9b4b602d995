//! One grammar for a typed line and for a shell's words.

use serde_json::{Value, json};

use crate::{common::*, *};

fn title_and_content(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let ran = sandbox.run(arguments);
    let saved: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{arguments:?}: {}", ran.stderr));
    let shown = sandbox.evolve(&format!("show {}", text(&saved["id"])));
    json!([shown["title"], shown["content"]])
}

#[test]
fn a_typed_line_keeps_its_content_whole() {
    let sandbox = Sandbox::new();
    let content = "say \"hi\" -- don't\n\n  --merge a :: b\\n $HOME --json";
    for (typed, title) in [
        ("Don't use --force or -f", "Don't use --force or -f"),
        ("\"a :: quoted  title\" --expires 2999-01-01", "a :: quoted title"),
        ("'tis std::vec", "'tis std::vec"),
    ] {
        let line = format!("remember note {typed} :: {content}");
        assert_eq!(title_and_content(&sandbox, &["evolve", &line, "--json"]), json!([title, content]));
    }
    assert_eq!(title_and_content(&sandbox, &["evolve", "remember Note --json tight::a::b"]), json!(["tight", "a::b"]));
}

#[test]
fn global_options_stand_anywhere_among_a_shells_words() {
    let sandbox = Sandbox::new();
    let words = ["evolve", "remember", "note", "two words", "::", "a\nb", "--", "--dry", "c"];
    for place in [0, 1, 2, 4, words.len()] {
        let mut arguments = words.to_vec();
        arguments.insert(place, "--json");
        assert_eq!(title_and_content(&sandbox, &arguments), json!(["two words", "a\nb -- --dry c"]), "{place}");
    }
    assert_eq!(
        title_and_content(&sandbox, &["--json", "evolve", "remember", "note", "t", "::", "--json"]),
        json!(["t", "--json"])
    );
    assert_eq!(title_and_content(&sandbox, &["--json", "evolve", "remember", "note", "t :: c"]), json!(["t", "c"]));
    sandbox.json(&["evolve", "remember", "note", "t", "::", "c", "--home", "elsewhere"]);
    assert!(sandbox.project.join("elsewhere/memory/.git").exists());
    assert_eq!(titles(&sandbox.json(&["evolve", "search", "--dry", "std::vec"])).len(), 5);
}

#[test]
fn wrong_usage_exits_2_and_stores_nothing() {
    let sandbox = Sandbox::new();
    for (line, cause) in [
        ("remember note no content", "::"),
        ("remember lesson t :: c", "persona"),
        ("remember note :: c", "TITLE"),
        ("remember note t --expire 2030-01-01 :: c", "--expires"),
        ("remembr note t :: c", "remember"),
        ("update abc", "::"),
        ("resolve a mine", "theirs"),
        ("forget a :: b", "::"),
    ] {
        let ran = sandbox.run(&["evolve", line]);
        assert_eq!(ran.code, 2, "{line}");
        assert_contains(&ran.stderr, cause);
    }
    assert!(!sandbox.root.join(STORE).exists());
    for arguments in [&["evolve"][..], &["evolve", ""], &["evolve", "help"], &["evolve", "--help"]] {
        assert_contains(&sandbox.run(arguments).stdout, "rollback");
    }
}
