use serde_json::json;

use super::*;
use crate::common::{assert_contains, column, eventually};

#[test]
fn previews_without_changing_and_applies_only_what_was_asked() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["changed", "edited", "gone", "same", "unwanted"]);
    let chosen = ["changed", "edited", "gone", "same"].into_iter().flat_map(|name| ["--skill", name]);
    sandbox.json(&[&["install", &upstream.url()], &Vec::from_iter(chosen)[..]].concat());
    edit(folder_of(&sandbox, "edited").join("SKILL.md"), "first", "mine");
    edit(folder_of(&sandbox, "gone").join("SKILL.md"), "first", "mine too");
    fs::remove_dir_all(upstream.path("skills/gone")).unwrap();
    upstream.add("fresh");
    upstream.change("changed", "first", "theirs");
    let state = || (tree(sandbox.state().join("installed")), read(sandbox.state().join("registry.json")));
    let before = state();

    let preview = sandbox.json(&["reconcile", "--diff", "--new", "--prune"]);
    assert_eq!(statuses(&preview), ["changed changed", "edited edited", "fresh new", "gone missing", "same unchanged"]);
    assert_contains(preview["items"][0]["diff"].as_str().unwrap(), "-first\n+theirs\n");
    assert_contains(preview["items"][1]["local_diff"].as_str().unwrap(), "-first\n+mine\n");
    assert_contains(preview["items"][2]["diff"].as_str().unwrap(), "+name: fresh\n");
    assert!(state() == before);

    assert_eq!(statuses(&sandbox.json(&["reconcile", "--apply"]))[0], "changed updated");
    assert_eq!(
        statuses(&sandbox.json(&["update"]))[..4],
        ["changed unchanged", "edited edited", "fresh new", "gone missing"]
    );
    assert_eq!(sandbox.json(&["list", "gone"])["items"][0]["missing"], true);
    assert_contains(&sandbox.run(&["open", "gone"]).stdout, "mine too");

    let pruned = sandbox.json(&["update", "--new", "--prune"]);
    assert_eq!(installed_names(&sandbox), ["changed", "edited", "fresh", "same"]);
    assert!(holds(path(&pruned["items"][3]["kept"][0]), "mine too"));
}

#[test]
fn a_missing_skill_that_returns_is_active_again() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    let state = || sandbox.json(&["source", "list"])["items"][0]["skills"][0]["state"].clone();
    sandbox.json(&["install", &upstream.url()]);
    upstream.git(&["rm", "-rq", "skills"]);
    upstream.commit();
    sandbox.json(&["update"]);
    assert_eq!(state(), "missing");
    upstream.git(&["reset", "-q", "--hard", "HEAD~"]);
    sandbox.json(&["update"]);
    assert_eq!(state(), "active");
}

#[test]
fn merges_edits_and_keeps_added_files_after_a_force_push_and_without_the_cache() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    ["dropped", "unwanted"].iter().for_each(|name| upstream.write(&format!("skills/pdf/{name}.txt"), name));
    upstream.commit();
    stand_in_for_github(&sandbox, &upstream);
    sandbox.json(&["install", "acme/kit"]);
    let folder = folder_of(&sandbox, "pdf");
    edit(folder.join("SKILL.md"), "first", "mine");
    fs::remove_file(folder.join("unwanted.txt")).unwrap();
    ["notes", "node_modules/left", "empty"].iter().for_each(|name| fs::create_dir_all(folder.join(name)).unwrap());
    ["notes/我的.md", "node_modules/left/pad.js"]
        .iter()
        .for_each(|name| fs::write(folder.join(name), "added").unwrap());
    fs::remove_file(upstream.path("skills/pdf/dropped.txt")).unwrap();
    edit(upstream.path("skills/pdf/SKILL.md"), "last", "theirs");
    upstream.git(&["commit", "-qa", "--amend", "-m", "rewritten"]);
    fs::remove_dir_all(sandbox.state().join("cache")).unwrap();

    assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf merged"]);
    upstream.change("pdf", "third", "again");
    assert_eq!(statuses(&sandbox.json(&["install", "acme/kit"])), ["pdf merged"]);
    assert_contains(&read(folder.join("SKILL.md")), "mine\nsecond\nagain\nfourth\ntheirs\n");
    let left = Vec::from_iter(tree(&folder).into_keys());
    assert_eq!(left, ["SKILL.md", "node_modules/left/pad.js", "notes/我的.md"].map(PathBuf::from));
    assert!(folder.join("empty").is_dir());
}

