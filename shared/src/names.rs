//! The rules for names and typed text.

use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;

pub const MAX_TEXT_CHARS: usize = 255;

/// The form in which names are compared: the same for any letter case or Unicode spelling.
pub fn key(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    UniCase::new(name.nfkc().collect::<String>()).to_folded_case().nfkc().collect()
}

pub fn check_account(name: &str) -> Result<String, String> {
    let allowed = |c: char| c.is_alphanumeric() || "_-.@+".contains(c);
    check(name, 2..=32, allowed).ok_or_else(|| "an account name is 2 to 32 letters, digits or _ - . @ +".into())
}

pub fn check_character(name: &str) -> Result<String, String> {
    check(name, 2..=16, char::is_alphanumeric)
        .filter(|name| name.starts_with(char::is_alphabetic))
        .ok_or_else(|| "a character name is 2 to 16 letters or digits, and starts with a letter".into())
}

fn check(name: &str, length: std::ops::RangeInclusive<usize>, allowed: impl Fn(char) -> bool) -> Option<String> {
    // These count as letters but draw nothing, so they could forge another's name.
    let invisible = |c| matches!(c, '\u{115F}' | '\u{1160}');
    let name: String = name.nfkc().collect();
    (length.contains(&name.chars().count()) && name.chars().all(|c| allowed(c) && !invisible(c))).then_some(name)
}

/// Text that others will read: one line, with nothing that a terminal or a log would act on.
pub fn check_text(text: &str) -> Result<(), String> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if text.trim().is_empty() || text.chars().count() > MAX_TEXT_CHARS || text.contains(steers) {
        return Err(format!("text is 1 to {MAX_TEXT_CHARS} characters on one line, with no control characters"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whatever_their_case_or_spelling() {
        assert_eq!(key("ÉLise"), key("e\u{301}lise"));
        assert_eq!(key("STRASSE"), key("Straße"));
        assert_eq!(key("Ａnn"), key("ann"));
        assert_ne!(key("Elise"), key("Élise"));
    }

    #[test]
    fn bad_names_and_text_are_refused() {
        assert!(check_character("道士").is_ok());
        for name in ["a", "two words", "9lives", "Ann\n", "Ann\u{3164}", "Abcdefghijklmnopq"] {
            assert!(check_character(name).is_err(), "{name:?}");
        }
        for text in [" ", "a\nb", "\u{1b}[2J", &"x".repeat(256)] {
            assert!(check_text(text).is_err(), "{text:?}");
        }
    }
}
