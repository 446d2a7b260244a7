//! The queries on standard input, as people and spreadsheets write them.

use anyhow::{Result, bail, ensure};
use std::io::Read;
use std::ops::RangeInclusive;

const MAX_INPUT_BYTES: u64 = 1 << 30;

/// The first numbers of a line. Those that were left out are NaN.
pub type Row = [f32; 6];

/// `names` are the columns in order, of which a line has as many as `count` allows. Any further are ignored.
pub fn read(names: &[&str], count: RangeInclusive<usize>) -> Result<Vec<Row>> {
    let (text, mut rows) = (read_input()?, Vec::new());
    let expected = format!("a line starts with {}, with tabs between", names.join(" "));
    for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let columns = columns(content);
        if columns.iter().all(|column| column.is_empty()) {
            continue;
        }
        let is_numeric = |text: &&str| text.trim_start_matches(['-', '+', '−', '.']).starts_with(char::is_numeric);
        if rows.is_empty() && !columns.iter().take(2).any(is_numeric) {
            // Columns are taken by position, so a header that puts them elsewhere would give wrong answers.
            let place = |name: &str| columns.iter().position(|column| column.eq_ignore_ascii_case(name));
            let is_in_order = names.iter().enumerate().all(|(index, name)| place(name).is_none_or(|it| it == index));
            ensure!(is_in_order, "line {line}: the columns must start with {}, in that order", names.join(", "));
            continue;
        }
        let mut row = [f32::NAN; 6];
        for (index, number) in row.iter_mut().enumerate().take(*count.end()) {
            match columns.get(index).copied().unwrap_or_default() {
                "" if index >= *count.start() => {}
                "" => bail!("line {line}: {} is missing; {expected}", names[index]),
                text => match text.parse::<f32>() {
                    Ok(parsed) if parsed.is_finite() => *number = parsed,
                    _ => bail!(
                        "line {line}: {} is {text:?}, which is not a number such as -12.5; {expected}",
                        names[index]
                    ),
                },
            }
        }
        rows.push(row);
    }
    Ok(rows)
}

fn read_input() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_INPUT_BYTES, "the input is over the limit of 1 GB");
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    ensure!(!text.contains('\0'), "the input is not UTF-8 text; save it as UTF-8");
    Ok(text.into_owned())
}

/// Tabs are the rule, but a spreadsheet or a person may have used semicolons, commas or spaces.
fn columns(line: &str) -> Vec<&str> {
    let is_spaced = line.trim().contains(' ') && !line.contains(", ");
    let separator = ['\t', ';'].into_iter().find(|&it| line.contains(it));
    match separator.or((line.contains(',') && !is_spaced).then_some(',')) {
        Some(separator) => line.split(separator).map(|column| column.trim().trim_matches('"')).collect(),
        None => line.split_whitespace().collect(),
    }
}