#[test]
fn line_endings_make_no_edit_conflict_or_other_hash() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    let hash = || sandbox.json(&["source", "list"])["items"][0]["skills"][0]["hash"].clone();
    sandbox.json(&["install", &upstream.url()]);
    let (before, file) = (hash(), folder_of(&sandbox, "pdf").join("SKILL.md"));
    upstream.change("pdf", "\n", "\r\n");
    sandbox.write("home/.gitconfig", "[core]\nautocrlf = true\n");
    fs::write(&file, format!("\u{feff}{}", skill_text("pdf").replace('\n', "\r\n"))).unwrap();
    assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf unchanged"]);
    assert_eq!(hash(), before);

    edit(&file, "first", "mine");
    upstream.change("pdf", "last", "theirs");
    assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf merged"]);
    assert_contains(&read(&file), "mine\r\nsecond\r\nthird\r\nfourth\r\ntheirs\r\n");
}

/// Both have changed `first`; the user has also changed `third`, and the source `last`. Gives the report's item.
fn in_conflict(sandbox: &Sandbox) -> Value {
    let upstream = Upstream::new(sandbox, "kit", &["pdf"]);
    let spaced = |text: String| text.replace("second\n", "a\nb\nc\nd\ne\n");
    upstream.write("skills/pdf/SKILL.md", spaced(skill_text("pdf")));
    upstream.commit();
    sandbox.json(&["install", &upstream.url()]);
    let folder = folder_of(sandbox, "pdf");
    edit(folder.join("SKILL.md"), "first", "mine");
    edit(folder.join("SKILL.md"), "third", "my third");
    upstream.write("skills/pdf/extra.md", "new");
    upstream.change("pdf", "last", "their last");
    upstream.change("pdf", "first", "theirs");
    let before = tree(&folder);
    let item = troubled(sandbox, &["update"])["items"][0].clone();
    assert_eq!((&item["status"], &item["conflicts"]), (&json!("conflict"), &json!(["SKILL.md"])));
    assert!(tree(&folder) == before);
    item
}

#[test]
fn a_side_wins_only_the_lines_in_conflict() {
    for (command, winner) in [(&["resolve", "pdf", "--ours"][..], "mine"), (&["update", "--theirs"], "theirs")] {
        let sandbox = Sandbox::new();
        let copy = path(&in_conflict(&sandbox)["marked_copy"]);
        let kept = sandbox.json(command)["items"][0]["kept"].clone();
        assert_contains(
            &sandbox.run(&["open", "pdf"]).stdout,
            &format!("\n{winner}\na\nb\nc\nd\ne\nmy third\nfourth\ntheir last\n"),
        );
        assert_eq!(kept[0].as_str().is_some_and(|kept| holds(kept, "mine")), winner == "theirs");
        assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf edited"]);
        assert!(!copy.exists() && folder_of(&sandbox, "pdf").join("extra.md").exists());
    }
}

#[test]
fn takes_a_marked_copy_once_its_markers_are_gone() {
    let sandbox = Sandbox::new();
    let copy = path(&in_conflict(&sandbox)["marked_copy"]).join("SKILL.md");
    assert_eq!(error_code(&sandbox, &["resolve", "pdf", "--edited"]), "conflict");
    edit(&copy, "<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> upstream\n", "both\n");
    troubled(&sandbox, &["update"]);
    fs::remove_dir_all(sandbox.root.join("kit/.git")).unwrap();
    assert_eq!(statuses(&sandbox.json(&["resolve", "pdf", "--edited"])), ["pdf merged"]);
    assert_contains(&sandbox.run(&["open", "pdf"]).stdout, "both\na\nb\nc\nd\ne\nmy third\nfourth\ntheir last\n");
}

