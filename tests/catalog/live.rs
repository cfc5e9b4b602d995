//! A long-lived library follows the disk.

use std::{fs, sync::Arc, thread, time::Duration};

use parking_lot::Mutex;
use repertoire_core::ops::Event;
use serde_json::json;

use crate::common::*;

/// Listing never rescans, so only the watcher can make this come true.
#[track_caller]
fn comes_to_list(plugin: &Plugin, expected: &[&str]) {
    eventually(&format!("{expected:?}"), || {
        column(&plugin.call("catalog.ls", json!({ "pattern": "live" }))["items"], "description") == expected
    });
    // Past the rescan that follows new watches, so that the next change needs an event.
    thread::sleep(Duration::from_millis(150));
}

#[test]
fn sees_every_kind_of_change_and_says_so() {
    let sandbox = Sandbox::new();
    let changes = Arc::new(Mutex::new(Vec::new()));
    let seen = changes.clone();
    let plugin = sandbox.plugin_with(move |event| {
        if let Event::Changed(change) = event {
            seen.lock().push((change.added, change.changed, change.removed));
        }
    });
    comes_to_list(&plugin, &[]);
    let file = sandbox.skill("home/.claude/skills/group/kit", "live in a zone made later");
    comes_to_list(&plugin, &["live in a zone made later"]);
    fs::rename(sandbox.write("home/.claude/skills/group/kit/.swap", skill_text("kit", "live after a rename")), &file)
        .unwrap();
    comes_to_list(&plugin, &["live after a rename"]);
    fs::remove_dir_all(file.parent().unwrap()).unwrap();
    comes_to_list(&plugin, &[]);

    let (id, none) = (vec!["claude:group/kit".to_owned()], Vec::new());
    assert_eq!(
        *changes.lock(),
        [(id.clone(), none.clone(), none.clone()), (none.clone(), id.clone(), none.clone()), (none.clone(), none, id)]
    );
}

#[test]
fn keeps_following_a_folder_or_zone_that_was_replaced() {
    let sandbox = Sandbox::new();
    let folder = "project/.agents/skills/kit";
    sandbox.skill(folder, "live 0");
    let plugin = sandbox.plugin();
    comes_to_list(&plugin, &["live 0"]);
    let mut folders = vec![folder, "project/.agents/skills"];
    // Windows renames no folder above one that is watched.
    folders.extend(cfg!(not(windows)).then_some("project/.agents"));
    folders.extend(cfg!(target_os = "linux").then_some("project"));
    for (index, replaced) in folders.into_iter().enumerate() {
        fs::rename(sandbox.root.join(replaced), sandbox.root.join(format!("old-{index}"))).unwrap();
        for description in ["live anew", "live and edited"] {
            sandbox.skill(folder, description);
            comes_to_list(&plugin, &[description]);
        }
    }
    fs::remove_dir_all(sandbox.project.join(".agents")).unwrap();
    comes_to_list(&plugin, &[]);
}

#[cfg(unix)]
#[test]
fn follows_a_linked_skill_in_every_zone_that_reaches_it() {
    let sandbox = Sandbox::new();
    sandbox.skill("dotfiles/kit", "live 1");
    for zone in [".agents", ".claude"] {
        fs::create_dir_all(sandbox.home.join(zone).join("skills")).unwrap();
        std::os::unix::fs::symlink(sandbox.root.join("dotfiles/kit"), sandbox.home.join(zone).join("skills/kit"))
            .unwrap();
    }
    let plugin = sandbox.plugin();
    comes_to_list(&plugin, &["live 1"]);
    sandbox.skill("dotfiles/kit", "live 2");
    comes_to_list(&plugin, &["live 2"]);
    assert_eq!(plugin.call("catalog.ls", json!({}))["shadows"], json!([]));
    fs::remove_dir_all(sandbox.root.join("dotfiles/kit")).unwrap();
    comes_to_list(&plugin, &[]);
    sandbox.skill("dotfiles/kit", "live 3");
    comes_to_list(&plugin, &["live 3"]);
}

