//! The aligned corpus and its tables, in memory or mapped from a file.

use std::path::Path;
use std::sync::Arc;

use groundmt_grammar::Names;
use groundmt_text::storage::{Array, Format, Reader, Writer};
use groundmt_text::{Corpus, Error, Interrupt, Link, Ragged, Result, Vocabulary, WordId};

use crate::lexicon::Lexicon;
use crate::reach::Reach;
use crate::scoring::feature_names;
use crate::sketch::{WINDOW, sketch};
use crate::standard::StandardTables;
use crate::suffix_array::{END, SuffixArray};
use crate::{Features, Settings};

const FORMAT: Format = Format { tag: b"RULEINDX", name: "rule index", version: 2 };

/// Sentence pairs are stored in [`scattered`] order, so a pattern's first matches are an even
/// sample of all its matches, and a search can stop there.
pub struct Index {
    pub settings: Settings,
    pub names: Arc<Names>,
    /// Each followed by [`END`].
    pub sources: Ragged<WordId>,
    pub source_sketch: Array<u8>,
    pub targets: Ragged<WordId>,
    /// Sorted in each pair.
    pub links: Ragged<Link>,
    /// One for each item of `sources`, and of `targets`.
    pub source_reaches: Array<Reach>,
    pub target_reaches: Array<Reach>,
    pub suffix_array: SuffixArray,
    pub lexicon: Lexicon,
    /// `None` with cdec's features.
    pub standard: Option<StandardTables>,
}

impl Index {
    pub fn new(
        sources: &Corpus,
        targets: &Corpus,
        links: &Ragged<Link>,
        settings: Settings,
        name: Option<&str>,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        check_links(&sources.sentences, &targets.sentences, links)?;
        let standard = (settings.features == Features::Standard)
            .then(|| StandardTables::new(sources, targets, settings.max_span, interrupt))
            .transpose()?;
        let source_side = || {
            let text = scattered_rows(&sources.sentences, Some(END), interrupt)?;
            let (words, depth) = (sources.vocabulary.len(), settings.max_symbols);
            SuffixArray::new(text.items(), words, depth, interrupt).map(|array| (text, array))
        };
        let the_rest = || {
            Ok((
                Lexicon::new(sources, targets, links, interrupt)?,
                scattered_rows(&targets.sentences, None, interrupt)?,
                scattered_rows(links, None, interrupt)?,
            ))
        };
        let (source_side, the_rest) = rayon::join(source_side, the_rest);
        let names = names(
            sources.vocabulary.clone(),
            targets.vocabulary.clone(),
            feature_names(settings, name),
        );
        let ((sources, suffix_array), (lexicon, targets, links)) = (source_side?, the_rest?);
        let (source_reaches, target_reaches) = rayon::join(
            || Reach::of_words(&sources, &links, |link| (link.source, link.target), interrupt),
            || Reach::of_words(&targets, &links, |link| (link.target, link.source), interrupt),
        );
        Ok(Self {
            settings,
            names,
            source_sketch: sketch(sources.items()).into(),
            sources,
            targets,
            links,
            source_reaches: source_reaches?,
            target_reaches: target_reaches?,
            suffix_array,
            lexicon,
            standard,
        })
    }

    pub fn save(&self, path: &Path, interrupt: &Interrupt) -> Result<()> {
        let mut writer = Writer::create(path, FORMAT, interrupt)?;
        self.settings.write(&mut writer)?;
        self.names.source_words.write(&mut writer)?;
        self.names.target_words.write(&mut writer)?;
        self.sources.write(&mut writer)?;
        writer.array(&self.source_sketch)?;
        self.targets.write(&mut writer)?;
        self.links.write(&mut writer)?;
        writer.array(&self.source_reaches)?;
        writer.array(&self.target_reaches)?;
        self.suffix_array.write(&mut writer)?;
        self.lexicon.write(&mut writer)?;
        self.names.features.write(&mut writer)?;
        self.standard.iter().try_for_each(|tables| tables.write(&mut writer))?;
        writer.finish()
    }

