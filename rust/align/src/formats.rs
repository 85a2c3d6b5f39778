//! Lines of `source ||| target`, and lines of `i-j` links.

use std::fmt::Write;

use groundmt_text::{
    Corpus, CorpusBuilder, Error, Link, Ragged, Result, Vocabulary, WordCache, WordId, is_space,
    tokens,
};
use rayon::prelude::*;

const SEPARATOR: &str = "|||";
/// More threads would find too little work in a block of lines.
const MOST_LINK_PARSERS: usize = 4;

/// Reads `source ||| target` lines, and numbers the words of each side on a thread of its own.
#[derive(Default)]
pub struct BitextReader {
    sides: [CorpusBuilder; 2],
    lines_read: usize,
}

impl BitextReader {
    /// Takes the file's next lines, which must be whole.
    pub fn read(&mut self, text: &str) -> Result<()> {
        let lines = text.lines().zip(self.lines_read + 1..);
        let pairs: Vec<_> = lines.map(|(line, at)| split_pair(line, at)).collect::<Result<_>>()?;
        self.lines_read += pairs.len();
        let [sources, targets] = &mut self.sides;
        rayon::join(
            || pairs.iter().for_each(|(source, _)| sources.push(source)),
            || pairs.iter().for_each(|(_, target)| targets.push(target)),
        );
        Ok(())
    }

    pub fn finish(self) -> [Corpus; 2] {
        self.sides.map(CorpusBuilder::finish)
    }
}

/// The two sides of line `number`. A blank line is a pair of empty sentences.
fn split_pair(line: &str, number: usize) -> Result<(&str, &str)> {
    let stands_alone = |&start: &usize| {
        let ends_there = |after: &str| after.chars().next().is_none_or(is_space);
        line[..start].chars().next_back().is_none_or(is_space)
            && line[start..].strip_prefix(SEPARATOR).is_some_and(ends_there)
    };
    let mut separators = memchr::memchr_iter(b'|', line.as_bytes()).filter(stands_alone);
    match (separators.next(), separators.next()) {
        (Some(start), None) => Ok((&line[..start], &line[start + SEPARATOR.len()..])),
        (None, _) if tokens(line).next().is_none() => Ok(("", "")),
        (None, _) => Err(Error::at_line(
            number,
            "expected `source ||| target`, with a space on each side of `|||`",
        )),
        _ => Err(Error::at_line(
            number,
            "more than one `|||`, so the target's start is unclear; \
             if `|||` is a word, keep the two sides in separate files",
        )),
    }
}

/// Reads lines of links, a share of them on each thread.
#[derive(Default)]
pub struct LinkReader {
    parsers: Vec<LinkParser>,
    alignments: Ragged<Link>,
}

impl LinkReader {
    /// Takes the file's next lines, which must be whole.
    pub fn read(&mut self, text: &str) -> Result<()> {
        let lines: Vec<_> = text.lines().zip(self.alignments.len() + 1..).collect();
        let threads = rayon::current_num_threads().min(MOST_LINK_PARSERS);
        self.parsers.resize_with(threads, LinkParser::default);
        let shares = lines.par_chunks(lines.len() / threads + 1).zip(&mut self.parsers);
        let parts: Vec<_> = shares.map(|(lines, parser)| parser.parse_all(lines)).collect();
        for part in parts {
            part?.iter().for_each(|links| self.alignments.push(links.iter().copied()));
        }
        Ok(())
    }

    pub fn finish(self) -> Ragged<Link> {
        self.alignments
    }
}

/// A file has few distinct links, so they are numbered like words, and each is parsed once.
#[derive(Default)]
struct LinkParser {
    spellings: Vocabulary,
    cache: WordCache,
    /// By the id of the spelling.
    known: Vec<Link>,
    ids: Vec<WordId>,
    links: Vec<Link>,
    parsed: Ragged<Link>,
}

impl LinkParser {
    fn parse_all(&mut self, lines: &[(&str, usize)]) -> Result<&Ragged<Link>> {
        self.parsed.clear();
        lines.iter().try_for_each(|&(line, number)| self.parse(line, number))?;
        Ok(&self.parsed)
    }

    /// Adds the sorted, distinct links on line `number` to `parsed`.
    fn parse(&mut self, line: &str, number: usize) -> Result<()> {
        let Self { spellings, cache, known, ids, links, parsed } = self;
        ids.clear();
        cache.number(line, spellings, Vocabulary::intern, ids);
        for id in known.len()..spellings.len() {
            known.push(parse_link(spellings.word(id as WordId), number)?);
        }
        links.clear();
        links.extend(ids.iter().map(|&id| known[id as usize]));
        links.sort_unstable_by_key(|link| u32::from(link.source) << 16 | u32::from(link.target));
        links.dedup();
        parsed.push(links.iter().copied());
        Ok(())
    }
}

fn parse_link(token: &str, line: usize) -> Result<Link> {
    let link = token.split_once('-').and_then(|(source, target)| {
        Some(Link { source: source.parse().ok()?, target: target.parse().ok()? })
    });
    link.ok_or_else(|| {
        let shown: String = token.chars().take(40).collect();
        let expected = format!("a link such as 0-1, of positions from 0 to {}", u16::MAX);
        Error::at_line(line, format!("expected {expected}, not {shown:?}"))
    })
}

/// Appends a line of links, with its line feed.
pub fn format_links(links: &[Link], text: &mut String) {
    for (index, link) in links.iter().enumerate() {
        let space = if index == 0 { "" } else { " " };
        write!(text, "{space}{}-{}", link.source, link.target).expect("a string takes any text");
    }
    text.push('\n');
}
