//! Search and `eval` as their users meet them.

mod common;

use std::{fs, process::Stdio};

use common::{Ran, Sandbox, column};
use serde_json::json;

fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(json!({ "disabled_zones": ["bundled"] }));
    sandbox.skill("home/.dsh/skills/pdf", "Merge and split PDF documents.");
    sandbox.skill("home/.dsh/skills/pdf-forms", "Fill the fields of PDF forms.");
    sandbox.skill("home/.dsh/skills/zhoubao", "根据提交记录生成周报");
    sandbox
}

fn found(sandbox: &Sandbox, query: &str) -> Vec<String> {
    column(&sandbox.json(&["search", query])["items"], "name").into_iter().map(String::from).collect()
}

#[test]
fn ranks_on_tags_when_to_use_and_the_body() {
    let sandbox = library();
    let text =
        "---\nname: ship\ndescription: Release.\ntags: [zeppelin]\nwhenToUse: On Fridays\n---\nMind the mooring.";
    sandbox.write("home/.dsh/skills/ship/SKILL.md", text);
    for query in ["zeppelins", "friday", "mooring"] {
        assert_eq!(found(&sandbox, query), ["ship"], "{query}");
    }
}

#[test]
fn an_edit_is_found_and_the_old_text_is_not() {
    let sandbox = library();
    assert_eq!(found(&sandbox, "split"), ["pdf"]);
    sandbox.skill("home/.dsh/skills/pdf", "Rotate pages.");
    assert_eq!((found(&sandbox, "split"), found(&sandbox, "rotate")), (vec![], vec!["pdf".to_owned()]));
}

#[test]
fn processes_that_start_together_on_an_empty_cache_agree() {
    let sandbox = library();
    for number in 0..300 {
        sandbox.skill(&format!("home/.dsh/skills/filler-{number}"), &format!("Split topic {number}."));
    }
    let start = |_| sandbox.command(&["search", "split pdf", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let children: Vec<_> = (0..8).map(start).collect();
    let outputs: Vec<Ran> = children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect();
    fs::remove_dir_all(sandbox.state().join("cache")).unwrap();
    let alone = sandbox.run(&["search", "split pdf", "--json"]).stdout;
    assert!(alone.contains("pdf-forms"));
    outputs.iter().for_each(|output| assert_eq!(output.stdout, alone));
}

#[test]
fn an_empty_search_and_status_mention_the_model_but_not_to_a_model() {
    let sandbox = library();
    let ran = sandbox.run(&["search", "zhuobao"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (0, ""));
    assert!(ran.stderr.contains("did you mean `zhoubao`?") && ran.stderr.contains("repertoire model install"));
    assert!(sandbox.run(&["status"]).stdout.contains("repertoire model install"));
    assert_eq!(
        sandbox.plugin().call_as_model("catalog.search", json!({ "query": "zeppelin" })),
        json!({ "items": [] })
    );
    assert_eq!(sandbox.json(&["model", "status"])["installed"], false);
    assert_eq!(sandbox.json(&["model", "remove"]), json!({ "removed": false }));
    assert!(!sandbox.state().join("model").exists());
}

#[test]
fn only_the_user_installs_a_model_or_reads_a_file_of_queries() {
    let sandbox = library();
    let plugin = sandbox.plugin();
    for (method, params) in
        [("model.install", json!({})), ("model.remove", json!({})), ("catalog.eval", json!({ "file": "x" }))]
    {
        assert_eq!(plugin.error_as_model(method, params)["code"], "forbidden");
    }
}

const YAML: &str = "version: 1\nqueries:\n  - {id: one, query: 写周报, expected: 'github:me/skills/office/zhoubao'}\n  \
    - {query: pdf, expected: [pdf-forms]}\n  - {query: 拼起来, english: merge, expected: pdf}\n  - {query: sail, expected: boat}\n";
const LINES: &str = r#"{"query": "写周报", "expected": "github:me/skills/office/zhoubao", "kind": "zh"}

{"query": "pdf", "expected": ["pdf-forms"]}
{"query": "拼起来", "english": "merge", "expected": ["pdf"]}
{"query": "sail", "expected": ["boat"]}"#;

#[test]
fn eval_reads_yaml_and_json_lines_however_they_were_saved() {
    let sandbox = library();
    let expected = json!({
        "skills": 3, "queries": 4, "model": null, "warning": null, "top1": 0.5, "top3": 0.75, "top5": 0.75,
        "misses": [
            { "query": "pdf", "expected": ["pdf-forms"], "rank": 2, "found": ["pdf", "pdf-forms"] },
            { "query": "sail", "expected": ["boat"], "rank": null, "found": [] },
        ],
        "unknown": ["boat"],
    });
    for text in [YAML, LINES] {
        let windows = format!("\u{feff}\r\n{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), windows.as_bytes(), &utf16] {
            sandbox.write("project/queries", bytes);
            assert_eq!(sandbox.json(&["eval", "queries"]), expected);
        }
    }
    let ran = sandbox.run(&["eval", "queries", "--output", "result.json"]);
    assert!(ran.stdout.ends_with("4 queries among 3 skills, by keywords\nTop-1 50.0%  Top-3 75.0%  Top-5 75.0%\n"));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&sandbox.read("project/result.json")).unwrap(), expected);
}

#[test]
fn eval_says_what_is_wrong_and_where() {
    let sandbox = library();
    for (text, flags, cause) in [
        ("", &[][..], "it has no queries"),
        ("queries:\n  - query: pdf\n", &[], "query 1: missing field `expected`"),
        ("queries:\n  - {query: pdf, expected: []}\n", &[], "cannot be empty"),
        ("{\"query\": \"pdf\", \"expected\": \"pdf\"}\n{\"query\"\n", &[], "line 2 is not valid JSON"),
        (YAML, &["--min-skills", "4"], "the catalog has 3 skills, and at least 4"),
        (YAML, &["--output", "./queries"], "would overwrite the queries"),
    ] {
        sandbox.write("project/queries", text);
        let ran = sandbox.run(&[&["eval", "queries"], flags].concat());
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{cause}: {}", ran.stderr);
    }
}