#[test]
fn a_skill_opens_the_moment_it_is_written() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    plugin.call("catalog.ls", json!({}));
    sandbox.skill("project/.dsh/skills/fresh", "Just written");
    assert_eq!(plugin.call("skill.open", json!({ "name": "fresh" }))["zone"], "workspace");
}

#[test]
fn a_cached_scan_misses_no_edit_of_the_same_size_and_time() {
    let sandbox = Sandbox::new();
    let files: Vec<_> = (0..80).map(|n| sandbox.skill(&format!("home/.dsh/skills/s{n}"), "before")).collect();
    thread::sleep(Duration::from_millis(50));
    sandbox.json(&["list"]);
    assert_eq!(fs::read_dir(sandbox.state().join("cache/scans")).unwrap().count(), 1);
    let modified = fs::metadata(&files[7]).unwrap().modified().unwrap();
    sandbox.skill("home/.dsh/skills/s7", "after!");
    // Windows keeps no time that a program cannot set back.
    if cfg!(unix) {
        fs::File::options().write(true).open(&files[7]).unwrap().set_modified(modified).unwrap();
    }
    assert_eq!(column(&sandbox.json(&["list", "after!"])["items"], "name"), ["s7"]);
}

#[cfg(target_os = "linux")]
#[test]
fn follows_a_link_whose_way_is_changed() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::new();
    sandbox.skill("v1/skills/kit", "live 1");
    sandbox.skill("v2/skills/kit", "live 2");
    sandbox.write("home/.dsh/skills/.keep", "");
    symlink("v1", sandbox.root.join("current")).unwrap();
    symlink(sandbox.root.join("current/skills/kit"), sandbox.home.join(".dsh/skills/kit")).unwrap();
    let plugin = sandbox.plugin();
    comes_to_list(&plugin, &["live 1"]);
    symlink("v2", sandbox.root.join("next")).unwrap();
    fs::rename(sandbox.root.join("next"), sandbox.root.join("current")).unwrap();
    comes_to_list(&plugin, &["live 2"]);
    fs::rename(sandbox.root.join("v2"), sandbox.root.join("old")).unwrap();
    for description in ["live 3", "live 4"] {
        sandbox.skill("v2/skills/kit", description);
        comes_to_list(&plugin, &[description]);
    }
}

#[test]
fn says_when_the_settings_stop_loading_and_when_they_load_again() {
    let sandbox = Sandbox::new();
    let notices = Arc::new(Mutex::new(0));
    let count = notices.clone();
    let plugin =
        sandbox.plugin_with(move |event| *count.lock() += usize::from(matches!(event, Event::ConfigChanged {})));
    comes_to_list(&plugin, &[]);
    for (expected, text) in [(1, "{\"strict\": tru"), (2, "{}")] {
        fs::rename(sandbox.write("next.json", text), sandbox.state().join("config.json")).unwrap();
        eventually(text, || *notices.lock() == expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn follows_a_chain_of_links_whose_end_comes_and_goes() {
    use std::os::unix::fs::symlink;
    for (link, end) in
        [("home/.claude", ""), ("home/.claude/skills", "/skills"), ("home/.claude/skills/kit", "/skills/kit")]
    {
        let sandbox = Sandbox::new();
        let at = |path: &str| sandbox.root.join(path);
        fs::create_dir_all(at(link).parent().unwrap()).unwrap();
        fs::create_dir(at("links")).unwrap();
        symlink(at(&format!("links/current{end}")), at(link)).unwrap();
        let plugin = sandbox.plugin();
        comes_to_list(&plugin, &[]);
        symlink("../dotfiles/v1", at("links/current")).unwrap();
        comes_to_list(&plugin, &[]);
        for description in ["live at last", "live again"] {
            sandbox.skill("dotfiles/v1/skills/kit", description);
            comes_to_list(&plugin, &[description]);
            fs::remove_dir_all(at("dotfiles")).unwrap();
            comes_to_list(&plugin, &[]);
        }
        sandbox.skill("v2/skills/kit", "live elsewhere");
        symlink("../v2", at("links/next")).unwrap();
        fs::rename(at("links/next"), at("links/current")).unwrap();
        comes_to_list(&plugin, &["live elsewhere"]);
    }
}
