//! Why a command ended early, and the exit status that goes with it.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// Something that the user gave must change: status 2.
    ///
    /// A message that begins `--flag VALUE:` is traced to its line if a scenario gave the flag.
    #[error("{0}")]
    Input(String),
    /// The work was begun and failed: status 1.
    #[error("{0}")]
    Failed(String),
    /// A malformed command line, or a call for help, which clap words itself.
    #[error(transparent)]
    Usage(#[from] clap::Error),
    /// Whoever read standard output has seen enough, which is no failure.
    #[error("standard output was closed")]
    ClosedPipe,
}

impl Error {
    pub(crate) fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    /// Tells the user, and gives the exit status.
    pub(crate) fn report(&self) -> ExitCode {
        let status = match self {
            Self::ClosedPipe => return ExitCode::SUCCESS,
            Self::Usage(usage) => {
                return match usage.print() {
                    _ if usage.use_stderr() => ExitCode::from(2),
                    Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                        Self::failed(format!("cannot write to standard output: {error}")).report()
                    }
                    _ => ExitCode::SUCCESS,
                };
            }
            Self::Input(_) => 2,
            Self::Failed(_) => 1,
        };
        let _ = writeln!(io::stderr(), "error: {self}");
        ExitCode::from(status)
    }
}

impl From<leastaction::Error> for Error {
    fn from(error: leastaction::Error) -> Self {
        let message = crate::remedy::worded(&error);
        if error.is_bad_input() { Self::Input(message) } else { Self::Failed(message) }
    }
}
