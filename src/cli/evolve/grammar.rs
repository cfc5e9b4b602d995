//! One grammar for `/evolve …`, which comes as one typed line, and `repertoire evolve …`, which a shell has split.
//! Both become ordinary arguments here, so that no title or content is ever taken for an option.

use std::ffi::OsString;

use clap::Command;

const SEPARATOR: &str = "::";
/// The program's own options, and whether each takes a value.
const GLOBAL: [(&str, bool); 3] = [("--json", false), ("--config", true), ("--home", true)];

/// Any other command line comes back as it is.
pub fn arrange(arguments: Vec<OsString>, program: fn() -> Command) -> Vec<OsString> {
    let at = globals_at(&arguments);
    let rest = arguments.get(at + 1..).filter(|_| arguments[at] == "evolve");
    let Some(mut rest) = rest.and_then(|rest| rest.iter().map(|word| word.to_str()).collect::<Option<Vec<&str>>>())
    else {
        return arguments;
    };
    let mut arranged = arguments[..=at].to_vec();
    arranged.extend(rest.drain(..globals_at(&rest)).map(OsString::from));
    // What a shell has split may end in the program's options. A typed line keeps its content whole.
    let is_content = |end: usize| rest[end - 1] == SEPARATOR;
    if let Some(end) = (1..rest.len()).find(|&end| !is_content(end) && globals_at(&rest[end..]) == rest.len() - end) {
        arranged.extend(rest.drain(end..).map(OsString::from));
    }
    let (words, content) = match rest[..] {
        [line] => split_line(line),
        _ => split_words(&rest),
    };
    let program = program();
    let Some(evolve) = program.find_subcommand("evolve") else { return arguments };
    arranged.extend(sort(evolve, words, content).into_iter().map(OsString::from));
    arranged
}

/// How many of the first words are the program's own options.
fn globals_at(words: &[impl AsRef<std::ffi::OsStr>]) -> usize {
    let mut at = 0;
    while let Some(word) = words.get(at).and_then(|word| word.as_ref().to_str()) {
        let Some((_, takes_value)) = GLOBAL.iter().find(|(name, _)| word.split('=').next() == Some(name)) else {
            break;
        };
        at += 1 + usize::from(*takes_value && !word.contains('='));
    }
    at
}

/// Quotes group words only where they plainly open and close, so that an apostrophe needs no care.
fn split_line(line: &str) -> (Vec<String>, Option<String>) {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty() {
        let closes = |quote: char| {
            let mut ends = rest.match_indices(quote).skip(1).map(|(at, _)| at);
            ends.find(|at| rest[at + 1..].chars().next().is_none_or(char::is_whitespace))
        };
        let plain = rest.find(char::is_whitespace).unwrap_or(rest.len());
        // A quote that closes only in the content was never meant to group the title.
        let has_content = |end: &usize| !rest[..*end].contains(" :: ") || rest[*end..].contains(SEPARATOR);
        let (word, end) = match rest.chars().next().filter(|c| "\"'".contains(*c)).and_then(closes).filter(has_content)
        {
            Some(end) => (&rest[1..end], end + 1),
            None if &rest[..plain] == SEPARATOR => {
                return (words, Some(rest[plain..].trim_start_matches([' ', '\t']).into()));
            }
            None => (&rest[..plain], plain),
        };
        words.push(word.to_owned());
        rest = rest[end..].trim_start();
    }
    match line.split_once(SEPARATOR).filter(|_| takes_content(&words)) {
        Some((head, content)) => (split_line(head).0, Some(content.trim_start().into())),
        None => (words, None),
    }
}

fn split_words(words: &[&str]) -> (Vec<String>, Option<String>) {
    let mut head: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
    let inside = || words.iter().position(|word| word.contains(SEPARATOR)).filter(|_| takes_content(&head));
    let Some(at) = words.iter().position(|word| *word == SEPARATOR).or_else(inside) else { return (head, None) };
    let (before, after) = words[at].split_once(" :: ").or(words[at].split_once(SEPARATOR)).unwrap_or_default();
    head.truncate(at);
    head.extend((!before.is_empty()).then(|| before.to_owned()));
    let content =
        Some(after.trim_start()).filter(|after| !after.is_empty()).into_iter().chain(words[at + 1..].iter().copied());
    (head, Some(content.collect::<Vec<_>>().join(" ")))
}

fn takes_content(words: &[String]) -> bool {
    words.first().is_some_and(|first| ["remember", "update", "skill"].contains(&first.as_str()))
}

/// The command's names, then its options, then `--` and its other words.
fn sort(mut command: &Command, words: Vec<String>, mut content: Option<String>) -> Vec<String> {
    let (mut sorted, mut free, mut words) = (Vec::new(), Vec::new(), words.into_iter());
    while let Some(word) = words.next() {
        if let Some(inner) = command.find_subcommand(&word) {
            command = inner;
            sorted.push(word);
            continue;
        }
        let own = command
            .get_arguments()
            .filter_map(|option| Some((format!("--{}", option.get_long()?), option.get_action().takes_values())));
        let options: Vec<_> = own
            .chain(
                GLOBAL.into_iter().chain([("--help", false), ("-h", false)]).map(|(name, value)| (name.into(), value)),
            )
            .collect();
        let name = word.split('=').next().unwrap_or_default();
        let is_typo = || options.iter().any(|(known, _)| name.len() > 3 && strsim::osa_distance(known, name) == 1);
        let takes_text =
            command.get_positionals().any(|words| ["title", "query", "value"].contains(&words.get_id().as_str()));
        match options.iter().find(|(known, _)| known == name) {
            Some((_, true)) if name == word => {
                sorted.push(words.next().map_or(word.clone(), |value| format!("{word}={value}")))
            }
            Some(_) => sorted.push(word),
            None if word == "--" && free.is_empty() => free.extend(&mut words),
            None if command.has_subcommands()
                || word.starts_with('-') && (!takes_text || word.starts_with("--") && is_typo()) =>
            {
                sorted.push(word)
            }
            None => free.push(word),
        }
    }
    if command.get_arguments().any(|option| option.get_id() == "content") {
        sorted.extend(content.take().map(|content| format!("--content={content}")));
    }
    free.extend(content.into_iter().flat_map(|content| [SEPARATOR.to_owned(), content]));
    sorted.extend((!free.is_empty()).then(|| "--".to_owned()));
    [sorted, free].concat()
}
