//! Ctrl-C and its kin: they remove the temporary files, and then end the process.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

type Unfinished = MutexGuard<'static, Vec<PathBuf>>;

/// The temporary files that an interrupt must remove. While this is held, an interrupt waits.
pub(super) fn unfinished() -> Unfinished {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(handle_signals);
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While the result is held, no other file is begun.
fn clean_up() -> Unfinished {
    let unfinished = unfinished();
    for temporary in unfinished.iter() {
        let _ = std::fs::remove_file(temporary);
    }
    let _ = writeln!(io::stderr(), "\ninterrupted; no file is left half written");
    unfinished
}

/// The process then dies of the signal itself. A shell takes any exit status to mean that the
/// program has dealt with Ctrl-C, and goes on with its loop.
#[cfg(unix)]
fn handle_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // A program that handles a signal itself, or ignores it as under `nohup`, keeps its own ways.
    let fatal = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| has_default_action(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new([0; 0]) else { return };
    let handle = signals.handle();
    let listener = std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _no_more_files = clean_up();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    // Without a listener, a signal that is caught would be lost.
    if listener.is_ok() {
        fatal.for_each(|signal| drop(handle.add_signal(signal)));
    }
}

/// No safe interface reads a signal's action without replacing it.
#[cfg(unix)]
fn has_default_action(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_DFL
    }
}

#[cfg(not(unix))]
fn handle_signals() {
    // A program that handles Ctrl-C itself keeps its own ways.
    let _ = ctrlc::try_set_handler(|| {
        let _no_more_files = clean_up();
        std::process::exit(130);
    });
}
