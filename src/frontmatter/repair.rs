//! Quoting the values that people type as prose and YAML refuses: `Use when: …`, `@scope/name`, stray quotes.

use super::{FaultKind, as_yaml, yaml};

/// The YAML with each such value quoted, on the same lines as before, and those lines counted from 0.
pub(super) fn quote_invalid_values(yaml: &str) -> (String, Vec<usize>) {
    let lines: Vec<&str> = crate::text::lines(yaml).collect();
    let (mut repaired, mut changed, mut at) = (String::new(), Vec::new(), 0);
    while at < lines.len() {
        let Some((head, value, column)) = split_value(lines[at]) else {
            repaired.extend([lines[at], "\n"]);
            at += 1;
            continue;
        };
        let below = &lines[at + 1..];
        let wrapped = &below[..below.iter().take_while(|line| line.trim().is_empty() || indent(line) > column).count()];
        if is_prose(value, wrapped, yaml) {
            let words =
                wrapped.iter().map(|line| line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'));
            let joined = words.fold(value.to_owned(), |text, line| text + " " + line);
            repaired.extend([head.trim_end(), " ", &as_yaml(&joined.into()), &"\n".repeat(wrapped.len() + 1)]);
            changed.push(at);
        } else {
            repaired.extend([head, " ", value, "\n"].into_iter().chain(wrapped.iter().flat_map(|line| [*line, "\n"])));
            // Text pasted from a page or a chat may have another kind of space after the colon.
            changed.extend((head.ends_with(':') && !lines[at][head.len()..].starts_with([' ', '\t'])).then_some(at));
        }
        at += wrapped.len() + 1;
    }
    (repaired, changed)
}

fn is_prose(value: &str, wrapped: &[&str], whole: &str) -> bool {
    let is_alias = value.strip_prefix('*').is_some_and(|name| !name.is_empty() && whole.contains(&format!("&{name}")));
    // A deeper `key:` line may be a slip of indentation, which is not ours to guess at.
    if is_alias || wrapped.iter().any(|line| key_length(line.trim_start()).is_some()) {
        return false;
    }
    yaml::pairs(&format!("key: {value}\n{}", wrapped.join("\n")))
        .is_err_and(|fault| fault.kind == FaultKind::InvalidYaml)
}

/// Splits `  - key: value` before the value, and gives the column that further lines of the value must pass.
fn split_value(line: &str) -> Option<(&str, &str, usize)> {
    let (mut start, mut column) = (indent(line), None);
    if line[start..].starts_with("- ") {
        column = Some(start);
        start += 1 + indent(&line[start + 1..]);
    }
    if let Some(length) = key_length(&line[start..]) {
        column = Some(start);
        start += length;
    }
    let (head, value) = (&line[..start], line[start..].trim());
    let opens_block = value.is_empty() || value.starts_with('#') || (value.starts_with('&') && !value.contains(' '));
    column.filter(|_| !opens_block).map(|column| (head, value, column))
}

/// The length of a leading `key:`, where the key is one word.
fn key_length(text: &str) -> Option<usize> {
    let (key, rest) = text.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    (is_word && (rest.is_empty() || rest.starts_with(char::is_whitespace))).then_some(text.len() - rest.len())
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
