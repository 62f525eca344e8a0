//! Whatever the tokens, `model!` gives code or compile errors, and never panics. See `.ci/fuzz/run`.

#![no_main]

use proc_macro2::TokenStream;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Most of the compiler lies behind a valid header, so text without one is taken as a body.
    let source = if text.contains("struct") {
        format!("leastaction; {text}")
    } else {
        format!("leastaction; struct Fuzzed {{ {text}\n}}")
    };
    if let Ok(tokens) = source.parse::<TokenStream>() {
        assert!(!leastaction_compiler::expand(tokens).is_empty());
    }
});
