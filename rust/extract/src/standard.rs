//! The standard features: three kinds of translation probability, each in both directions.

use groundmt_grammar::{Names, STANDARD_FEATURES, Symbol};
use groundmt_text::storage::{Array, Reader, Writer};
use groundmt_text::{Corpus, Interrupt, Link, Result, WordId};
use smallvec::SmallVec;

use crate::lexicon::Lexicon;
use crate::model_one::ModelOne;
use crate::suffix_array::{END, SuffixArray};

/// How often a rule and its pattern were seen.
pub struct Counts {
    pub rule: f32,
    pub matches: f32,
    /// The part of the corpus that the sample came from.
    pub searched: f32,
}

/// What the standard features need beyond the rest of the index.
pub struct StandardTables {
    /// Each sentence followed by [`END`].
    target_text: Array<WordId>,
    target_suffixes: SuffixArray,
    source_given_target: ModelOne,
    target_given_source: ModelOne,
}

impl StandardTables {
    pub fn new(
        sources: &Corpus,
        targets: &Corpus,
        max_span: usize,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let (source_given_target, target_given_source) = rayon::join(
            || ModelOne::train(targets, sources, interrupt),
            || ModelOne::train(sources, targets, interrupt),
        );
        let sentences = targets.sentences.iter();
        let text: Vec<_> = sentences.flat_map(|words| words.iter().copied().chain([END])).collect();
        Ok(Self {
            target_suffixes: SuffixArray::new(
                &text,
                targets.vocabulary.len(),
                max_span,
                interrupt,
            )?,
            target_text: text.into(),
            source_given_target: source_given_target?,
            target_given_source: target_given_source?,
        })
    }

    /// The values of [`STANDARD_FEATURES`].
    pub fn features(
        &self,
        lexicon: &Lexicon,
        source: &[Symbol],
        target: &[Symbol],
        links: &[Link],
        counts: &Counts,
    ) -> [f32; STANDARD_FEATURES.len()] {
        let in_corpus = counts.rule / counts.searched;
        let lexical = lexicon.log_weights(source, target, links);
        [
            (in_corpus / self.occurrences(target) as f32).min(1.0).ln(),
            lexical.source_given_target,
            (counts.rule / counts.matches).ln(),
            lexical.target_given_source,
            self.source_given_target.score(target, source),
            self.target_given_source.score(source, target),
            -counts.rule.recip(),
        ]
    }

    /// Those of the side's rarest run of words. To match its gaps too would take a search of the
    /// corpus for every rule, not just for every pattern.
    fn occurrences(&self, target: &[Symbol]) -> usize {
        let runs = target.split(|symbol| symbol.word().is_none()).filter(|run| !run.is_empty());
        let counts = runs.map(|run| {
            let words: SmallVec<[WordId; 16]> = run.iter().filter_map(Symbol::word).collect();
            self.target_suffixes.starts_of(&self.target_text, &words).len()
        });
        counts.min().expect("a rule has a link between words")
    }

    pub fn fits(&self, names: &Names) -> bool {
        self.target_suffixes.fits(&self.target_text, names.target_words.len())
            && self.source_given_target.fits(names.target_words.len())
            && self.target_given_source.fits(names.source_words.len())
    }

    pub fn write(&self, writer: &mut Writer) -> Result<()> {
        writer.array(&self.target_text)?;
        self.target_suffixes.write(writer)?;
        self.source_given_target.write(writer)?;
        self.target_given_source.write(writer)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Self {
            target_text: reader.array()?,
            target_suffixes: SuffixArray::read(reader)?,
            source_given_target: ModelOne::read(reader)?,
            target_given_source: ModelOne::read(reader)?,
        })
    }
}
