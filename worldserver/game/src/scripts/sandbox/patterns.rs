//! What a pattern will cost. Lua's matcher cannot be stopped once it runs, so its search is rehearsed here first.

/// Lua gives up past this depth too.
const MAX_DEPTH: u32 = 200;

/// The steps that it takes to find `matches` matches, from a byte on. Counting ends soon after `most`.
pub(super) fn steps(text: &[u8], pattern: &[u8], from: usize, matches: usize, can_anchor: bool, most: u64) -> u64 {
    let anchored = pattern.strip_prefix(b"^").filter(|_| can_anchor);
    let mut search = Search { text, captures: Vec::new(), steps: 0, most };
    let (mut at, mut found, mut last_end) = (from, 0, None);
    while at <= text.len() && found < matches {
        match search.attempt(at, anchored.unwrap_or(pattern), 0) {
            Ok(Some(end)) if Some(end) != last_end => (at, found, last_end) = (end, found + 1, Some(end)),
            Ok(_) => at += 1,
            Err(Stop) => break,
        }
        search.captures.clear();
        if anchored.is_some() {
            break;
        }
    }
    search.steps
}

/// The steps are used up, or Lua will report the pattern when it gets this far.
struct Stop;

/// The end of the match, if there is one.
type Found = Result<Option<usize>, Stop>;

struct Search<'a> {
    text: &'a [u8],
    /// Each with its start and, once it is closed, its end.
    captures: Vec<(usize, Option<usize>)>,
    steps: u64,
    most: u64,
}

impl Search<'_> {
    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps += steps as u64;
        if self.steps > self.most { Err(Stop) } else { Ok(()) }
    }

    fn attempt(&mut self, mut at: usize, mut pattern: &[u8], depth: u32) -> Found {
        let (text, depth) = (self.text, Some(depth + 1).filter(|&it| it <= MAX_DEPTH + 1).ok_or(Stop)?);
        loop {
            self.spend(1)?;
            let next = match pattern {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == text.len()).then_some(at)),
                [b'(', b')', rest @ ..] => return self.open_capture((at, Some(at)), rest, depth),
                [b'(', rest @ ..] => return self.open_capture((at, None), rest, depth),
                [b')', rest @ ..] => return self.close_capture(at, rest, depth),
                &[b'%', b'b', open, close, ref rest @ ..] => self.balanced(at, open, close)?.map(|end| (end, rest)),
                [b'%', b'f', rest @ ..] => {
                    let (set, rest) = first_item(rest)?;
                    self.spend(set.len())?;
                    let is_in = |at: usize| takes(set, text.get(at).copied().unwrap_or(0));
                    (!is_in(at.wrapping_sub(1)) && is_in(at)).then_some((at, rest))
                }
                [b'%', digit @ b'1'..=b'9', rest @ ..] => {
                    let &(start, end) = self.captures.get(usize::from(digit - b'1')).ok_or(Stop)?;
                    let earlier = &text[start..end.ok_or(Stop)?];
                    self.spend(earlier.len())?;
                    text[at..].starts_with(earlier).then_some((at + earlier.len(), rest))
                }
                _ => {
                    let (item, rest) = first_item(pattern)?;
                    match (self.is_at(item, at)?, rest) {
                        (false, [b'*' | b'?' | b'-', rest @ ..]) => Some((at, rest)),
                        (false, _) => None,
                        (true, [b'?', rest @ ..]) => match self.attempt(at + 1, rest, depth)? {
                            None => Some((at, rest)),
                            found => return Ok(found),
                        },
                        (true, [b'*', rest @ ..]) => return self.longest(item, at, rest, depth),
                        (true, [b'+', rest @ ..]) => return self.longest(item, at + 1, rest, depth),
                        (true, [b'-', rest @ ..]) => return self.shortest(item, at, rest, depth),
                        (true, _) => Some((at + 1, rest)),
                    }
                }
            };
            let Some(next) = next else { return Ok(None) };
            (at, pattern) = next;
        }
    }

    fn is_at(&mut self, item: &[u8], at: usize) -> Result<bool, Stop> {
        self.spend(1 + item.len() / 4).map(|()| self.text.get(at).is_some_and(|&byte| takes(item, byte)))
    }

    fn longest(&mut self, item: &[u8], from: usize, rest: &[u8], depth: u32) -> Found {
        let mut end = from;
        while self.is_at(item, end)? {
            end += 1;
        }
        (from..=end).rev().find_map(|at| self.attempt(at, rest, depth).transpose()).transpose()
    }

    fn shortest(&mut self, item: &[u8], mut at: usize, rest: &[u8], depth: u32) -> Found {
        loop {
            match self.attempt(at, rest, depth)? {
                None if self.is_at(item, at)? => at += 1,
                found => return Ok(found),
            }
        }
    }

    fn balanced(&mut self, from: usize, open: u8, close: u8) -> Found {
        if self.text.get(from) != Some(&open) {
            return Ok(None);
        }
        let mut unclosed = 1;
        let length = self.text[from + 1..].iter().position(|&byte| {
            unclosed += if byte == close { -1 } else { i32::from(byte == open) };
            unclosed == 0
        });
        self.spend(length.unwrap_or(self.text.len() - from)).map(|()| length.map(|length| from + length + 2))
    }

    fn open_capture(&mut self, capture: (usize, Option<usize>), rest: &[u8], depth: u32) -> Found {
        self.captures.push(capture);
        let found = self.attempt(capture.0, rest, depth);
        self.captures.pop();
        found
    }

    fn close_capture(&mut self, at: usize, rest: &[u8], depth: u32) -> Found {
        let index = self.captures.iter().rposition(|(_, end)| end.is_none()).ok_or(Stop)?;
        self.captures[index].1 = Some(at);
        let found = self.attempt(at, rest, depth);
        self.captures[index].1 = None;
        found
    }
}

/// Splits off a byte, a class or a set.
fn first_item(pattern: &[u8]) -> Result<(&[u8], &[u8]), Stop> {
    let width = |at: usize| pattern.get(at).map(|&byte| if byte == b'%' { 2 } else { 1 }).ok_or(Stop);
    let mut end = width(0)?;
    if pattern[0] == b'[' {
        end += usize::from(pattern.get(1) == Some(&b'^'));
        end += width(end)?;
        while pattern.get(end) != Some(&b']') {
            end += width(end)?;
        }
        end += 1;
    }
    pattern.split_at_checked(end).ok_or(Stop)
}

fn takes(item: &[u8], byte: u8) -> bool {
    match item {
        [b'.'] => true,
        &[b'%', class] => is_of_class(class, byte),
        [b'[', b'^', set @ .., b']'] => !is_in_set(set, byte),
        [b'[', set @ .., b']'] => is_in_set(set, byte),
        _ => item == [byte],
    }
}

fn is_in_set(mut set: &[u8], byte: u8) -> bool {
    loop {
        let (holds, rest) = match *set {
            [] => return false,
            [b'%', class, ref rest @ ..] => (is_of_class(class, byte), rest),
            [low, b'-', high, ref rest @ ..] => ((low..=high).contains(&byte), rest),
            [only, ref rest @ ..] => (only == byte, rest),
        };
        if holds {
            return true;
        }
        set = rest;
    }
}

fn is_of_class(class: u8, byte: u8) -> bool {
    let holds = match class.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return class == byte,
    };
    holds != class.is_ascii_uppercase()
}
