//! The audit's rules, and `strict`.

use serde_json::json;

use crate::common::*;

const GOOD: &str = "name: kit\ndescription: Does one thing well. Use when that is wanted.";

#[track_caller]
fn findings(yaml: &str, body: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("project/kit/SKILL.md", format!("---\n{yaml}\n---\n{body}"));
    sandbox.write("project/kit/references/a b.md", "");
    let report = sandbox.json(&["check", "./kit"]);
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| format!("{}:{}", finding["rule"].as_str().unwrap(), finding["line"]))
        .collect()
}

#[test]
fn each_rule_names_its_line() {
    let with = |line: &str| format!("{GOOD}\n{line}");
    assert_eq!(findings(&with("metadata:\n  author: someone\nallowed-tools: Read Grep"), BODY), [""; 0]);
    assert_eq!(findings(&GOOD.replace("kit", "My_Kit"), BODY), ["name-format:2", "name-mismatch:2"]);
    assert_eq!(findings(&GOOD.replace("name: kit\n", ""), BODY), ["name-missing:null"]);
    assert_eq!(findings("name: kit\ndescription: Kit.", BODY), ["description-short:3", "description-repeats-name:3"]);
    assert_eq!(findings("name: kit\ndescription: 根据提交记录生成本周周报", BODY), [""; 0]);
    assert_eq!(findings(&format!("{GOOD}{}", "x".repeat(1024)), BODY), ["description-long:3"]);
    assert_eq!(findings(&format!("{GOOD} Posts to #releases"), BODY), ["description-cut:3"]);
    assert_eq!(findings(&with("hint: a: b"), BODY), ["yaml-repaired:4"]);
    assert_eq!(findings(&with("hooks:\n  stop: x"), BODY), ["yaml-subset:4"]);
    assert_eq!(findings(&with("v: 1\nv: 2"), BODY), ["key-repeated:5"]);
    assert_eq!(findings(&with("tags: 7\nuser-invocable: maybe"), BODY), ["field-type:5", "field-type:4"]);
    assert_eq!(findings(&with(&format!("compatibility: {}", "x".repeat(501))), BODY), ["field-long:4"]);
    assert_eq!(findings(GOOD, "\n"), ["body-empty:null"]);
    assert_eq!(findings(GOOD, "```\n# a comment\n```\n"), ["body-no-headings:5"]);
    assert_eq!(findings(GOOD, &format!("# Title\n{}", "line\n".repeat(500))), ["body-long:505"]);
}

#[test]
fn only_links_to_files_that_are_not_there_are_reported() {
    let body = "# T\n[a](references/a%20b.md#top) [b](https://example.invalid/x) [c](#top) <a@example.invalid> `[d](code.md)`\n\n![e](assets/gone.png)\n";
    assert_eq!(findings(GOOD, body), ["link-missing:8"]);
}

#[test]
fn the_audit_names_broken_shadowed_and_too_deep_skills() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.dsh/skills/bad/SKILL.md", "Nothing");
    sandbox.skill("home/.dsh/skills/a/b/deep", "Lies three levels down");
    sandbox.skill("home/.dsh/skills/skill-smith", "Takes the bundled one's name");
    let plugin = sandbox.plugin();
    let reply = plugin.request(json!({ "method": "catalog.audit" }));
    let report = &reply["result"];
    assert_eq!(column(&report["findings"], "rule"), ["frontmatter-missing", "shadowed", "too-deep"]);
    assert_eq!(
        (&report["ok"], column(&report["findings"], "severity")),
        (&json!(false), vec!["fatal", "warning", "warning"])
    );
    assert_eq!(column(&reply["events"], "name"), ["catalog.report"]);
    assert_eq!(plugin.call("skill.check", json!({ "name": "bad" }))["ok"], false);
    assert_eq!(sandbox.run(&["audit"]).code, 1);
}

#[test]
fn a_copy_with_other_files_is_reported_and_a_folder_at_hand_is_the_one_checked() {
    let sandbox = Sandbox::new();
    sandbox.skill("home/.dsh/skills/kit", "The same text in both places");
    sandbox.skill("home/.claude/skills/kit", "The same text in both places");
    assert_eq!(sandbox.json(&["check", "kit"])["findings"], json!([]));
    sandbox.write("home/.claude/skills/kit/scripts/only.sh", "");
    assert_eq!(column(&sandbox.json(&["audit"])["findings"], "rule"), ["shadowed"]);
    sandbox.write("project/kit/SKILL.md", "");
    assert_eq!(sandbox.run(&["check", "kit"]).code, 1);
}

#[test]
fn strict_makes_warnings_fatal_and_unlists_irregular_skills() {
    let mut sandbox = Sandbox::new();
    sandbox.write("home/.dsh/skills/odd/SKILL.md", skill_text("Odd Name", "Loads unless the reader is strict"));
    sandbox.skill("home/.dsh/skills/brief", "Short");
    assert_eq!(sandbox.json(&["audit"])["ok"], true);

    sandbox.variables.insert("REPERTOIRE_STRICT".into(), "1".into());
    let listed = sandbox.json(&["list", "--zone", "personal"]);
    assert_eq!(
        (column(&listed["items"], "name"), column(&listed["broken"], "rule")),
        (vec!["brief"], vec!["name-format"])
    );
    assert_eq!(sandbox.run(&["check", "brief"]).code, 1);
    assert_eq!(sandbox.run(&["check", "skill-smith", "change-log-scribe"]).code, 0);
}

#[test]
fn check_audits_an_authors_repository_with_file_and_line() {
    let sandbox = Sandbox::new();
    sandbox.skill("project/.claude/skills/good", "A description of fair length");
    sandbox.write("project/skills/deep/er/bad/SKILL.md", "---\nname: bad\ndescription:\n---\n");
    sandbox.write("project/node_modules/x/SKILL.md", "Not ours");
    let ran = sandbox.run(&["check", "."]);
    let expected = "skills/deep/er/bad/SKILL.md:3: fatal: the description is missing or empty [description-missing]\n2 skills checked: 1 fatal, 0 warnings.\n";
    assert_eq!((ran.code, ran.stdout.replace('\\', "/").as_str()), (1, expected));
    assert_contains(&sandbox.run(&["check", "node_modules/x/../../skills/none"]).stderr, "no skill");
    assert_eq!(sandbox.plugin().error_as_model("skill.check", json!({ "path": sandbox.home }))["code"], "forbidden");
}
