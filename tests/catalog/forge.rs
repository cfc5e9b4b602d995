//! Creating skills.

use serde_json::json;

use crate::common::*;

const DESCRIPTION: &str = "Draft replies to reviews. Use when a review comes in.";

#[test]
fn both_templates_are_clean_and_listed_at_once() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    for (name, template, has_folders) in
        [("small", "minimal", false), ("2048", "standard", true), ("no", "minimal", false)]
    {
        let params = json!({ "name": name, "description": DESCRIPTION, "template": template, "version": "1.0", "license": "MIT", "tags": ["a: b"] });
        let reply = plugin.request(json!({ "method": "skill.forge", "params": params }));
        assert_eq!(
            (&reply["result"]["findings"], column(&reply["events"], "name")),
            (&json!([]), vec!["skill.forged"]),
            "{reply}"
        );
        assert_eq!(
            ["scripts", "references", "assets"].map(|folder| sandbox
                .project
                .join(".dsh/skills")
                .join(name)
                .join(folder)
                .is_dir()),
            [has_folders; 3]
        );
    }
    assert_eq!(
        column(&plugin.call("catalog.ls", json!({ "zone": "workspace" }))["items"], "name"),
        ["2048", "no", "small"]
    );
}

#[test]
fn refuses_bad_names_and_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.dsh/skills/taken/notes.txt", "mine");
    sandbox.write("project/.dsh/skills/group/other/SKILL.md", skill_text("named", "Elsewhere in the zone"));
    let plugin = sandbox.plugin();
    for (name, description, code) in [
        ("Bad Name", DESCRIPTION, "invalid_params"),
        ("../up", DESCRIPTION, "invalid_params"),
        (&"x".repeat(65), DESCRIPTION, "invalid_params"),
        ("fine", " \n", "invalid_params"),
        ("fine", &"x".repeat(70_000), "invalid_params"),
        ("taken", DESCRIPTION, "conflict"),
        ("named", DESCRIPTION, "conflict"),
    ] {
        assert_eq!(
            plugin.error("skill.forge", json!({ "name": name, "description": description }))["code"],
            code,
            "{name}"
        );
    }
    assert_eq!(std::fs::read_dir(sandbox.project.join(".dsh/skills")).unwrap().count(), 2);
    assert_eq!(sandbox.read("project/.dsh/skills/taken/notes.txt"), "mine");
}

#[test]
fn a_failed_self_check_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.configure(json!({ "strict": true }));
    assert_contains(&sandbox.run(&["forge", "brief", "-d", "Short"]).stderr, "description-short");
    assert!(!sandbox.project.join(".dsh").exists());
}

#[test]
fn a_model_forges_only_into_the_workspace_and_never_when_read_only() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    let params = json!({ "name": "kit", "description": DESCRIPTION, "zone": "personal" });
    assert_eq!(plugin.error_as_model("skill.forge", params.clone())["code"], "forbidden");
    assert_eq!(
        plugin.request(json!({ "method": "skill.forge", "params": params, "read_only": true }))["error"]["code"],
        "forbidden"
    );
    assert_eq!(plugin.call("skill.forge", params)["id"], "personal:kit");
}

#[cfg(unix)]
#[test]
fn does_not_write_through_a_link_that_leaves_the_project() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(&sandbox.home, sandbox.project.join(".dsh")).unwrap();
    assert_eq!(
        sandbox.plugin().error_as_model("skill.forge", json!({ "name": "kit", "description": DESCRIPTION }))["code"],
        "forbidden"
    );
    assert!(!sandbox.home.join("skills").exists());
}

#[test]
fn a_hosts_half_written_plan_is_rolled_back() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.plugin();
    sandbox.write("project/.dsh/skills/kit/scripts/.gitkeep", "");
    let error = plugin.error_as_model("skill.finish_forge", json!({ "name": "kit", "failure": "disk full" }));
    assert_contains(error["message"].as_str().unwrap(), "disk full");
    assert!(!sandbox.project.join(".dsh/skills/kit").exists());
}

#[test]
fn a_whole_skill_file_as_the_body_keeps_its_keys_under_one_frontmatter() {
    let sandbox = Sandbox::new();
    let (plugin, body) = (sandbox.plugin(), "---\nname: old\nDescription: Old.\nlicense: MIT\n---\n# Kit\n");
    plugin.call("skill.forge", json!({ "name": "kit", "description": "New.", "body": body }));
    assert_eq!(
        plugin.call("skill.open", json!({ "name": "kit" }))["body"],
        "---\nname: kit\ndescription: \"New.\"\nlicense: \"MIT\"\n---\n\n# Kit\n"
    );
}
