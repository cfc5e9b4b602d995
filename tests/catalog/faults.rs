//! A damaged or hostile disk: nothing is lost, nothing hangs, and each error names its cause.

use std::{fs, os::unix::fs::symlink, thread};

use serde_json::json;

use crate::common::*;

fn with_skills(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    (0..count).for_each(|n| drop(sandbox.skill(&format!("home/.dsh/skills/s{n}"), &format!("Handles topic{n}"))));
    sandbox
}

#[test]
fn a_fifo_or_a_link_loop_is_a_broken_entry() {
    let sandbox = with_skills(1);
    let zone = sandbox.home.join(".dsh/skills");
    fs::create_dir_all(zone.join("pipe")).unwrap();
    fs::create_dir_all(zone.join("folder/SKILL.md")).unwrap();
    sandbox.program("mkfifo").args(["pipe/SKILL.md", "flat.md", "s0/data"]).current_dir(&zone).status().unwrap();
    symlink("loop", zone.join("loop")).unwrap();
    symlink(".", zone.join("self")).unwrap();
    symlink("nowhere", zone.join("dangling")).unwrap();

    let listed = sandbox.json(&["list", "--zone", "personal"]);
    assert_eq!(column(&listed["items"], "id"), ["personal:s0"]);
    assert_eq!(column(&listed["broken"], "name"), ["dangling", "flat", "folder", "loop", "pipe"]);
    assert_contains(&sandbox.run(&["peek", "s0", "data"]).stderr, "not a regular file");
    assert_eq!(
        [&["audit"][..], &["doctor"], &["check", zone.to_str().unwrap()]].map(|arguments| sandbox.run(arguments).code),
        [1, 0, 1]
    );
}

#[test]
fn a_home_that_cannot_be_written_still_lists_searches_and_opens() {
    let mut sandbox = with_skills(70);
    // Below a file, since permissions do not stop root.
    let home = sandbox.write("file", "").join("home");
    sandbox.variables.insert("REPERTOIRE_HOME".into(), home.display().to_string());
    let listed = sandbox.json(&["list", "--zone", "personal"]);
    assert_eq!((&listed["count"], &listed["broken"]), (&json!(70), &json!([])));
    assert_eq!(sandbox.json(&["search", "topic7"])["items"][0]["name"], "s7");
    assert_eq!(sandbox.json(&["open", "skill-smith"])["zone"], "bundled");
    assert_contains(&sandbox.run(&["hot", "add", "s1"]).stderr, home.to_str().unwrap());
}

#[test]
fn a_truncated_cache_or_ledger_is_rebuilt() {
    let sandbox = with_skills(70);
    for keep in [0.0, 0.1, 0.5, 0.9] {
        sandbox.json(&["search", "topic7"]);
        for file in
            walkdir::WalkDir::new(sandbox.state()).into_iter().flatten().filter(|entry| entry.file_type().is_file())
        {
            let length = file.metadata().unwrap().len() as f64 * keep;
            fs::File::options().write(true).open(file.path()).unwrap().set_len(length as u64).unwrap();
        }
        let before = sandbox.json(&["status"]);
        assert_eq!((&before["stats"]["broken"], &before["ledger_problem"]), (&json!(0), &json!(null)), "{keep}");
        assert_eq!(sandbox.json(&["search", "topic7"])["items"][0]["name"], "s7");
        assert_contains(sandbox.json(&["open", "skill-smith"])["body"].as_str().unwrap(), "description:");
        assert_eq!(sandbox.json(&["status"])["stats"]["opens"], before["stats"]["opens"].as_u64().unwrap() + 1);
    }
}

#[test]
fn damaged_choices_are_reported_and_never_overwritten() {
    let sandbox = with_skills(2);
    sandbox.json(&["disable", "s1"]);
    let damaged = r#"{"version": 1, "hot": ["personal:s0", "#;
    let file = sandbox.write("home/.dsh/repertoire/choices.json", damaged);
    let listed = sandbox.json(&["list", "--zone", "personal"]);
    assert_eq!((&listed["count"], column(&listed["broken"], "name")), (&json!(2), vec!["choices.json"]));
    assert_contains(&sandbox.run(&["hot", "add", "s1"]).stderr, "choices.json is damaged");
    assert_contains(&sandbox.run(&["hot", "add", "s1"]).stderr, "choices.backup.json over it");
    assert_eq!((sandbox.read(file).as_str(), &listed["items"][1]["state"]), (damaged, &json!("disabled")));
}

#[cfg(unix)]
#[test]
fn a_fifo_in_place_of_a_lock_is_an_error_and_no_wait() {
    let sandbox = with_skills(1);
    fs::create_dir_all(sandbox.state()).unwrap();
    sandbox.program("mkfifo").args(["choices.lock", "ledger.lock"]).current_dir(sandbox.state()).status().unwrap();
    assert_contains(&sandbox.run(&["hot", "add", "s0"]).stderr, "choices.lock");
    assert_eq!(sandbox.json(&["open", "s0"])["name"], "s0");
}

#[cfg(unix)]
#[test]
fn counting_needs_no_lock_and_goes_on_in_a_ledger_that_was_deleted() {
    let sandbox = with_skills(1);
    let plugin = sandbox.plugin();
    let opens = || sandbox.json(&["status"])["stats"]["opens"].clone();
    plugin.call("skill.open", json!({ "name": "s0" }));
    let lock = fs::File::create(sandbox.state().join("ledger.lock")).unwrap();
    lock.lock().unwrap();
    sandbox.json(&["open", "s0"]);
    assert_eq!(opens(), 2);
    lock.unlock().unwrap();
    ["db", "db-wal", "db-shm"]
        .iter()
        .for_each(|end| fs::remove_file(sandbox.state().join(format!("ledger.{end}"))).unwrap());
    assert_eq!(opens(), 0);
    plugin.call("skill.open", json!({ "name": "s0" }));
    assert_eq!(opens(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_whose_name_is_not_text_says_so() {
    let sandbox = with_skills(1);
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9");
    fs::rename(sandbox.home.join(".dsh/skills/s0"), sandbox.home.join(".dsh/skills").join(name)).unwrap();
    assert_contains(column(&sandbox.json(&["list"])["broken"], "reason")[0], "its name is not UTF-8");
}

#[test]
fn the_cache_may_be_deleted_while_running() {
    let sandbox = with_skills(70);
    let plugin = sandbox.plugin();
    for round in 0..3 {
        assert_eq!(plugin.call("catalog.search", json!({ "query": "topic7" }))["items"][0]["name"], "s7");
        fs::rename(sandbox.state().join("cache"), sandbox.root.join(format!("deleted-{round}"))).unwrap();
        assert_eq!(plugin.call("skill.open", json!({ "name": "skill-smith" }))["zone"], "bundled");
    }
}

#[test]
fn eight_processes_lose_no_choice_and_no_count() {
    let sandbox = with_skills(24);
    thread::scope(|scope| {
        for worker in 0..8 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                for name in (0..3).map(|round| format!("s{}", worker * 3 + round)) {
                    sandbox.json(&["hot", "add", &name]);
                    sandbox.json(&["open", &name]);
                }
            });
        }
    });
    let stats = &sandbox.json(&["status"])["stats"];
    assert_eq!((&stats["hot"], &stats["opens"]), (&json!(24), &json!(24)));
}
