//! Where settings come from, and what a wrong one gets.

use serde_json::{Value, json};

use crate::common::*;

fn setting(shown: &Value, key: &str) -> (Value, Value) {
    let found = shown["settings"].as_array().unwrap().iter().find(|setting| setting["key"] == key).unwrap();
    (found["value"].clone(), found["origin"].clone())
}

#[test]
fn variables_beat_the_file_which_beats_the_defaults() {
    let mut sandbox = Sandbox::new();
    sandbox.write(
        "home/.dsh/repertoire/config.json",
        "\u{feff}{\r\n \"max_body_lines\": 7, \"max_scan_depth\": 3\r\n}\r\n",
    );
    sandbox.write("project/config.json", r#"{"strict": true}"#);
    sandbox.write("project/.dsh/repertoire/config.json", r#"{"strict": true}"#);
    sandbox.variables.insert("REPERTOIRE_MAX_SCAN_DEPTH".into(), "4".into());
    let shown = sandbox.json(&["config", "show"]);
    assert_eq!(setting(&shown, "strict"), (json!(false), json!("default")));
    assert_eq!(setting(&shown, "max_body_lines"), (json!(7), json!("file")));
    assert_eq!(setting(&shown, "max_scan_depth"), (json!(4), json!("environment")));
    assert_eq!(
        setting(&sandbox.json(&["config", "show", "--config", "config.json"]), "strict"),
        (json!(true), json!("file"))
    );
}

#[test]
fn a_wrong_setting_is_an_error_that_says_what_was_meant() {
    let mut sandbox = Sandbox::new();
    for (text, said) in [
        (r#"{"max_scan_dept": 3}"#, "did you mean `max_scan_depth`?"),
        (r#"{"strict": "yes please"}"#, "`strict`: invalid type"),
        (r#"{"max_scan_depth": "two"}"#, "expected a whole number"),
        (r#"{"disabled_zones": "claude"}"#, "expected a list"),
        (r#"{"max_scan_depth": 0}"#, "must be from 1 to 16"),
        (r#"{"disabled_zones": ["cluade"]}"#, "did you mean `claude`?"),
        (r#"{"version": 2}"#, "upgrade"),
        ("{\n\"strict\": tru", "line 2"),
        ("[]", "one JSON object"),
    ] {
        sandbox.write("home/.dsh/repertoire/config.json", text);
        let ran = sandbox.run(&["list"]);
        assert_eq!((ran.code, ran.stdout.as_str()), (1, ""));
        assert_contains(&ran.stderr, said);
    }
    sandbox.configure(json!({}));
    assert_contains(&sandbox.run(&["--config", "absent.json", "list"]).stderr, "absent.json");
    sandbox.variables.insert("REPERTOIRE_PEEK_CAP_BYTES".into(), "lots".into());
    assert_contains(&sandbox.run(&["list"]).stderr, "REPERTOIRE_PEEK_CAP_BYTES");
}

#[test]
fn a_saved_setting_takes_effect_at_once_and_a_wrong_one_is_not_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.dsh/skills/kit/GUIDE.md", skill_text("kit", "Under another marker"));
    let plugin = sandbox.plugin();
    let count = || plugin.call("catalog.ls", json!({ "zone": "personal" }))["count"].clone();
    assert_eq!(count(), 0);
    plugin.call("config.set", json!({ "key": "marker", "value": "GUIDE.md" }));
    assert_eq!(count(), 1);
    for (key, value) in [("marker", "a/b"), ("strict", "maybe"), ("strcit", "true")] {
        let error = plugin.error("config.set", json!({ "key": key, "value": value }));
        assert_eq!(error["code"], "invalid_config");
        assert!(!error["message"].as_str().unwrap().contains("config.json"), "the file is not at fault: {error}");
    }
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read(sandbox.state().join("config.json"))).unwrap(),
        json!({ "version": 1, "marker": "GUIDE.md" })
    );
    sandbox.json(&["config", "unset", "marker"]);
    assert_eq!(count(), 0);
}
