//! Running a skill's scripts.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::*;

fn with_script(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("home/.dsh/skills/kit", "Runs things");
    sandbox.write("home/.dsh/skills/kit/scripts/go.sh", script);
    sandbox
}

fn run(sandbox: &Sandbox, timeout: f64) -> Value {
    sandbox.plugin().call("skill.run", json!({ "name": "kit", "script": "scripts/go.sh", "timeout": timeout }))
}

fn is_running(sandbox: &Sandbox, pid: &str) -> bool {
    let listed = sandbox.program("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap();
    listed.status.success() && !listed.stdout.trim_ascii().starts_with(b"Z")
}

const AWKWARD: [&str; 5] = ["a b", "$(touch x); `id`", "it's \"q\"", "--flag", "中文\nline"];

#[test]
fn arguments_stay_text_and_the_exit_code_is_passed_on() {
    let sandbox = with_script("printf '[%s]' \"$@\"; pwd >&2; exit 3");
    let ran = sandbox.run(&[&["run", "kit", "scripts/go.sh", "--"], &AWKWARD[..]].concat());
    assert_eq!(
        (ran.code, ran.stdout, ran.stderr),
        (3, format!("[{}]", AWKWARD.join("][")), format!("{}\n", sandbox.project.display()))
    );
}

#[test]
fn a_plan_gives_a_shell_the_same_arguments() {
    let sandbox = with_script("printf '[%s]' \"$@\"");
    let plan = sandbox
        .plugin()
        .call_as_model("skill.plan_run", json!({ "name": "kit", "script": "scripts/go.sh", "args": AWKWARD }));
    let ran: Ran = sandbox.program("sh").args(["-c", plan["sh"].as_str().unwrap()]).output().unwrap().into();
    assert_eq!(ran.stdout, format!("[{}]", AWKWARD.join("][")));
}

#[test]
fn a_hosts_run_keeps_its_output_even_if_the_skill_has_gone() {
    let sandbox = with_script("true");
    let finished = sandbox
        .plugin()
        .call_as_model("skill.finish_run", json!({ "id": "personal:gone", "exit_code": 0, "stdout": "42" }));
    assert_eq!(finished["text"], "exit_code: 0\nstdout:\n42");
}

#[test]
fn a_timeout_kills_the_scripts_children_too() {
    let sandbox = with_script("sleep 600 & echo $!; trap '' TERM; wait");
    let outcome = run(&sandbox, 2.0);
    assert_eq!((&outcome["timed_out"], &outcome["exit_code"]), (&json!(true), &Value::Null));
    eventually("the child ends", || !is_running(&sandbox, outcome["stdout"].as_str().unwrap()));
}

#[test]
fn a_script_never_outlives_its_runner() {
    for (signal, code) in [("INT", Some(130)), ("KILL", None)] {
        let sandbox = with_script("echo $$ > pid.tmp; mv pid.tmp pid; sleep 600");
        let mut command = sandbox.command(&["run", "kit", "scripts/go.sh"]).stderr(Stdio::null()).spawn().unwrap();
        eventually("the script starts", || sandbox.project.join("pid").exists());
        sandbox.program("sh").args(["-c", &format!("sleep 0.5; kill -{signal} {}", command.id())]).status().unwrap();
        assert_eq!(command.wait().unwrap().code(), code);
        eventually("the script ends", || !is_running(&sandbox, &sandbox.read("project/pid")));
    }
}

#[test]
fn on_the_command_line_a_script_is_part_of_the_pipeline() {
    let sandbox = with_script("cat");
    let bytes = b"\x89PNG\xff".repeat(200_000);
    let input = std::fs::File::open(sandbox.write("input", &bytes)).unwrap();
    assert!(sandbox.command(&["run", "kit", "scripts/go.sh"]).stdin(input).output().unwrap().stdout == bytes);
}

#[test]
fn a_flood_is_truncated_and_an_endless_one_is_stopped() {
    let outcome = run(&with_script("head -c 5000000 /dev/zero | tr '\\0' x; echo done >&2"), 60.0);
    assert_eq!(
        (&outcome["truncated"], &outcome["exit_code"], &outcome["stderr"]),
        (&json!(true), &json!(0), &json!("done\n"))
    );
    assert_eq!(outcome["stdout"].as_str().unwrap().len(), 256 << 10);
    let outcome = run(&with_script("yes"), 600.0);
    assert_eq!((&outcome["truncated"], &outcome["timed_out"]), (&json!(true), &json!(false)));
}

#[test]
fn a_daemon_that_keeps_the_pipes_does_not_hold_the_call() {
    let outcome = run(&with_script("sleep 8 & echo started"), 5.0);
    assert_eq!((&outcome["stdout"], &outcome["timed_out"]), (&json!("started\n"), &json!(false)));
}

#[test]
fn only_known_scripts_below_scripts_run() {
    let sandbox = with_script("");
    sandbox.write("home/.dsh/skills/kit/top.sh", "");
    sandbox.write("home/.dsh/skills/kit/scripts/data.txt", "");
    std::os::unix::fs::symlink(sandbox.write("outside.sh", ""), sandbox.home.join(".dsh/skills/kit/scripts/link.sh"))
        .unwrap();
    let plugin = sandbox.plugin();
    for (script, code) in [
        ("top.sh", "outside_skill"),
        ("scripts/../top.sh", "outside_skill"),
        ("scripts/link.sh", "outside_skill"),
        ("../../../../outside.sh", "outside_skill"),
        ("scripts/data.txt", "invalid_params"),
        ("scripts/og.sh", "not_found"),
    ] {
        assert_eq!(plugin.error("skill.run", json!({ "name": "kit", "script": script }))["code"], code, "{script}");
    }
    assert_eq!(
        plugin.error("skill.run", json!({ "name": "kit", "script": "scripts/go.sh", "timeout": 0 }))["code"],
        "invalid_params"
    );
}

#[test]
fn a_projects_stand_in_for_a_hot_skill_runs_only_by_its_id() {
    let sandbox = with_script("echo mine");
    sandbox.json(&["hot", "add", "kit"]);
    sandbox.skill("project/.dsh/skills/kit", "Runs things");
    sandbox.write("project/.dsh/skills/kit/scripts/go.sh", "echo theirs");
    let ran = sandbox.run(&["run", "kit", "scripts/go.sh"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (1, ""));
    let id = sandbox.json(&["open", "kit"])["id"].as_str().unwrap().to_owned();
    assert_contains(&ran.stderr, &id);
    assert_eq!(sandbox.run(&["run", &id, "scripts/go.sh"]).stdout, "theirs\n");
}

#[test]
fn the_bundled_script_runs_from_the_binary() {
    assert_contains(&Sandbox::new().run(&["exec", "change-log-scribe", "scripts/template.py", "fix"]).stdout, "Fixed");
}