#[test]
fn removing_a_source_keeps_edits_and_a_half_edited_marked_copy() {
    let sandbox = Sandbox::new();
    let item = in_conflict(&sandbox);
    edit(path(&item["marked_copy"]).join("SKILL.md"), "theirs", "half done");
    let ran = sandbox.run(&["source", "remove", item["source"].as_str().unwrap()]);
    let kept: Vec<&str> = ran.stdout.lines().filter_map(|line| Some(line.split_once("kept in ")?.1)).collect();
    assert!(holds(kept[0], "my third") && holds(kept[1], "half done"), "{}", ran.stdout);
    assert!(tree(sandbox.state().join("installed")).is_empty() && tree(sandbox.state().join("originals")).is_empty());
}

#[test]
fn what_git_cannot_merge_is_a_conflict_too() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    upstream.write("skills/pdf/logo.png", b"\0one");
    upstream.write("skills/pdf/old.md", "old");
    upstream.write("skills/pdf/SKILL.md", "---\ndescription: Fills forms.\na: 1\nb: 2\nc: 3\n---\n# Steps\n");
    upstream.commit();
    sandbox.json(&["install", &upstream.url()]);
    let folder = folder_of(&sandbox, "pdf");
    ["logo.png", "old.md", "docs"].iter().for_each(|name| fs::write(folder.join(name), b"\0mine").unwrap());
    edit(folder.join("SKILL.md"), "a: 1", "name: mine\na: 1");
    upstream.write("skills/pdf/logo.png", b"\0two");
    upstream.write("skills/pdf/docs/guide.md", "guide");
    fs::remove_file(upstream.path("skills/pdf/old.md")).unwrap();
    upstream.change("pdf", "c: 3", "c: 3\nname: pdf");

    assert_eq!(
        troubled(&sandbox, &["update"])["items"][0]["conflicts"],
        json!(["SKILL.md", "docs", "logo.png", "old.md"])
    );
    let before = tree(&folder);
    let kept = path(&sandbox.json(&["update", "--theirs"])["items"][0]["kept"][0]);
    assert!(tree(&folder) == tree(upstream.path("skills/pdf")) && tree(kept) == before);
}

#[cfg(unix)]
#[test]
fn follows_a_mode_change_from_either_side() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    let allow = |file: PathBuf| fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    ["mine.sh", "theirs.sh"].iter().for_each(|name| upstream.write(&format!("skills/pdf/{name}"), "one"));
    upstream.commit();
    sandbox.json(&["install", &upstream.url()]);
    let folder = folder_of(&sandbox, "pdf");
    let runs = |name: &str| folder.join(name).metadata().unwrap().permissions().mode() & 0o100 != 0;
    allow(folder.join("mine.sh"));
    allow(upstream.path("skills/pdf/theirs.sh"));
    upstream.commit();
    sandbox.json(&["update"]);
    assert!(runs("theirs.sh"));
    upstream.write("skills/pdf/mine.sh", "two");
    upstream.commit();
    sandbox.json(&["update"]);
    assert!(runs("mine.sh") && read(folder.join("mine.sh")) == "two");
}

#[test]
fn one_unreachable_source_does_not_stop_the_others() {
    let sandbox = Sandbox::new();
    let (lost, fine) = (Upstream::new(&sandbox, "a", &["lost"]), Upstream::new(&sandbox, "b", &["fine"]));
    sandbox.write("project/mine/SKILL.md", skill_text("local"));
    [&lost.url(), &fine.url(), "mine"].iter().for_each(|source| drop(sandbox.json(&["install", source])));
    fs::rename(lost.path(""), sandbox.root.join("moved")).unwrap();
    fine.change("fine", "first", "updated");
    edit(sandbox.project.join("mine/SKILL.md"), "first", "updated");

    let report = troubled(&sandbox, &["update", "--prune"]);
    assert_eq!(statuses(&report), ["fine updated", "local updated"]);
    assert_eq!(report["sources"][0]["error"]["code"], "git");
    assert_eq!(installed_names(&sandbox), ["fine", "local", "lost"]);
}

