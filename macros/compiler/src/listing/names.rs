//! The spelling of each symbol in each notation.

use crate::mechanism::Mechanism;
use leastaction_symbolic::{Expr, Graph, Notation, Printed, Printer};
use rustc_hash::{FxHashMap, FxHashSet};

/// The Greek letters that LaTeX has commands for, and their names in the same order.
const GREEK: &str = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ";
const GREEK_NAMES: &str = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi \
    rho sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega";

/// Python's keywords, and the names that the program itself defines.
const RESERVED: &str = "False None True and as assert async await break class continue def del elif \
    else except finally for from global if import in is lambda nonlocal not or pass raise return try \
    while with yield sp print __name__ __debug__ M f L Q q q_dot rates parameters constraints momenta \
    _state _rate";

/// Prints the expressions of one model in one notation.
pub(super) struct Names {
    notation: Notation,
    spellings: FxHashMap<Expr, String>,
    /// What the names of shared parts begin with, which no symbol's does.
    prefix: String,
}

impl Names {
    /// Names for every symbol under `roots`, and for the model's own.
    pub fn new(mechanism: &mut Mechanism, notation: Notation, roots: &[Expr]) -> Self {
        let mut roots = roots.to_vec();
        roots.push(mechanism.time);
        roots.extend(mechanism.parameters.iter().map(|parameter| parameter.symbol));
        roots.extend(
            mechanism.coordinates.iter().flat_map(|q| [q.position, q.velocity, q.acceleration]),
        );
        let graph = &mut mechanism.graph;
        roots.extend(
            mechanism.states.iter().flat_map(|x| [x.symbol, graph.time_derivative(x.symbol)]),
        );
        let mut taken: FxHashSet<String> = FxHashSet::default();
        if notation == Notation::Python {
            taken.extend(RESERVED.split_whitespace().map(str::to_owned));
        }
        let mut spellings = FxHashMap::default();
        for symbol in graph.symbols_in(&roots) {
            let mut spelling = match notation {
                Notation::Text => plain(graph, symbol),
                Notation::Latex => latex(graph, symbol),
                Notation::Python => python(&plain(graph, symbol)),
            };
            while !taken.insert(spelling.clone()) && notation == Notation::Python {
                spelling.push('_');
            }
            spellings.insert(symbol, spelling);
        }
        let is_free = |prefix: &String| !taken.iter().any(|name| is_numbered(name, prefix));
        let prefixes = (1..).flat_map(|count| ["u", "w", "z"].map(|letter| letter.repeat(count)));
        let prefix = prefixes.into_iter().find(is_free).expect("the symbols are finitely many");
        Self { notation, spellings, prefix }
    }

    pub fn symbol(&self, symbol: Expr) -> &str {
        &self.spellings[&symbol]
    }

    pub fn print(&self, graph: &mut Graph, roots: &[Expr]) -> Printed {
        let part = |number: usize| match self.notation {
            Notation::Latex => format!("{}_{{{number}}}", self.prefix),
            _ => format!("{}{number}", self.prefix),
        };
        let symbol = |_: &Graph, symbol| self.symbol(symbol).to_owned();
        Printer { notation: self.notation, symbol: &symbol, part: &part }.print(graph, roots)
    }
}

/// Whether a name is a prefix and then a number, in any of the notations.
fn is_numbered(name: &str, prefix: &str) -> bool {
    let rest = name.strip_prefix(prefix).map(|rest| rest.trim_matches(['_', '{', '}']));
    rest.is_some_and(|rest| rest.parse::<usize>().is_ok())
}

/// A symbol's name, what follows it from the first bracket on, and how many dots it has.
fn anatomy(graph: &Graph, symbol: Expr) -> (&str, &str, usize) {
    let name = graph.name(symbol).unwrap_or_default();
    let (stem, rest) = name.split_at(name.find(['[', '(']).unwrap_or(name.len()));
    (stem, rest, std::iter::successors(graph.rate_of(symbol), |&x| graph.rate_of(x)).count())
}

/// As the name is outside the macro: `theta_dot[2]`.
pub(super) fn plain(graph: &Graph, symbol: Expr) -> String {
    match anatomy(graph, symbol) {
        (stem, rest, 0) => format!("{stem}{rest}"),
        (stem, rest, dots) => format!("{stem}_{}ot{rest}", "d".repeat(dots)),
    }
}

/// An identifier. Python takes some distinct letters to be one, so only Greek ones are kept.
fn python(name: &str) -> String {
    let is_kept = |c: char| c.is_ascii_alphanumeric() || c == '_' || GREEK.contains(c);
    let words: Vec<&str> = name.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    if name.starts_with(|c: char| !c.is_ascii_digit()) { name } else { format!("s{name}") }
}

fn latex(graph: &Graph, symbol: Expr) -> String {
    let (stem, rest, dots) = anatomy(graph, symbol);
    if rest.starts_with('(') {
        return format!("\\text{{{}}}", escape(&plain(graph, symbol)));
    }
    // `m1`, `x_max` and `l[2]` all have subscripts.
    let digits = stem.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let (head, tail) = match stem.split_once('_') {
        Some((head, tail)) if !head.is_empty() && !tail.is_empty() => (head, tail),
        _ => stem.split_at(digits),
    };
    let indices = rest.split(['[', ']']);
    let subscripts: Vec<String> =
        [tail].into_iter().chain(indices).filter(|s| !s.is_empty()).map(word).collect();
    let head = match dots {
        0 => word(head),
        dots => format!("\\{}ot{{{}}}", "d".repeat(dots.min(4)), word(head)),
    };
    if subscripts.is_empty() { head } else { format!("{head}_{{{}}}", subscripts.join(",")) }
}

fn greek() -> impl Iterator<Item = (&'static str, char)> {
    GREEK_NAMES.split(' ').zip(GREEK.chars())
}

fn word(word: &str) -> String {
    match greek().find(|letter| letter.0 == word || word.chars().eq([letter.1])) {
        Some(letter) => format!("\\{}", letter.0),
        None if word.bytes().all(|byte| byte.is_ascii_digit()) => word.to_owned(),
        None if word.len() == 1 && word != "_" => word.to_owned(),
        None => format!("\\textit{{{}}}", escape(word)),
    }
}

/// Text that any LaTeX engine sets as it stands.
pub(super) fn escape(text: &str) -> String {
    let spell = |c: char| match greek().find(|letter| letter.1 == c) {
        Some(letter) => format!("$\\{}$", letter.0),
        None if "_&%#${}".contains(c) => format!("\\{c}"),
        None if "<>|".contains(c) => format!("${c}$"),
        None if c == '^' => "\\^{}".to_owned(),
        None if c == ' ' || (c.is_ascii_graphic() && !"\\~".contains(c)) => c.to_string(),
        None => format!("U+{:04X}", u32::from(c)),
    };
    text.chars().map(spell).collect()
}