    pub fn load(path: &Path, interrupt: &Interrupt) -> Result<Self> {
        let reader = &mut Reader::open(path, FORMAT, interrupt)?;
        let settings = Settings::read(reader)?;
        let (source_words, target_words) = (Vocabulary::read(reader)?, Vocabulary::read(reader)?);
        let index = Self {
            settings,
            sources: Ragged::read(reader)?,
            source_sketch: reader.array()?,
            targets: Ragged::read(reader)?,
            links: Ragged::read(reader)?,
            source_reaches: reader.array()?,
            target_reaches: reader.array()?,
            suffix_array: SuffixArray::read(reader)?,
            lexicon: Lexicon::read(reader)?,
            names: names(source_words, target_words, Vocabulary::read(reader)?),
            standard: (settings.features == Features::Standard)
                .then(|| StandardTables::read(reader))
                .transpose()?,
        };
        let Names { source_words, target_words, .. } = &*index.names;
        let fits = [index.sources.len(), index.targets.len()] == [index.links.len(); 2]
            && index.source_sketch.len() == index.sources.items().len() + WINDOW
            && index.source_reaches.len() == index.sources.items().len()
            && index.target_reaches.len() == index.targets.items().len()
            && index.suffix_array.fits(index.sources.items(), source_words.len())
            && index.lexicon.fits(source_words.len(), target_words.len())
            && index.standard.iter().all(|tables| tables.fits(&index.names));
        if fits { Ok(index) } else { Err(reader.damaged("its tables do not fit together")) }
    }
}

/// The rows in [`scattered`] order, each followed by `end`.
fn scattered_rows<T: Copy>(
    rows: &Ragged<T>,
    end: Option<T>,
    interrupt: &Interrupt,
) -> Result<Ragged<T>> {
    let items = rows.items().len() + end.map_or(0, |_| rows.len());
    let copies = scattered(rows.len()).map(|row| {
        let row = interrupt.check().map_or(&[][..], |()| &rows[row]);
        row.iter().copied().chain(end)
    });
    let copy = Ragged::large(items, copies);
    interrupt.check().map(|()| copy)
}

fn names(source_words: Vocabulary, target_words: Vocabulary, features: Vocabulary) -> Arc<Names> {
    let labels = ["X"].into_iter().collect();
    Arc::new(Names { source_words, target_words, labels, features })
}

pub fn check_links(
    sources: &Ragged<WordId>,
    targets: &Ragged<WordId>,
    links: &Ragged<Link>,
) -> Result<()> {
    if [sources.len(), targets.len()] != [links.len(); 2] {
        return Err(Error::Input(format!(
            "expected as many of each, but there are {} source sentences, {} target sentences \
             and {} alignments",
            sources.len(),
            targets.len(),
            links.len()
        )));
    }
    for (line, ((source, target), links)) in
        (1..).zip(sources.iter().zip(targets.iter()).zip(links.iter()))
    {
        let (sources, targets) = (source.len(), target.len());
        let outside =
            |link: &&Link| link.source as usize >= sources || link.target as usize >= targets;
        if let Some(Link { source, target }) = links.iter().find(outside) {
            let message = format!(
                "the link {source}-{target} is outside a pair of {sources} and {targets} words \
                 (positions count from 0)"
            );
            return Err(Error::at_line(line, message));
        }
    }
    Ok(())
}

/// Every number below `count`, in golden-ratio strides, so that each prefix is evenly spread.
fn scattered(count: usize) -> impl ExactSizeIterator<Item = usize> {
    fn common_divisor(first: usize, second: usize) -> usize {
        if second == 0 { first } else { common_divisor(second, first % second) }
    }
    let mut stride = (count as f64 * 0.618_033_988_749_895) as usize;
    while common_divisor(stride, count) != 1 {
        stride += 1;
    }
    (0..count).map(move |step| step * stride % count)
}
