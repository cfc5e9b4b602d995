//! Load leniently, judge strictly, never drop silently.

use serde_json::{Value, json};

use crate::common::*;

fn listing(files: &[(&str, &[u8])]) -> Value {
    let sandbox = Sandbox::new();
    for (path, content) in files {
        sandbox.write(&format!("home/.dsh/skills/{path}"), content);
    }
    sandbox.json(&["list", "--zone", "personal"])
}

/// The name and description that a frontmatter gives to a skill in the folder `kit`.
#[track_caller]
fn read(yaml: &str) -> (String, String) {
    let listed = listing(&[("kit/SKILL.md", format!("---\n{yaml}\n---\n{BODY}").as_bytes())]);
    assert_eq!(listed["broken"], json!([]), "{yaml}");
    (column(&listed["items"], "name").concat(), column(&listed["items"], "description").concat())
}

#[test]
fn takes_prose_that_yaml_refuses_as_typed() {
    for typed in [
        "Use when: the build fails. Also: tests",
        "`make` wrapper",
        "@scope/name helper",
        "*Bold* claims",
        "%d formats",
        "> quoted advice",
        "- starts like a list",
        "Ends with a colon:",
        "\"Quoted\" and then more",
        "'Twas never closed",
        "\"Say \"hi\" twice\"",
        "[beta] Drafts replies",
        "[TODO: fill in]",
        "{{placeholder}}",
        "#1 choice",
        "适用场景: 周报 #1",
    ] {
        assert_eq!(read(&format!("name: kit\ndescription: {typed}\nlicense: MIT")).1, typed);
    }
}

#[test]
fn repairs_one_value_without_touching_the_others() {
    let block = "description: |\n  Steps: one\n  Note: a: b\nhint: [a] [b]\ntags:\n  - @team\n  - ok";
    assert_eq!(read(block).1, "Steps: one\nNote: a: b");
    assert_eq!(read("base: &text Shared words\ndescription: *text\nhint: a: b").1, "Shared words");
    assert_eq!(read("description:\n  Formats. Use when: asked").1, "Formats. Use when: asked");
    assert_eq!(read("description: Use when: a line\n  is wrapped by hand").1, "Use when: a line is wrapped by hand");
}

#[test]
fn every_line_end_gives_the_same_skill_and_the_same_lines() {
    let found = |end: &str| {
        let sandbox = Sandbox::new();
        let text = "---\nlicense: MIT\nname: 007\ndescription: Use when: asked\ntags: a\n---\nBody\n";
        sandbox.write("home/.dsh/skills/kit/SKILL.md", text.replace('\n', end));
        let findings = sandbox.json(&["check", "007"])["findings"].as_array().unwrap().clone();
        let lines: Vec<_> = findings.iter().map(|finding| json!([finding["rule"], finding["line"]])).collect();
        (sandbox.json(&["list", "007"])["items"][0]["description"].clone(), lines)
    };
    let clean = found("\n");
    assert_eq!(clean.0, "Use when: asked");
    assert!(clean.1.contains(&json!(["yaml-repaired", 4])), "{clean:?}");
    assert_eq!([found("\r\n"), found("\r")], [clean.clone(), clean]);
}

#[test]
fn reads_full_yaml() {
    assert_eq!(read("description: >-\n  One\n  line").1, "One line");
    assert_eq!(read("description: \"Tab\\there \\u4e2d\" # remark").1, "Tab\there 中");
    assert_eq!(read("{name: flow, description: In braces}"), ("flow".into(), "In braces".into()));
    assert_eq!(read("metadata:\n  name: inner\n  description: inner\ndescription: no"), ("kit".into(), "no".into()));
}

#[test]
fn names_are_as_typed_or_else_the_folders() {
    for (typed, name) in [
        ("007", "007"),
        ("1.10 # version", "1.10"),
        ("true", "true"),
        ("\" My Kit \"", "My Kit"),
        ("周报", "周报"),
        ("a/b", "kit"),
        ("a\\b", "kit"),
        ("\"a\\u001bb\"", "kit"),
        ("", "kit"),
    ] {
        assert_eq!(read(&format!("name: {typed}\ndescription: Some words")).0, name);
    }
}

