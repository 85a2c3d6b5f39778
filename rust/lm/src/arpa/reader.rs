use groundmt_text::{Error, Interrupt, Result, Vocabulary, WordCache, WordId};
use rayon::prelude::*;

use super::looks_like_marker;
use crate::builder::{Builder, Entry, Weights};
use crate::ngram::{END, IMPOSSIBLE, RESERVED, START, UNKNOWN, WEIGHT_SCALE, Weight};
use crate::{LanguageModel, MAX_ORDER};

const LINES_PER_TASK: usize = 256;
const UNLISTED: WordId = WordId::MAX;
const MOST_LETTERS_SHOWN: usize = 100;

/// A line that is not blank, with its number.
type Line<'a> = (usize, &'a str);

/// Reads an ARPA file piece by piece.
#[derive(Default)]
pub struct ArpaReader {
    line_number: usize,
    section: Section,
    /// What the header says of each order.
    promised: Vec<usize>,
    listed: Vec<usize>,
    /// Held until all are known, as `<UNK>` is the unknown word only where there is no `<unk>`.
    unigrams: Vec<(usize, String, Weights)>,
    has_lower_case_unknown: bool,
    word_cache: WordCache,
    builder: Option<Builder>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Preamble,
    Counts,
    Ngrams(usize),
    Done,
}

impl ArpaReader {
    /// Takes the next whole lines of the file.
    pub fn read(&mut self, text: &str, interrupt: &Interrupt) -> Result<()> {
        let lines = (self.line_number + 1..).zip(text.lines().map(str::trim_ascii));
        let lines: Vec<Line> = lines.filter(|(_, line)| !line.is_empty()).collect();
        let line_count = self.line_number + text.bytes().filter(|&byte| byte == b'\n').count();
        let mut rest = &lines[..];
        while let Some(&(number, line)) = rest.first() {
            self.line_number = number;
            let mut taken = 1;
            match self.section {
                Section::Preamble if line == "\\data\\" => self.section = Section::Counts,
                Section::Preamble if matches!(line, "iARPA" | "qARPA") => {
                    return Err(self.error("expected ARPA; IRSTLM's compile-lm converts this file"));
                }
                Section::Preamble | Section::Done => {}
                _ if line.starts_with('\\') => self.read_heading(line, interrupt)?,
                Section::Counts => self.read_count(line)?,
                Section::Ngrams(1) => self.read_unigram(rest[0])?,
                Section::Ngrams(length) => {
                    taken = rest.iter().take_while(|(_, line)| !line.starts_with('\\')).count();
                    self.read_ngrams(&rest[..taken], length)?;
                }
            }
            rest = &rest[taken..];
        }
        self.line_number = line_count;
        Ok(())
    }

    pub fn finish(self, interrupt: &Interrupt) -> Result<LanguageModel> {
        let problem = match (self.section, self.builder) {
            (Section::Done, Some(builder)) => return builder.finish(interrupt),
            (Section::Preamble, _) => "not a language model: an ARPA file has a \\data\\ line",
            _ => "the file is cut short: an ARPA file ends with an \\end\\ line",
        };
        Err(Error::Input(problem.into()))
    }

    fn read_count(&mut self, line: &str) -> Result<()> {
        let length = self.promised.len() + 1;
        let count = line
            .split_ascii_whitespace()
            .collect::<String>()
            .strip_prefix(&format!("ngram{length}="))
            .and_then(|count| count.parse().ok())
            .ok_or_else(|| self.error(format!("expected 'ngram {length}=COUNT'")))?;
        if length > MAX_ORDER {
            return Err(self.error(format!("the order can be at most {MAX_ORDER}")));
        }
        self.promised.push(count);
        self.listed.push(0);
        Ok(())
    }

    fn read_heading(&mut self, line: &str, interrupt: &Interrupt) -> Result<()> {
        let order = self.promised.len();
        if order == 0 {
            return Err(self.error("expected 'ngram 1=COUNT'"));
        }
        let current = if let Section::Ngrams(length) = self.section { length } else { 0 };
        // The heading of an empty order may be missing.
        let next = (current + 1..=order).find(|length| line == format!("\\{length}-grams:"));
        if next.is_none() && line != "\\end\\" {
            let expected = if current < order {
                format!("\\{}-grams:", current + 1)
            } else {
                "\\end\\".into()
            };
            return Err(self.error(format!("expected {expected}")));
        }
        for length in 1..next.unwrap_or(order + 1) {
            let (promised, listed) = (self.promised[length - 1], self.listed[length - 1]);
            if promised != listed {
                return Err(self.error(format!(
                    "the header promises {promised} {length}-grams, but the file lists {listed}"
                )));
            }
        }
        if next != Some(1) && self.builder.is_none() {
            self.builder = Some(self.add_unigrams(interrupt)?);
        }
        self.section = next.map_or(Section::Done, Section::Ngrams);
        Ok(())
    }

