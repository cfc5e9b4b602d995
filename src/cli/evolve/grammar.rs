//! One grammar for `/evolve …`, which comes as one typed line, and `repertoire evolve …`, which a shell has split.
//! Both become ordinary arguments here, so that no title or content is ever taken for an option.

use std::{borrow::Borrow, ffi::OsString};

use clap::Command;

const SEPARATOR: &str = "::";
/// What the same keys give under a Chinese input method.
const WIDE_SEPARATOR: &str = "：：";
const HELP: [&str; 2] = ["--help", "-h"];
/// The program's own options, and whether each takes a value.
const GLOBAL: [(&str, bool); 3] = [("--json", false), ("--config", true), ("--home", true)];

/// Any other command line comes back as it is.
pub fn arrange<P: Borrow<Command>>(arguments: Vec<OsString>, program: impl FnOnce() -> P) -> Vec<OsString> {
    let at = globals_at(&arguments);
    let rest = arguments.get(at + 1..).filter(|_| arguments[at] == "evolve");
    let Some(mut rest) = rest.and_then(|rest| rest.iter().map(|word| word.to_str()).collect::<Option<Vec<&str>>>())
    else {
        return arguments;
    };
    let mut arranged = arguments[..=at].to_vec();
    arranged.extend(rest.drain(..globals_at(&rest).min(rest.len())).map(OsString::from));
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
    let Some(evolve) = program.borrow().find_subcommand("evolve") else { return arguments };
    arranged.extend(sort(evolve, words, content).into_iter().map(OsString::from));
    arranged
}

/// How many of the first words are the program's own options: one more than there are, if the last lacks its value.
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
    match separate(line).filter(|_| takes_content(&words)) {
        Some((head, content)) => (split_line(head).0, Some(content.trim_start().into())),
        None => (words, None),
    }
}

fn split_words(words: &[&str]) -> (Vec<String>, Option<String>) {
    let mut head: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
    let inside = || words.iter().position(|word| separate(word).is_some()).filter(|_| takes_content(&head));
    let Some(at) = words.iter().position(|word| *word == SEPARATOR).or_else(inside) else { return (head, None) };
    let (before, after) = words[at].split_once(" :: ").or(separate(words[at])).unwrap_or_default();
    head.truncate(at);
    head.extend((!before.is_empty()).then(|| before.to_owned()));
    let content =
        Some(after.trim_start()).filter(|after| !after.is_empty()).into_iter().chain(words[at + 1..].iter().copied());
    (head, Some(content.collect::<Vec<_>>().join(" ")))
}

/// What stands before the first separator, and after it.
fn separate(text: &str) -> Option<(&str, &str)> {
    [SEPARATOR, WIDE_SEPARATOR].into_iter().filter_map(|sign| text.split_once(sign)).min_by_key(|(head, _)| head.len())
}

fn takes_content(words: &[String]) -> bool {
    words.first().is_some_and(|first| ["remember", "update", "skill"].contains(&first.as_str()))
}

