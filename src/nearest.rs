//! What a mistyped word most likely meant.

pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.chars().take(200).collect::<String>().to_lowercase();
    let length = typed.chars().count();
    let allowed = length.div_ceil(3);
    candidates
        .into_iter()
        .filter_map(|candidate| {
            let folded = candidate.to_lowercase();
            let gap = folded.chars().count().abs_diff(length);
            let distance = if gap <= allowed { strsim::osa_distance(&typed, &folded) } else { gap };
            let is_part = length >= 3 && folded.contains(&typed);
            (distance <= allowed || is_part).then_some((distance, candidate))
        })
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_what_is_near() {
        assert_eq!(nearest("pfd", ["docx", "pdf"]), Some("pdf"));
        assert_eq!(nearest("smith", ["skill-smith", "pdf"]), Some("skill-smith"));
        assert_eq!(nearest("kubernetes", ["docx", "pdf"]), None);
    }
}