    fn read_unigram(&mut self, line: Line) -> Result<()> {
        let weights = parse(line, 1, |text| text.split_ascii_whitespace().count())?;
        let word: String = words_of(line, 1).collect();
        self.has_lower_case_unknown |= word == "<unk>";
        self.unigrams.push((line.0, word, weights));
        self.listed[0] += 1;
        Ok(())
    }

    fn read_ngrams(&mut self, lines: &[Line], length: usize) -> Result<()> {
        let mut builder = self.builder.take().expect("the unigrams come first");
        let resolve = |lines: &[Line]| {
            let (mut entries, mut ids) = (Vec::with_capacity(lines.len()), Vec::new());
            for &line in lines {
                entries.push(self.entry(line, length, &builder.vocabulary, &mut ids)?);
            }
            builder.locate(&mut entries, length);
            Ok(entries)
        };
        let tasks: Vec<Result<Vec<Entry>>> =
            lines.par_chunks(LINES_PER_TASK).map(resolve).collect();
        builder.reserve(length, self.promised[length - 1]);
        for (entries, lines) in tasks.into_iter().zip(lines.chunks(LINES_PER_TASK)) {
            let entries = entries?;
            entries.iter().for_each(|entry| builder.prefetch(entry));
            for (entry, &line) in entries.iter().zip(lines) {
                if let Err(problem) = builder.add(entry) {
                    let words = words_of(line, length).collect::<Vec<_>>().join(" ");
                    return Err(Error::at_line(line.0, format!("'{words}' {problem}")));
                }
            }
        }
        self.listed[length - 1] += lines.len();
        self.builder = Some(builder);
        Ok(())
    }

    /// `ids` is scratch space.
    fn entry(
        &self,
        line: Line,
        length: usize,
        mut vocabulary: &Vocabulary,
        ids: &mut Vec<WordId>,
    ) -> Result<Entry> {
        let look_up =
            |known: &mut &Vocabulary, word: &str| known.id(self.unescape(word)).unwrap_or(UNLISTED);
        ids.clear();
        let weights = parse(line, length, |text| {
            let (before, split) = (ids.len(), str::split_ascii_whitespace);
            self.word_cache.number_split(text, split, &mut vocabulary, look_up, ids);
            ids.len() - before
        })?;
        if let Some(position) = ids.iter().position(|&id| id == UNLISTED) {
            let word: String = words_of(line, length).skip(position).take(1).collect();
            return Err(Error::at_line(line.0, format!("'{word}' is not among the 1-grams")));
        }
        Ok(Entry::new(ids, weights))
    }

    fn add_unigrams(&mut self, interrupt: &Interrupt) -> Result<Builder> {
        let mut builder = Builder::new(self.promised.len());
        for (line_number, word, weights) in std::mem::take(&mut self.unigrams) {
            interrupt.check()?;
            builder
                .add_word(self.unescape(&word), weights)
                .map_err(|problem| Error::at_line(line_number, format!("'{word}' {problem}")))?;
        }
        Ok(builder)
    }

    /// The word's name in the vocabulary.
    fn unescape<'a>(&self, word: &'a str) -> &'a str {
        match word {
            "<s>" => RESERVED[START as usize],
            "</s>" => RESERVED[END as usize],
            "<unk>" => RESERVED[UNKNOWN as usize],
            "<UNK>" if !self.has_lower_case_unknown => RESERVED[UNKNOWN as usize],
            _ => word.strip_prefix('\\').filter(|rest| looks_like_marker(rest)).unwrap_or(word),
        }
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::at_line(self.line_number, message)
    }
}

fn words_of((_, line): Line<'_>, length: usize) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().skip(1).take(length)
}

/// The weights on an n-gram's line. `take_words` gets its words in stretches, and counts them.
fn parse<'a>(
    (number, line): Line<'a>,
    length: usize,
    mut take_words: impl FnMut(&'a str) -> usize,
) -> Result<Weights> {
    let weight = |field: &str| match field.parse::<f64>() {
        Ok(log10) if log10 <= 100.0 => {
            Ok(((log10 * WEIGHT_SCALE).round() as Weight).max(IMPOSSIBLE))
        }
        _ => Err(Error::at_line(
            number,
            format!("expected a log10 weight of at most 100, not '{field}'"),
        )),
    };
    let is_space = |byte: u8| byte.is_ascii_whitespace();
    let (first, rest) = line.split_at(line.bytes().position(is_space).unwrap_or(line.len()));
    let (middle, last) = rest.split_at(rest.bytes().rposition(is_space).map_or(0, |at| at + 1));
    let probability = weight(first)?;
    // Only the count of the words before it tells whether the last field is a word.
    match take_words(middle.trim_ascii()) {
        count if count == length => Ok(Weights { probability, backoff: weight(last)? }),
        count if count + 1 == length && take_words(last) == 1 => {
            Ok(Weights { probability, backoff: 0 })
        }
        _ => {
            let expected =
                format!("a log probability, a {length}-gram and perhaps a backoff weight");
            // Escaped, so that a no-break space between the words shows.
            let found: String = line.chars().take(MOST_LETTERS_SHOWN).collect();
            Err(Error::at_line(number, format!("expected {expected}, not {found:?}")))
        }
    }
}
