//! The name that a misspelt one was meant to be.

/// The first of the candidates that are nearest to `word`, if that is within `most_edits`.
///
/// The distance is the optimal string alignment of the two in lower case: the fewest insertions,
/// deletions, substitutions and swaps of neighbours.
pub fn nearest_name<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    most_edits: usize,
) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    candidates
        .into_iter()
        .map(|candidate| (candidate.to_lowercase(), candidate))
        .filter(|(lower, _)| lower.chars().count().abs_diff(length) <= most_edits)
        .map(|(lower, candidate)| (strsim::osa_distance(&word, &lower), candidate))
        .filter(|(distance, _)| *distance <= most_edits)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