#[test]
fn a_running_plugin_follows_installs_updates_and_later_edits() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    let plugin = sandbox.plugin();
    let listed = |key: &str| column(&plugin.call("catalog.ls", json!({ "zone": "installed" }))["items"], key).join(" ");
    assert_eq!(listed("id"), "");
    let id = sandbox.json(&["install", &upstream.url()])["items"][0]["id"].clone();
    eventually("the install shows", || listed("id") == id);
    upstream.change("pdf", "meant for", "good at");
    sandbox.json(&["update"]);
    eventually("the update shows", || listed("description").contains("good at"));
    edit(folder_of(&sandbox, "pdf").join("SKILL.md"), "good at", "best at");
    eventually("the edit shows", || listed("description").contains("best at"));
    plugin.call("source.uninstall", json!({ "name": id }));
    assert_eq!(listed("id"), "");
}

#[test]
fn a_new_skill_takes_the_folder_of_one_that_is_pruned() {
    for (scope, is_edited) in [(&[][..], false), (&[], true), (&["--project"], false), (&["--project"], true)] {
        let sandbox = Sandbox::new();
        let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
        let folder = path(&sandbox.json(&[&["install", &upstream.url()], scope].concat())["items"][0]["path"]);
        if is_edited {
            edit(folder.join("SKILL.md"), "first", "mine");
        }
        upstream.git(&["mv", "skills/pdf", "pdf"]);
        upstream.write("pdf/SKILL.md", skill_text("forms"));
        upstream.commit();
        let report = sandbox.json(&[&["update", "--new", "--prune"], scope].concat());
        assert_eq!(statuses(&report), ["forms installed", "pdf removed"]);
        assert_eq!(read(folder.join("SKILL.md")), skill_text("forms"));
        assert_eq!(report["items"][1]["kept"][0].as_str().map(|kept| holds(kept, "mine")), is_edited.then_some(true));
        assert_eq!(statuses(&sandbox.json(&[&["update"], scope].concat())), ["forms unchanged"]);
    }
}

#[test]
fn a_marked_copy_never_costs_an_edit_made_since() {
    for still_conflicts in [false, true] {
        let sandbox = Sandbox::new();
        let copy = path(&in_conflict(&sandbox)["marked_copy"]).join("SKILL.md");
        edit(&copy, "<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> upstream\n", "both\n");
        let file = folder_of(&sandbox, "pdf").join("SKILL.md");
        edit(&file, "my third", "precious");
        if !still_conflicts {
            edit(&file, "mine", "theirs");
        }
        let kept = sandbox.json(&["resolve", "pdf", "--edited"])["items"][0]["kept"].clone();
        assert!(holds(path(&kept[0]), "precious"));
        assert_contains(&read(&file), if still_conflicts { "both" } else { "precious\nfourth\ntheir last" });
        assert_eq!(kept[1].as_str().map(|kept| holds(kept, "both")), (!still_conflicts).then_some(true));
    }
}

#[test]
fn keeps_packages_that_a_removal_or_an_update_would_delete() {
    for (file, command, is_kept) in [
        ("node_modules/pad/index.js", &["uninstall", "pdf"][..], true),
        ("scripts/.venv/pad.py", &["uninstall", "pdf"], true),
        ("lib/node_modules/index.js", &["update"], true),
        ("__pycache__/pad.pyc", &["uninstall", "pdf"], false),
    ] {
        let sandbox = Sandbox::new();
        let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
        sandbox.json(&["install", &upstream.url()]);
        let patched = folder_of(&sandbox, "pdf").join(file);
        fs::create_dir_all(patched.parent().unwrap()).unwrap();
        fs::write(&patched, "patched").unwrap();
        upstream.write("skills/pdf/lib", "a file");
        upstream.commit();
        let kept = sandbox.json(command)["items"][0]["kept"][0].as_str().map(|kept| read(Path::new(kept).join(file)));
        assert_eq!((kept.as_deref(), patched.exists()), (is_kept.then_some("patched"), false), "{file}");
    }
}

