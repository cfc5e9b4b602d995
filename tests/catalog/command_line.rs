//! What the binary prints, its exit codes, and `--io`.

use std::{io::Write, process::Stdio, thread};

use serde_json::{Value, json};

use crate::common::*;

#[test]
fn list_is_plain_in_a_pipe_and_ends_with_the_problems() {
    let sandbox = Sandbox::new();
    sandbox.configure(json!({ "disabled_zones": ["bundled"] }));
    sandbox.skill("home/.dsh/skills/kit", "Two\nlines \u{1b}[2J\u{202e}");
    sandbox.skill("home/.claude/skills/kit", "Other");
    sandbox.write("home/.dsh/skills/bad/SKILL.md", "");
    let expected = "kit\tpersonal\t0.1K\tTwo lines [2J\n1 skill; 1 broken, 1 shadowed. `repertoire doctor` or `repertoire audit` says why.\n";
    assert_eq!(sandbox.run(&["list"]).stdout, expected);
    assert_contains(&sandbox.run(&["open", "bad"]).stderr, "is broken: no frontmatter");
}

#[test]
fn a_skills_text_cannot_drive_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.dsh/skills/kit/SKILL.md", "---\ndescription: x\n---\n\u{1b}]0;title\u{7}\n");
    assert_eq!(sandbox.run(&["show", "kit"]).stdout, "---\ndescription: x\n---\n\\u{1b}]0;title\\u{7}\n");
}

#[test]
fn exit_codes_tell_failure_from_wrong_usage() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["open", "skill-smiht"]);
    assert_eq!(
        (ran.code, ran.stderr.as_str()),
        (1, "error: no skill named `skill-smiht`\nhint: did you mean `skill-smith`?\n")
    );
    for arguments in
        [&[][..], &["lsit"], &["open"], &["forge"], &["forge", "kit"], &["--io", "list"], &["list", "--limit", "x"]]
    {
        let ran = sandbox.run(arguments);
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{arguments:?}");
    }
    let ran = sandbox.run(&["open", "none", "--json"]);
    assert_eq!(
        (ran.stdout.as_str(), &serde_json::from_str::<Value>(&ran.stderr).unwrap()["error"]["code"]),
        ("", &json!("not_found"))
    );
    assert_contains(&sandbox.run(&["completions", "bash"]).stdout, "repertoire");
}

#[test]
fn global_options_stand_before_or_after_the_command() {
    let sandbox = Sandbox::new();
    for arguments in [["--json", "--home", "state", "status"], ["status", "--home", "state", "--json"]] {
        let status: Value = serde_json::from_str(&sandbox.run(&arguments).stdout).unwrap();
        assert_eq!(status["home"], json!(sandbox.project.join("state")));
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.dsh/skills/kit/SKILL.md", skill_text("kit", "Long") + &"line\n".repeat(40_000));
    let mut child = sandbox.command(&["open", "kit"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let ran: Ran = child.wait_with_output().unwrap().into();
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
}

#[test]
fn io_answers_each_line_and_survives_bad_ones() {
    let oversized = format!("{{\"id\":0,\"method\":\"{}\"}}", "x".repeat(17 << 20));
    let lines: [&[u8]; 10] = [
        b"\xef\xbb\xbf{\"id\": \"a\", \"method\": \"system.ping\", \"cut\": \"\\ud83d\\ud83d\\ude00\"}\r",
        b"",
        b"{\"method\": \"skill.open\", \"params\": {\"name\": \"skill-smith\"}}",
        b"{not json",
        b"[1]",
        b"\xff\x00",
        oversized.as_bytes(),
        b"{\"id\": 2}",
        b"{\"id\": 3, \"method\": \"no.such\"}",
        b"{\"id\": 4, \"method\": \"catalog.ls\", \"params\": {\"pattern\": \"skill-smit?\"}}",
    ];
    let sandbox = Sandbox::new();
    let mut child = sandbox.command(&["--io"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), lines.join(&b'\n'));
    thread::spawn(move || stdin.write_all(&input));
    let ran: Ran = child.wait_with_output().unwrap().into();
    let replies: Vec<Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let outline: Vec<Value> =
        replies.iter().map(|reply| json!([reply["id"], reply["ok"], reply["error"]["code"]])).collect();
    let failed = |id: Value, code: &str| json!([id, false, code]);
    let expected = [
        json!(["a", true, null]),
        failed(Value::Null, "invalid_params"),
        failed(Value::Null, "invalid_params"),
        failed(Value::Null, "not_text"),
        failed(Value::Null, "too_large"),
        failed(json!(2), "invalid_params"),
        failed(json!(3), "unknown_operation"),
        json!([4, true, null]),
    ];
    assert_eq!((ran.code, outline), (0, expected.to_vec()));
    assert_eq!(replies[7]["result"]["items"][0]["state"], "open");
}