/// Each name that an option of the command goes by, and whether it takes a value.
fn options(command: &Command) -> Vec<(String, bool)> {
    let own = command.get_arguments().flat_map(|option| {
        let names = option.get_long().into_iter().chain(option.get_all_aliases().unwrap_or_default());
        names.map(|name| (format!("--{name}"), option.get_action().takes_values()))
    });
    let shared = GLOBAL.into_iter().chain(HELP.map(|name| (name, false)));
    own.chain(shared.map(|(name, takes_value)| (name.into(), takes_value))).collect()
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
        let takes = |ids: &[&str]| command.get_positionals().any(|words| ids.contains(&words.get_id().as_str()));
        let (options, name) = (options(command), word.split('=').next().unwrap_or_default());
        let is_like = |known: &str| name.starts_with("--") && name.len() > 3 && strsim::osa_distance(known, name) == 1;
        let exact = options.iter().find(|(known, _)| known == name);
        let option = exact.or_else(|| options.iter().find(|(known, _)| is_like(known)));
        let takes_value = name == word && option.is_some_and(|(_, takes_value)| *takes_value);
        // "npm install --global breaks nvm" and "Use df -h" are titles. The first free word is the kind.
        let goes_on = words.as_slice().get(usize::from(takes_value)).is_some_and(|next| !next.starts_with("--"));
        let is_in_title = takes(&["title"]) && content.is_some() && (free.len() > 1 && goes_on || HELP.contains(&name));
        match option {
            Some(_) if is_in_title => free.push(word),
            Some(_) if takes_value => sorted.push(words.next().map_or(word.clone(), |value| format!("{word}={value}"))),
            Some(_) => sorted.push(word),
            None if word == "--" && free.is_empty() => free.extend(&mut words),
            None if command.has_subcommands() || word.starts_with('-') && !takes(&["title", "query", "value"]) => {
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

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use clap::{ArgMatches, CommandFactory};
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    use super::*;
    use crate::cli::Arguments;

    /// Builds the command line's description once, which is most of what a parse costs.
    fn parser() -> impl Fn(&[&str]) -> Option<ArgMatches> {
        let (program, built) = (Arguments::command(), RefCell::new(Arguments::command().no_binary_name(true)));
        move |words| {
            let arranged = arrange(["evolve"].iter().chain(words).map(OsString::from).collect(), || &program);
            built.borrow_mut().try_get_matches_from_mut(arranged).ok()
        }
    }

    fn title_and_content(matches: Option<ArgMatches>) -> Option<(String, String)> {
        let mut remember = matches?.remove_subcommand()?.1.remove_subcommand()?.1;
        let title: Vec<String> = remember.remove_many("title")?.collect();
        Some((title.join(" "), remember.remove_one("content")?))
    }

    /// PROPTEST_CASES asks for more cases.
    fn seeded() -> ProptestConfig {
        ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
    }

    const PIECE: &str =
        "::|：：|--|--tag|--json|--home|--config=|--expires=|--merge|--global|-h|\"|'|-|=|\n|。|é|[a-z0-9]{1,3}|\\PC";

    #[test]
    fn no_line_crashes_it() {
        let commands = ["remember note", "update", "search", "skill draft", "skill", "config set", "rollback", ""];
        let parse = parser();
        proptest!(seeded(), |(command in select(commands.to_vec()), pieces in vec((PIECE, " ?"), 0..8))| {
            let typed: String = pieces.iter().map(|(piece, gap)| format!("{piece}{gap}")).collect();
            parse(&[&format!("{command} {typed}")]);
            parse(&command.split_whitespace().chain(pieces.iter().map(|(piece, _)| &**piece)).collect::<Vec<_>>());
        });
    }

    #[test]
    fn a_title_and_its_content_come_through_whole() {
        let word = "[a-z]{1,3}|don't|std::vec|发布|-f|--force|(--global|--json|--tags|--home|--help|-h) to it";
        let parse = parser();
        proptest!(seeded(), |(title in vec(word, 0..4), pieces in vec((PIECE, " ?"), 0..8))| {
            let title = format!("Use {}", title.join(" ")).trim_end().to_owned();
            let content: String = pieces.iter().map(|(piece, gap)| format!("{piece}{gap}")).collect();
            let content = format!("a {content}z");
            let line = format!("remember note {title} --tag t :: {content}");
            let words = ["remember", "note"].into_iter().chain(title.split(' ')).chain(["::", &content]);
            for words in [vec![&*line], words.collect()] {
                prop_assert_eq!(title_and_content(parse(&words)), Some((title.clone(), content.clone())));
            }
        });
    }

    #[test]
    fn reads_a_line_as_it_was_meant() {
        let parse = parser();
        for (line, title, content) in [
            ("remember note Use df -h :: c", "Use df -h", "c"),
            ("remember note --global t --tags a,b :: c", "t", "c"),
            ("remember note 标题：：用 std::vec", "标题", "用 std::vec"),
            ("remember note 标题 ：： 内容", "标题", "内容"),
        ] {
            for words in [vec![line], line.split(' ').collect()] {
                assert_eq!(title_and_content(parse(&words)), Some((title.into(), content.into())), "{words:?}");
            }
        }
        assert!(parse(&["--home"]).is_none());
    }
}
