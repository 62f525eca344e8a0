//! Which instruction set runs: the widest that the processor has and `LEASTACTION_SIMD` allows.

use std::sync::atomic::{AtomicU8, Ordering};

/// An instruction set. They are in order of the width of their registers, so a cap that names the set
/// of another architecture still has a meaning: nothing wider than that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum InstructionSet {
    Portable = 1,
    Neon,
    Avx2,
    Avx512,
}

/// The set that was chosen, or zero before the first use.
static CHOSEN: AtomicU8 = AtomicU8::new(0);

impl InstructionSet {
    /// The environment variable that caps the choice.
    pub const VARIABLE: &str = "LEASTACTION_SIMD";
    /// Every set, the widest first.
    pub const ALL: [Self; 4] = [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Neon => "neon",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    /// The set of this process, which the processor has. A cap that names no set is passed over here,
    /// since a kernel cannot fail. Whatever starts a run reports it.
    #[inline(always)]
    pub fn chosen() -> Self {
        match CHOSEN.load(Ordering::Relaxed) {
            4 => Self::Avx512,
            3 => Self::Avx2,
            2 => Self::Neon,
            1 => Self::Portable,
            _ => Self::choose(),
        }
    }

    #[cold]
    fn choose() -> Self {
        let set = Self::widest_within(Self::cap().unwrap_or(Self::Avx512));
        CHOSEN.store(set as u8, Ordering::Relaxed);
        set
    }

    /// The widest set that the environment allows, or its text if that names none.
    pub fn cap() -> Result<Self, &'static str> {
        static CAP: std::sync::LazyLock<Result<InstructionSet, String>> =
            std::sync::LazyLock::new(|| {
                let text = std::env::var_os(InstructionSet::VARIABLE).unwrap_or_default();
                let text = text.to_string_lossy();
                InstructionSet::parse_cap(&text).ok_or_else(|| text.into_owned())
            });
        CAP.as_ref().copied().map_err(String::as_str)
    }

    pub(super) fn parse_cap(text: &str) -> Option<Self> {
        match text.trim() {
            "" => Some(Self::Avx512),
            name => Self::ALL.into_iter().find(|set| set.name().eq_ignore_ascii_case(name)),
        }
    }

    pub(super) fn widest_within(cap: Self) -> Self {
        Self::ALL.into_iter().find(|&set| set <= cap && set.is_present()).unwrap_or(Self::Portable)
    }

    /// Whether the processor has every feature that the set's file enables.
    pub(super) fn is_present(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                Self::Avx2.is_present()
                    && is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
                    && is_x86_feature_detected!("avx512bw")
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            Self::Neon => cfg!(all(target_arch = "aarch64", target_feature = "neon")),
            _ => self == Self::Portable,
        }
    }
}
