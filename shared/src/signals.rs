//! Requests to stop from the operating system.

use tokio::signal::unix::{SignalKind, signal};

/// Catches SIGINT, SIGTERM and SIGHUP (a closed terminal) from now on. The future ends at the first one.
pub fn stop_requested() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // Under nohup the terminal is not ours, and its closing must not stop us.
    let on_terminal = std::io::IsTerminal::is_terminal(&std::io::stdout());
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv(), if on_terminal => {}
        }
    })
}
