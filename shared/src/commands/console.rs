//! Commands from standard input.

use super::Outcome;
use std::io::{BufRead, Read, Write};

const MAX_LINE_BYTES: u64 = 4096;

/// Runs each line on a thread of its own and prints the outcome. A server without input just runs on.
pub fn start(mut run: impl FnMut(String) -> Outcome + Send + 'static) -> std::io::Result<()> {
    let serve = move || -> std::io::Result<()> {
        let mut input = std::io::stdin().lock();
        loop {
            let mut bytes = Vec::new();
            let length = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
            let outcome = match String::from_utf8(bytes) {
                _ if length == 0 => return Ok(()),
                _ if length as u64 == MAX_LINE_BYTES => {
                    input.skip_until(b'\n')?;
                    Err(format!("A line is under {MAX_LINE_BYTES} bytes."))
                }
                Ok(line) if line.trim().is_empty() => continue,
                Ok(line) => run(line.trim().trim_start_matches(['\u{feff}', '.']).to_owned()),
                Err(_) => Err("That line is not UTF-8.".into()),
            };
            // The blank line ends the answer, for scripts that drive the console.
            writeln!(std::io::stdout(), "{}\n", outcome.unwrap_or_else(|error| format!("Error: {error}")))?;
        }
    };
    std::thread::Builder::new().name("console".into()).spawn(serve).map(drop)
}