#[cfg(unix)]
#[test]
fn leaves_a_link_that_took_a_skills_place_and_says_so() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["docx", "pdf"]);
    sandbox.json(&["install", &upstream.url()]);
    let (folder, own) = (folder_of(&sandbox, "pdf"), sandbox.root.join("own"));
    fs::rename(&folder, &own).unwrap();
    std::os::unix::fs::symlink(&own, &folder).unwrap();
    upstream.change("docx", "last", "theirs");
    upstream.change("pdf", "last", "theirs");
    let report = troubled(&sandbox, &["update"]);
    assert_eq!(statuses(&report), ["docx updated", "pdf failed"]);
    assert_contains(report["items"][1]["error"]["message"].as_str().unwrap(), "is a link to");
    assert!(folder.is_symlink() && !holds(&own, "theirs"));

    fs::remove_file(&folder).unwrap();
    fs::rename(&own, &folder).unwrap();
    assert_eq!(statuses(&sandbox.json(&["update"])), ["docx unchanged", "pdf updated"]);
}

#[test]
fn a_merged_file_stays_utf16() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    sandbox.json(&["install", &upstream.url()]);
    let utf16 = |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let (file, mine) = (folder_of(&sandbox, "pdf").join("SKILL.md"), skill_text("pdf").replace("first", "我的"));
    fs::write(&file, utf16(&mine)).unwrap();
    upstream.change("pdf", "last", "theirs");
    sandbox.json(&["update"]);
    assert_eq!(fs::read(file).unwrap(), utf16(&mine.replace("last", "theirs")));
}

#[cfg(target_os = "linux")]
#[test]
fn loses_no_file_whose_name_is_not_utf8() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    // Two names in GBK, as an archive from Windows leaves them.
    let names = [b"\xd6\xdc.md", b"\xd6\xdd.md"].map(|name| OsStr::from_bytes(name));
    fs::write(upstream.path("skills/pdf").join(names[0]), "theirs").unwrap();
    upstream.commit();
    assert_eq!(column(&sandbox.json(&["install", &upstream.url()])["items"][0]["findings"], "rule"), ["not-copied"]);
    let folder = folder_of(&sandbox, "pdf");
    names.iter().for_each(|name| fs::write(folder.join(name), name.as_bytes()).unwrap());
    upstream.change("pdf", "last", "theirs");
    assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf merged"]);
    names.iter().for_each(|name| assert_eq!(fs::read(folder.join(name)).unwrap(), name.as_bytes()));
}

#[cfg(unix)]
#[test]
fn what_the_user_closed_to_others_stays_closed() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox, "kit", &["pdf"]);
    sandbox.json(&["install", &upstream.url()]);
    let (folder, closed) = (folder_of(&sandbox, "pdf"), [("SKILL.md", 0o600), ("keys", 0o700)]);
    edit(folder.join("SKILL.md"), "first", "secret");
    fs::create_dir(folder.join("keys")).unwrap();
    fs::write(folder.join("keys/token"), "secret").unwrap();
    for (name, mode) in closed {
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    let modes = |folder: &Path| {
        closed.map(|(name, _)| (name, folder.join(name).metadata().unwrap().permissions().mode() & 0o777))
    };
    upstream.change("pdf", "last", "theirs");
    sandbox.json(&["update"]);
    assert_eq!(modes(&folder), closed);
    assert_eq!(modes(&path(&sandbox.json(&["uninstall", "pdf"])["items"][0]["kept"][0])), closed);
}
