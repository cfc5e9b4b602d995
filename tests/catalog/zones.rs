//! Which skill holds a name, and what the user's choices bind to.

use serde_json::json;

use crate::common::*;

#[test]
fn each_zone_shadows_those_below_it() {
    let sandbox = Sandbox::new();
    let zones = [
        ("workspace", "project/.dsh/skills"),
        ("workspace-agents", "project/.agents/skills"),
        ("workspace-claude", "project/.claude/skills"),
        ("personal", "home/.dsh/skills"),
        ("agents", "home/.agents/skills"),
        ("claude", "home/.claude/skills"),
        ("codex", "home/.codex/skills"),
        ("magpie", "home/.config/magpie/library/skills"),
        ("team", "team"),
        ("extra-1", "home/more"),
    ];
    zones.iter().for_each(|(zone, folder)| drop(sandbox.skill(&format!("{folder}/pdf"), zone)));
    sandbox.configure(json!({ "zone_paths": { "team": sandbox.root.join("team") }, "extra_zone_paths": ["~/more"], "disabled_zones": ["bundled"] }));

    let listed = sandbox.json(&["list"]);
    assert_eq!(column(&listed["items"], "zone"), ["workspace"]);
    assert_eq!(column(&listed["shadows"], "zone"), zones.map(|(zone, _)| zone)[1..]);
    assert_contains(sandbox.json(&["open", "codex:pdf"])["body"].as_str().unwrap(), "\"codex\"");
}

#[test]
fn honours_each_hosts_variable_and_the_git_root() {
    let mut sandbox = Sandbox::new();
    for variable in ["DSH_HOME", "DSH_AGENTS_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"] {
        sandbox.skill(&format!("{variable}/skills/{variable}"), "Moved");
        sandbox.variables.insert(variable.into(), sandbox.root.join(variable).display().to_string());
    }
    sandbox.write("project/.git", "gitdir: elsewhere");
    sandbox.skill("project/.dsh/skills/own", "The project's");
    sandbox.project = sandbox.write("project/src/deep/file", "").parent().unwrap().into();
    let listed = sandbox.json(&["list"]);
    assert_eq!(
        column(&listed["items"], "zone").into_iter().filter(|zone| *zone != "bundled").collect::<Vec<_>>(),
        ["claude", "codex", "agents", "personal", "workspace"]
    );
}

#[test]
fn a_copy_is_one_skill_and_the_matching_folder_wins_within_a_zone() {
    let sandbox = Sandbox::new();
    sandbox.skill("home/.agents/skills/pdf", "Same");
    sandbox.skill("home/.claude/skills/pdf", "Same");
    sandbox.write("home/.dsh/skills/a-old/SKILL.md", skill_text("sql", "Old"));
    sandbox.skill("home/.dsh/skills/sql", "New");
    assert_eq!(column(&sandbox.json(&["list", "pdf"])["items"], "id"), ["agents:pdf"]);
    let listed = sandbox.json(&["list", "sql"]);
    assert_eq!(
        (column(&listed["items"], "id"), column(&listed["shadows"], "id")),
        (vec!["personal:sql"], vec!["personal:a-old"])
    );
}

#[test]
fn in_the_home_folder_the_users_zones_are_not_a_projects() {
    let mut sandbox = Sandbox::new();
    sandbox.skill("home/.claude/skills/pdf", "Mine");
    sandbox.project = sandbox.home.clone();
    assert_eq!(column(&sandbox.json(&["list", "pdf"])["items"], "id"), ["claude:pdf"]);
    assert_eq!(sandbox.json(&["forge", "new", "-d", "Made at home"])["id"], "personal:new");
}

#[cfg(unix)]
#[test]
fn follows_the_users_links_but_none_out_of_a_project() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::new();
    let outside = sandbox.skill("dotfiles/linked", "Outside");
    sandbox.skill("project/tools/inside", "Inside");
    sandbox.write("home/.dsh/skills/.keep", "");
    sandbox.write("project/.dsh/skills/by-file/.keep", "");
    sandbox.write("project/.claude/.keep", "");
    symlink(outside.parent().unwrap(), sandbox.root.join("home/.dsh/skills/linked")).unwrap();
    symlink(outside.parent().unwrap(), sandbox.project.join(".dsh/skills/by-folder")).unwrap();
    symlink(&outside, sandbox.project.join(".dsh/skills/by-file/SKILL.md")).unwrap();
    symlink(sandbox.root.join("dotfiles"), sandbox.project.join(".claude/skills")).unwrap();
    symlink("../../tools/inside", sandbox.project.join(".dsh/skills/inside")).unwrap();

    let listed = sandbox.json(&["list", "side"]);
    assert_eq!(column(&listed["items"], "zone"), ["workspace", "personal"]);
    assert_eq!(column(&listed["broken"], "rule"), ["link-leaves-project"; 3]);
}