#[test]
fn a_file_as_editors_save_it_reads_like_a_clean_one() {
    let clean = "---\nname: café\ndescription: |\n  第一行\n  second\n---\n# Body\n";
    let windows = clean.replace('\n', "\r\n");
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{windows}").encode_utf16().flat_map(order).collect::<Vec<_>>();
    let forms = [
        ("SKILL.md", format!("\u{feff}{clean}").into_bytes()),
        ("SKILL.md", windows.clone().into_bytes()),
        ("SKILL.md", utf16(u16::to_le_bytes)),
        ("SKILL.md", utf16(u16::to_be_bytes)),
        ("SKILL.md", format!("\r\n \n{}", clean.replace("---\n", "--- \t\n")).into_bytes()),
        ("SKILL.md", clean.replace("name:", "NAME:").replace("description:", "Description:").into_bytes()),
        ("SKILL.md", clean.replace("\n# Body\n", "").into_bytes()),
        ("SKILL.md", clean.replace('\n', "\r").into_bytes()),
        ("SKILL.md", clean.replace(": ", ":\u{a0}").into_bytes()),
        ("Skill.MD", clean.into()),
    ];
    for (file, bytes) in forms {
        let items = &listing(&[(&format!("kit/{file}"), &bytes)])["items"];
        assert_eq!(
            (column(items, "name"), column(items, "description")),
            (vec!["café"], vec!["第一行\nsecond"]),
            "{bytes:?}"
        );
    }
}

#[test]
fn a_broken_file_is_reported_with_cause_and_line_beside_the_good() {
    let bomb: String =
        (1..9).map(|n| format!("l{n}: &l{n} [{}]\n", vec![format!("*l{}", n - 1); 9].join(","))).collect();
    let cases: [(Vec<u8>, &str, Value); 11] = [
        ("# Only Markdown\n".into(), "frontmatter-missing", json!(1)),
        ("".into(), "frontmatter-missing", json!(1)),
        ("\n---\nname: kit\ndescription: x\n".into(), "frontmatter-unclosed", json!(2)),
        ("---\nname: kit\ndescription: '  '\n---\n".into(), "description-missing", json!(3)),
        ("---\nname: a\ndescription: x\nName: b\n---\n".into(), "key-conflict", json!(4)),
        ("---\ndescription: x\ntags:\n  a: 1\n b: 2\n---\n".into(), "yaml-invalid", json!(5)),
        (b"---\ndescription: \xd6\xd0\xce\xc4\n---\n".into(), "not-text", json!(2)),
        (format!("---\ndescription: x\nl0: &l0 a\n{bomb}---\n").into(), "too-large", json!(8)),
        (format!("---\ndescription: x\na: {}{}\n---\n", "[".repeat(40), "]".repeat(40)).into(), "too-large", json!(3)),
        (format!("---\ndescription: {}\n---\n", "x".repeat(70_000)).into(), "too-large", json!(1)),
        (format!("---\ndescription: x\n---\n{}", "x".repeat(8 << 20)).into(), "too-large", Value::Null),
    ];
    for (bytes, rule, line) in cases {
        let listed = listing(&[("kit/SKILL.md", &bytes), ("good/SKILL.md", skill_text("good", "Loads").as_bytes())]);
        assert_eq!(column(&listed["items"], "name"), ["good"]);
        assert_eq!(
            (column(&listed["broken"], "rule"), &listed["broken"][0]["line"]),
            (vec![rule], &line),
            "{}",
            listed["broken"]
        );
    }
}

#[test]
fn finds_flat_files_and_two_levels_but_nothing_hidden_or_nested() {
    let text = b"---\ndescription: Some words\n---\n";
    let paths = [
        "flat.md",
        "one/SKILL.md",
        "one/inner/SKILL.md",
        "group/two/SKILL.md",
        "group/note.md",
        "a/b/three/SKILL.md",
        ".old/x/SKILL.md",
    ];
    let files: Vec<(&str, &[u8])> = paths
        .iter()
        .map(|path| (*path, &text[..]))
        .chain([("README.md", &b"# Mine\n"[..]), ("README.zh.md", &b"---\ntitle: x\n---\n"[..])])
        .collect();
    let listed = listing(&files);
    assert_eq!(column(&listed["items"], "id"), ["personal:flat.md", "personal:one", "personal:group/two"]);
    assert_eq!(listed["broken"], json!([]));
}

#[test]
fn an_unclear_or_retired_flag_still_hides_the_skill() {
    let flags = [
        ("disable-model-invocation: 'Yes'", false),
        ("disable-model-invocation: 0", true),
        ("disable-model-invocation: ture", false),
        ("disable-model-invocation: true\ndisable-model-invocation: false", false),
        ("disableModelInvocation: true", false),
    ];
    for (line, invocable) in flags {
        let listed = listing(&[("kit/SKILL.md", format!("---\ndescription: x\n{line}\n---\n").as_bytes())]);
        assert_eq!(listed["items"][0]["model_invocable"], invocable, "{line}");
    }
}
