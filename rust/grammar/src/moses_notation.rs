//! What reading and writing Moses's tables share.

use std::borrow::Cow;

/// Moses floors the logarithm of a score here, so that 0 is a score too.
pub const LOWEST_LOG: f32 = -100.0;

/// The property in which Moses2 keeps a phrase pair's reordering probabilities.
pub const REORDERING_PROPERTY: &str = "{{LexRO";

/// Those of Moses's tokeniser. The ampersand is escaped first, and restored last.
const ESCAPES: [(&str, &str); 8] = [
    ("&", "&amp;"),
    ("|", "&#124;"),
    ("<", "&lt;"),
    (">", "&gt;"),
    ("'", "&apos;"),
    ("\"", "&quot;"),
    ("[", "&#91;"),
    ("]", "&#93;"),
];

pub fn escape(word: &str) -> Cow<'_, str> {
    if !word.bytes().any(|byte| ESCAPES.iter().any(|(plain, _)| plain.as_bytes() == [byte])) {
        return word.into();
    }
    ESCAPES.iter().fold(word.into(), |word, (plain, escaped)| word.replace(plain, escaped).into())
}

pub fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('&') {
        return text.into();
    }
    ESCAPES.iter().rfold(text.into(), |text, (plain, escaped)| text.replace(escaped, plain).into())
}
