//! `completions`: a script that teaches a shell the commands and flags.

use clap_complete::Shell;

use super::{examples, grammar, program_name};
use crate::error::Result;
use crate::output::print_text;

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = examples(&["completions bash > completions.bash"]))]
pub(super) struct Completions {
    /// The shell to write it for
    shell: Shell,
}

impl Completions {
    pub(super) fn execute(self) -> Result {
        // clap_complete panics if its writer fails, so it must not be given a pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut grammar(), program_name(), &mut script);
        print_text(String::from_utf8_lossy(&script))
    }
}
