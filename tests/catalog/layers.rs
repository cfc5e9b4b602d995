//! Data flows one way.

use std::{fs, path::Path};

use regex::Regex;

/// A module may use only those before it.
const ORDER: &[&str] = &[
    "nearest",
    "error",
    "text",
    "json",
    "cancel",
    "environment",
    "disk",
    "process",
    "git",
    "frontmatter",
    "config",
    "ledger",
    "search",
    "skill",
    "sources",
    "memory",
    "catalog",
    "ops",
    "stdio",
    "mcp",
    "cli",
    "node",
];

/// The first name of each path in a `crate::…` or `crate::{…}`.
fn modules_used(source: &str) -> Vec<String> {
    let (inner, first) = (Regex::new(r"::\{[^{}]*\}").unwrap(), Regex::new(r"(?:^|,)\s*(\w+)").unwrap());
    let paths = source.split("crate::").skip(1).map(|rest| match rest.strip_prefix('{') {
        Some(group) => (0..4)
            .fold(group[..group.find("};").unwrap()].to_owned(), |group, _| inner.replace_all(&group, "").into_owned()),
        None => rest.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect(),
    });
    paths.flat_map(|paths| first.captures_iter(&paths).map(|found| found[1].to_owned()).collect::<Vec<_>>()).collect()
}

#[test]
fn no_module_uses_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let rank = |name: &str| {
        ORDER.iter().position(|module| *module == name).unwrap_or_else(|| panic!("`{name}` has no place in the order"))
    };
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .flatten()
        .filter(|file| file.path().extension().is_some_and(|suffix| suffix == "rs"));
    let mut upward = Vec::new();
    for file in files.filter(|file| !["lib.rs", "main.rs"].map(Into::into).contains(&file.file_name().to_owned())) {
        let own =
            file.path().strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let used = modules_used(&fs::read_to_string(file.path()).unwrap());
        upward.extend(
            used.iter()
                .filter(|name| rank(name) > rank(own))
                .map(|name| format!("{} uses {name}", file.path().display())),
        );
    }
    assert_eq!(upward, [""; 0]);
}