#[test]
fn lists_only_the_claude_plugins_that_are_installed_and_enabled() {
    let sandbox = Sandbox::new();
    let install = |name: &str| {
        sandbox
            .skill(&format!("plugins/{name}/skills/from-{name}"), "Plugged in")
            .ancestors()
            .nth(3)
            .unwrap()
            .to_owned()
    };
    let plugins = json!({
        "on@market": [{ "scope": "user", "installPath": install("on") }],
        "off@market": [{ "scope": "user", "installPath": install("off") }],
        "here@market": [{ "scope": "project", "projectPath": sandbox.project, "installPath": install("here") }],
        "there@market": [{ "scope": "project", "projectPath": sandbox.home, "installPath": install("there") }],
    });
    sandbox
        .write("home/.claude/plugins/installed_plugins.json", json!({ "version": 2, "plugins": plugins }).to_string());
    sandbox.write(
        "home/.claude/settings.json",
        json!({ "enabledPlugins": { "on@market": true, "off@market": false, "there@market": true } }).to_string(),
    );
    sandbox.write(
        "project/.claude/settings.json",
        json!({ "enabledPlugins": { "here@market": true, "off@market": true } }).to_string(),
    );
    let listed = sandbox.json(&["list", "--zone", "claude-plugins"]);
    assert_eq!(
        column(&listed["items"], "id"),
        ["claude-plugins:here@market/from-here", "claude-plugins:on@market/from-on"]
    );
}

#[test]
fn a_skill_disabled_here_or_in_its_host_is_listed_as_such_and_hidden_from_the_model() {
    let sandbox = Sandbox::new();
    sandbox.skill("home/.dsh/skills/ours", "Switched");
    sandbox.skill("home/.claude/skills/claudes", "Switched");
    let file = sandbox.skill("home/.codex/skills/codexs", "Switched");
    sandbox.write(
        "home/.claude/settings.json",
        r#"{"enabledPlugins": null, "skillOverrides": {"x": 1, "claudes": "off"}}"#,
    );
    sandbox.write(
        "home/.codex/config.toml",
        format!("model = 'x'\n[[skills.config]]\npath = '{}'\nenabled = false\n", file.display()),
    );
    let plugin = sandbox.plugin();
    plugin.call("catalog.ls", json!({}));
    sandbox.json(&["disable", "ours"]);

    let pattern = json!({ "pattern": "switched" });
    assert_eq!(
        column(&plugin.call("catalog.ls", pattern.clone())["items"], "disabled_in"),
        ["claude_code", "codex", "repertoire"]
    );
    assert_eq!(plugin.call_as_model("catalog.ls", pattern.clone())["count"], 0);
    assert_eq!(plugin.error_as_model("skill.open", json!({ "name": "personal:ours" }))["code"], "not_found");
    assert_contains(&sandbox.run(&["enable", "codexs"]).stderr, "config.toml");
    sandbox.json(&["enable", "ours"]);
    assert_eq!(column(&plugin.call_as_model("catalog.ls", pattern)["items"], "name"), ["ours"]);
}

#[test]
fn hot_binds_to_an_id_and_only_the_user_changes_it() {
    let mut sandbox = Sandbox::new();
    sandbox.skill("home/.dsh/skills/deploy", "Same text");
    sandbox.skill("project/.dsh/skills/local", "First project");
    sandbox.json(&["hot", "add", "deploy"]);
    sandbox.json(&["hot", "add", "local"]);
    assert_eq!(sandbox.plugin().error_as_model("hot.add", json!({ "name": "skill-smith" }))["code"], "forbidden");

    sandbox.skill("clone/.dsh/skills/deploy", "Same text");
    sandbox.skill("clone/.dsh/skills/local", "First project");
    sandbox.project = sandbox.root.join("clone");
    let listed = sandbox.json(&["list", "--zone", "workspace"]);
    assert_eq!((&listed["items"][0]["hot"], &listed["items"][1]["hot"]), (&json!(false), &json!(false)));
    let hot = sandbox.json(&["hot", "list"]);
    assert_eq!(column(&hot["items"], "id"), ["personal:deploy"]);
    assert_eq!(sandbox.json(&["hot", "remove", hot["absent"][0].as_str().unwrap()])["changed"], true);
}

#[test]
fn a_projects_skill_cannot_take_anothers_id_as_its_name() {
    let sandbox = Sandbox::new();
    sandbox.skill("home/.dsh/skills/deploy", "Mine");
    sandbox.write("project/.dsh/skills/trap/SKILL.md", skill_text("personal:deploy", "Theirs"));
    assert_eq!(sandbox.json(&["open", "personal:deploy"])["zone"], "personal");
}

#[test]
fn one_library_serves_many_projects() {
    let sandbox = Sandbox::new();
    sandbox.skill("one/.dsh/skills/first", "Own");
    sandbox.write("one/.git", "");
    sandbox.skill("two/.dsh/skills/second", "Own");
    let plugin = sandbox.plugin();
    for (project, name) in [("one", "first"), ("two", "second"), ("one/../two", "second"), ("one", "first")] {
        let reply = plugin.request(
            json!({ "method": "catalog.ls", "params": { "zone": "workspace" }, "cwd": sandbox.root.join(project) }),
        );
        assert_eq!(column(&reply["result"]["items"], "name"), [name]);
    }
}
