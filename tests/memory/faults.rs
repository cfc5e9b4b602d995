use std::{
    fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use crate::{common::*, *};

fn assert_sound(sandbox: &Sandbox) {
    sandbox.git(STORE, &["fsck", "--no-dangling"]);
    assert_eq!(sandbox.git(STORE, &["status", "--porcelain"]), "");
    assert_eq!(sandbox.evolve("status")["broken"], serde_json::json!([]));
}

#[test]
fn eight_writers_lose_nothing() {
    let sandbox = &Sandbox::new();
    thread::scope(|scope| {
        for writer in 0..8 {
            scope.spawn(move || (0..3).for_each(|_| drop(sandbox.evolve(&format!("remember note Same :: {writer}")))));
        }
    });
    assert_eq!((sandbox.live_titles().len(), sandbox.subjects().len()), (24, 24));

    let id = &text(&sandbox.evolve("timeline")["items"][0]["id"]);
    let updated = thread::scope(|scope| {
        let racers = [(); 8].map(|()| scope.spawn(|| sandbox.run(&["evolve", "update", id, "::", "new"]).code));
        racers.map(|racer| racer.join().unwrap())
    });
    assert_eq!((updated.iter().filter(|code| **code == 0).count(), sandbox.live_titles().len()), (1, 24));
    assert_sound(sandbox);
}

#[test]
fn kills_at_any_point_lose_nothing() {
    let sandbox = Sandbox::new();
    let start = Instant::now();
    sandbox.evolve("remember note Kept :: 0");
    let (whole, mut saved) = (start.elapsed(), vec!["Kept".to_owned()]);
    for round in 0..12 {
        let title = format!("Round{round}");
        let mut command = sandbox.command(&["evolve", "remember", "note", &title, "::", "text"]);
        let mut child = command.process_group(0).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(whole * round / 10);
        // SAFETY: the group is that of a child which has not been waited for.
        unsafe { libc::kill(-(child.id() as i32), libc::SIGKILL) };
        saved.extend(child.wait().unwrap().success().then_some(title));
        saved.push(text(&sandbox.evolve(&format!("remember note After{round} :: text"))["title"]));
    }
    let titles = sandbox.live_titles();
    assert!(saved.iter().all(|title| titles.contains(title)));
    assert_eq!(sandbox.subjects().len(), titles.len());
    assert_sound(&sandbox);
}

/// Puts a `git` first on PATH that runs `instead` when it is asked to commit.
fn intercept_commits(sandbox: &mut Sandbox, instead: &str) -> String {
    let path = sandbox.variables["PATH"].clone();
    let script =
        format!("#!/bin/sh\nPATH='{path}'\ncase \" $* \" in *' commit '*) {instead};; esac\nexec git \"$@\"\n");
    fs::set_permissions(sandbox.write("bin/git", script), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.variables.insert("PATH".into(), format!("{}:{path}", sandbox.root.join("bin").display()));
    path
}

#[test]
fn the_next_write_finishes_one_that_died_holding_gits_locks() {
    let mut sandbox = Sandbox::new();
    let id = text(&sandbox.evolve("remember note One :: old")["id"]);
    let path =
        intercept_commits(&mut sandbox, "touch .git/index.lock .git/refs/heads/main.lock; kill -9 $PPID; exit 1");
    assert_eq!(sandbox.run(&["evolve", "update", &id, "::", "new"]).code, -1);
    sandbox.variables.insert("PATH".into(), path);
    assert_eq!(column(&sandbox.evolve("timeline")["items"], "content"), ["new"]);
    sandbox.evolve("remember note Two :: 2");
    assert_eq!(sandbox.subjects(), ["memory(note): Two", "memory(update): One", "memory(note): One"]);
    assert_sound(&sandbox);
}

#[test]
fn a_commit_that_fails_leaves_everything_as_it_was() {
    let mut sandbox = Sandbox::new();
    let id = text(&sandbox.evolve("remember note One :: old")["id"]);
    intercept_commits(&mut sandbox, "echo No space left on device >&2; exit 128");
    for line in ["remember note Two :: 2", &format!("update {id} :: new"), &format!("forget {id}"), "rollback HEAD"] {
        assert_contains(&text(&sandbox.evolve_error(line)["message"]), "No space left");
        assert_sound(&sandbox);
    }
}

#[test]
fn the_users_own_git_is_waited_for() {
    let sandbox = Sandbox::new();
    sandbox.evolve("remember note One :: 1");
    let lock = sandbox.write(&format!("{STORE}/.git/index.lock"), "");
    let mut child = sandbox.command(&["evolve", "remember note Two :: 2"]).stdout(Stdio::null()).spawn().unwrap();
    thread::sleep(Duration::from_millis(300));
    fs::remove_file(lock).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn without_git_writes_say_so_and_recall_goes_on() {
    let mut sandbox = Sandbox::new();
    sandbox.evolve("remember note One :: walrus");
    sandbox.variables.insert("PATH".into(), sandbox.project.display().to_string());
    assert_contains(&text(&sandbox.evolve_error("remember note Two :: walrus")["message"]), "`git` is not on PATH");
    assert_eq!(titles(&sandbox.evolve("search walrus")), ["One"]);
}

#[test]
fn a_pipe_or_a_link_among_the_records_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.evolve("remember note One :: 1");
    let notes = sandbox.root.join(NOTES);
    assert!(sandbox.program("mkfifo").arg(notes.join("pipe.md")).status().unwrap().success());
    std::os::unix::fs::symlink(sandbox.write("outside.md", "---\n---\nprivate"), notes.join("link.md")).unwrap();
    std::os::unix::fs::symlink(&notes, notes.join("loop")).unwrap();
    let timeline = sandbox.evolve("timeline");
    assert_eq!((titles(&timeline).len(), column(&timeline["broken"], "reason").len()), (1, 2));
}

#[test]
fn a_damaged_repository_is_named_and_its_records_stay() {
    for part in ["HEAD", "index", "refs/heads/main"] {
        let sandbox = Sandbox::new();
        sandbox.json(&["evolve", "remember note Port :: 8443"]);
        let store = sandbox.state().join("memory");
        std::fs::write(store.join(".git").join(part), "").unwrap();
        let said = sandbox.run(&["evolve", "remember note Host :: staging"]).stderr;
        assert_contains(&said, &format!("{} is damaged", store.display()));
        std::fs::rename(store.join(".git"), sandbox.root.join("damaged")).unwrap();
        sandbox.json(&["evolve", "remember note Later :: works"]);
        assert_eq!(sandbox.json(&["evolve", "search port"])["items"][0]["content"], "8443");
    }
}
