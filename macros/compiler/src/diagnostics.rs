//! The mistakes found in a model, each tied to the tokens that it concerns.

use leastaction_symbolic::nearest_name;
use rustc_hash::FxHashSet;

/// A run of tokens, by their places in the input. Unlike a `Span`, it can be compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Site {
    pub first: usize,
    pub last: usize,
    /// For a site that is kept to be blamed later, the use of a part in which it was met.
    pub instance: usize,
}

impl Site {
    pub fn at(token: usize) -> Self {
        Self::between(token, token)
    }

    pub fn between(first: usize, last: usize) -> Self {
        Self { first, last, instance: 0 }
    }

    /// From the start of `self` to the end of `other`.
    pub fn to(self, other: Self) -> Self {
        Self { last: other.last, ..self }
    }
}

/// One compile error, or one warning.
#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    pub site: Site,
    pub message: String,
}

/// Every mistake so far. A site is blamed once, however many turns of a loop pass over it.
#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    mistakes: Vec<Mistake>,
    blamed: FxHashSet<Site>,
}

impl Diagnostics {
    /// More than this would bury the first ones, and take rustc long to print.
    const MOST: usize = 100;

    pub fn report(&mut self, site: Site, message: impl Into<String>) {
        if !self.is_blamed(site) {
            self.blamed.insert(site);
            self.mistakes.push(Mistake { site, message: message.into() });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.mistakes.is_empty()
    }

    /// Whether a report on this site would be dropped.
    pub fn is_blamed(&self, site: Site) -> bool {
        self.mistakes.len() >= Self::MOST || self.blamed.contains(&site)
    }

    /// The mistakes in the order of the source.
    pub fn into_sorted(mut self) -> Vec<Mistake> {
        self.mistakes.sort_by_key(|mistake| mistake.site);
        self.mistakes
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn likeliest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let length = word.chars().count();
    // Any letter is one edit from any other, so a single one matches only its other case.
    let most_edits = if length == 1 { 0 } else { (length / 3).clamp(1, 4) };
    let others = candidates.into_iter().filter(|candidate| *candidate != word && length <= 64);
    nearest_name(word, others, most_edits)
}

/// `1 argument`, `2 arguments`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_finds_its_name_and_a_stranger_finds_none() {
        let names = ["length", "stiffness", "x", "R"];
        assert_eq!(likeliest("lenght", names), Some("length"));
        assert_eq!(likeliest("Stifness", names), Some("stiffness"));
        assert_eq!(likeliest("r", names), Some("R"));
        assert_eq!(likeliest("y", names), None);
        assert_eq!(likeliest("width", names), None);
    }
}
