//! K-best lists in cdec's format: `id ||| text ||| name=value … ||| score`.

use std::ops::Range;

use crate::KBest;

/// A little more than a line usually has for each of its features.
const USUAL_CELL_BYTES: usize = 32;

/// Appends the lines in UTF-8.
pub fn cdec_lines(list: &KBest, id: &str, entries: Range<usize>, lines: &mut Vec<u8>) {
    let features = list.features(entries.clone());
    lines.reserve(features.values.len() * USUAL_CELL_BYTES);
    let mut number = zmij::Buffer::new();
    let mut push_number = |lines: &mut Vec<u8>, value: f32| {
        let digits = number.format(value);
        lines.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
    };
    // Each column as it was last written: most have the same value again, and none has 0.
    let mut spellings: Vec<_> =
        features.names.iter().map(|name| (0.0, format!(" {name}=").into_bytes())).collect();
    for (row, entry) in entries.enumerate() {
        lines.extend_from_slice(id.as_bytes());
        lines.extend_from_slice(b" |||");
        let start = lines.len();
        list.visit_words(entry, &mut |word| {
            let word = list.forest().words().bytes(word);
            lines.push(b' ');
            // The word `|||` is written `\|||`, and so `\|||` is written `\\|||`.
            if word.strip_suffix(b"|||").is_some_and(|rest| rest.iter().all(|&b| b == b'\\')) {
                lines.push(b'\\');
            }
            lines.extend_from_slice(word);
        });
        end_field(lines, start);
        let start = lines.len();
        for cell in features.cells(row) {
            let (value, column) = (features.values[cell], features.columns[cell] as usize);
            let (spelled_value, spelling) = &mut spellings[column];
            if *spelled_value != value {
                *spelled_value = value;
                spelling.truncate(features.names.bytes(column as u32).len() + 2);
                push_number(spelling, value);
            }
            lines.extend_from_slice(spelling);
        }
        end_field(lines, start);
        lines.push(b' ');
        push_number(lines, list.score(entry));
        lines.push(b'\n');
    }
}

/// An empty field keeps both its spaces, as in cdec, so that lines split at ` ||| `.
fn end_field(lines: &mut Vec<u8>, start: usize) {
    lines.extend_from_slice(if lines.len() == start { b"  |||" } else { b" |||" });
}
