//! The tokens of NIST's mteval-v13a, which is sacrebleu's default, in one pass.

use std::borrow::Cow;

use groundmt_text::{is_space, tokens};

/// Applied one after the other.
const REPLACEMENTS: [(&str, &str); 6] = [
    ("<skipped>", ""),
    ("-\n", ""),
    ("&quot;", "\""),
    ("&amp;", "&"),
    ("&lt;", "<"),
    ("&gt;", ">"),
];

/// Removes markup. It comes before [`split`].
pub fn clean(line: &str) -> Cow<'_, str> {
    // No early exit, so that the check is vectorised.
    if !line.bytes().fold(false, |found, byte| found | matches!(byte, b'<' | b'&' | b'\n')) {
        return line.into();
    }
    let line = line.trim_end_matches(is_space);
    REPLACEMENTS.iter().fold(line.to_owned(), |line, (old, new)| line.replace(old, new)).into()
}

/// Splits ASCII punctuation off, except apostrophes, hyphens after anything but a digit, and full
/// stops and commas within numbers.
#[inline]
pub fn split<'a>(line: &'a str, mut emit: impl FnMut(&'a str)) {
    for chunk in tokens(line) {
        let bytes = chunk.as_bytes();
        let digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let mut start = 0;
        // mteval matches a non-digit and a stop as a pair, and pairs do not overlap.
        let mut end_of_pair = None;
        for (at, byte) in bytes.iter().enumerate().filter(|(_, byte)| byte.is_ascii_punctuation()) {
            let after_digit = at > 0 && digit_at(at - 1);
            let stands_alone = match byte {
                b'\'' => false,
                b'-' => after_digit,
                b'.' | b',' if after_digit || end_of_pair == Some(at) => !digit_at(at + 1),
                b'.' | b',' => {
                    end_of_pair = Some(at + 1);
                    true
                }
                _ => true,
            };
            if stands_alone {
                if start < at {
                    emit(&chunk[start..at]);
                }
                emit(&chunk[at..=at]);
                start = at + 1;
            }
        }
        if start < chunk.len() {
            emit(&chunk[start..]);
        }
    }
}
