//! Each host's verdict, with its cause.

use serde_json::Value;

use crate::common::*;

/// Repertoire's, DSH's, Claude Code's and Codex's.
fn verdicts(skill: &Value) -> String {
    column(&skill["hosts"], "verdict").join(" ")
}

#[test]
fn judges_one_file_by_each_hosts_rules() {
    let long = format!("---\nname: {}\ndescription: x\n---\n", "k".repeat(65));
    for (text, expected) in [
        ("---\nname: kit\ndescription: x\n---\n", "loads loads loads loads"),
        ("---\nname: kit\ndescription: Use when: asked\n---\n", "loads no loads loads"),
        ("---\nname: kit\ndescription: \"Open\" quote\n---\n", "loads no loads no"),
        ("---\nname: My Kit\ndescription: x\n---\n", "loads no loads loads"),
        ("---\ndescription: x\n---\n", "loads no loads loads"),
        ("---\nname: kit\n---\nText\n", "no no loads no"),
        ("\u{feff}---\nname: kit\ndescription: x\n---\n", "loads loads loads no"),
        ("---\nname: kit\ndescription: x\nmetadata:\n  a: 1\n  a: 2\n---\n", "loads no loads loads"),
        ("---\nname: kit\ndescription: x\ndisable-model-invocation: true\n---\n", "hidden hidden hidden loads"),
        ("\n---\nname: kit\ndescription: x\ndisable-model-invocation: true\n---\n", "hidden no unknown no"),
        ("---\nname: kit\ndescription: x\npaths: \"*.py\"\n---\n", "loads loads hidden loads"),
        ("---\nname: kit\ndescription: x\n---\n\0", "loads no loads loads"),
        ("---\nname: kit\ndescription: \" \"\n---\n", "no loads loads no"),
        (&long, "loads loads loads no"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("home/.agents/skills/kit/SKILL.md", text);
        sandbox.write("home/.claude/skills/kit/SKILL.md", text);
        let report = sandbox.json(&["doctor", "kit"]);
        // Copies that we cannot load are not known to be one skill.
        let skills = report["skills"].as_array().unwrap();
        let best = |host: usize| {
            skills.iter().map(|skill| &skill["hosts"][host]).find(|verdict| verdict["elsewhere"] == false).unwrap()["verdict"].as_str().unwrap()
        };
        assert_eq!([0, 1, 2, 3].map(best).join(" "), expected, "{text}");
    }
}

#[test]
fn names_the_line_and_the_fix() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.dsh/skills/kit/SKILL.md", "---\nname: kit\ndescription: Use when: asked\n---\n");
    assert_contains(
        &sandbox.run(&["doctor"]).stdout,
        "  DSH          does not load: invalid YAML at line 3\n               Fix: put the value in double quotes\n",
    );
}

#[test]
fn warns_of_a_skill_that_loads_without_its_description() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.claude/skills/kit/SKILL.md", "---\nname: kit\ndescription: \"Open\" quote\n---\nText");
    assert_contains(
        &sandbox.run(&["doctor"]).stdout,
        "Claude Code  loads: invalid YAML at line 3, so the model may get",
    );
    assert_eq!(sandbox.json(&["doctor", "kit"])["skills"][0]["hosts"][2]["loads"], true);
}

#[test]
fn each_host_has_its_own_winner() {
    let sandbox = Sandbox::new();
    let project = sandbox.skill("project/.claude/skills/kit", "The project's");
    let personal = sandbox.skill("home/.claude/skills/kit", "The user's");
    let skills = &sandbox.json(&["doctor", "kit"])["skills"];
    assert_eq!((verdicts(&skills[0]), verdicts(&skills[1])), ("loads no no no".into(), "no no loads no".into()));
    assert_eq!(skills[0]["hosts"][2]["cause"], format!("it is shadowed by {}", personal.display()));
    assert_eq!(skills[1]["hosts"][0]["cause"], format!("it is shadowed by {}", project.display()));
}

#[test]
fn looks_for_a_missing_skill_in_the_likely_wrong_places() {
    for (path, cause, expected) in [
        ("home/.agents/skills/a/b/kit/SKILL.md", "too deep", "no no no loads"),
        ("home/.dsh/skills/.kit/SKILL.md", "hidden folder", "no loads no no"),
        ("home/.dsh/skills/kit/SKILL.md.txt", "named SKILL.md.txt", "no no no no"),
        ("home/.dsh/skills/outer/kit/SKILL.md", "inside the skill `outer`", "no no no no"),
        ("home/.dsh/skills/group/kit.md", "only directly in a zone", "no no no no"),
        ("home/.dsh/skills/kit.zip", "an archive", "no no no no"),
        ("home/.dsh/skill/kit/SKILL.md", "wrong folder", "no no no no"),
        ("home/.cursor/skills/renamed/SKILL.md", "wrong folder", "no no no no"),
        ("project/skills/kit/SKILL.md", "wrong folder", "no no no no"),
        ("project/.codex/skills/kit/SKILL.md", "wrong folder", "no no no loads"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.skill("home/.dsh/skills/outer", "Holds files");
        sandbox.write(path, skill_text("kit", "Misplaced"));
        let found = &sandbox.json(&["doctor", "kit"])["skills"][0];
        assert_contains(found["hosts"][0]["cause"].as_str().unwrap(), cause);
        assert_eq!(verdicts(found), expected, "{path}");
    }
    let ran = Sandbox::new().run(&["doctor", "skill-smiht"]);
    assert_eq!(ran.code, 1);
    assert_contains(&ran.stderr, "did you mean `skill-smith`?");
}
