//! A parallel corpus as the models see it. Arrays of two hold the source side, then the target.

use groundmt_text::{Corpus, Error, Interrupt, Result, Vocabulary, WordId};

/// Work on a pair grows with the product of its lengths, so longer sentences are left out.
pub const MAX_LENGTH: usize = 1000;

const STEM_LETTERS: usize = 4;

pub type Pair<'a> = [&'a [WordId]; 2];

/// How many pairs get no links, by cause.
#[derive(Clone, Copy, Debug, Default)]
pub struct LeftOut {
    pub empty: usize,
    pub too_long: usize,
}

pub struct Bitext<'a> {
    pub corpora: [&'a Corpus; 2],
    /// The stem of each word. The sides share their numbering, so equal ids mean equal spelling.
    pub stems: [Vec<WordId>; 2],
    pub stem_count: usize,
    pub frequencies: [Vec<u32>; 2],
    pub left_out: LeftOut,
}

impl<'a> Bitext<'a> {
    pub fn new(source: &'a Corpus, target: &'a Corpus, interrupt: &Interrupt) -> Result<Self> {
        let corpora = [source, target];
        let [sources, targets] = corpora.map(|corpus| corpus.sentences.len());
        if sources != targets {
            return Err(Error::Input(format!(
                "the source has {sources} lines and the target {targets}; they must be as many"
            )));
        }
        let mut spellings = Vocabulary::default();
        let mut stems_of = |corpus: &Corpus| -> Result<Vec<WordId>> {
            let intern = |word| interrupt.check().map(|()| spellings.intern(&stem(word)));
            corpus.vocabulary.iter().map(intern).collect()
        };
        let stems = [stems_of(source)?, stems_of(target)?];
        let mut bitext = Self {
            corpora,
            stems,
            stem_count: spellings.len(),
            frequencies: corpora.map(|corpus| vec![0; corpus.vocabulary.len()]),
            left_out: LeftOut::default(),
        };
        for index in 0..sources {
            interrupt.check()?;
            if let Some(pair) = bitext.pair(index) {
                for (words, frequencies) in pair.iter().zip(&mut bitext.frequencies) {
                    words.iter().for_each(|&word| frequencies[word as usize] += 1);
                }
            } else if corpora.iter().any(|corpus| corpus.sentences[index].is_empty()) {
                bitext.left_out.empty += 1;
            } else {
                bitext.left_out.too_long += 1;
            }
        }
        Ok(bitext)
    }

    pub fn len(&self) -> usize {
        self.corpora[0].sentences.len()
    }

    /// `None` if the pair is left out.
    #[inline]
    pub fn pair(&self, index: usize) -> Option<Pair<'a>> {
        let pair = self.corpora.map(|corpus| &corpus.sentences[index]);
        pair.iter().all(|words| (1..=MAX_LENGTH).contains(&words.len())).then_some(pair)
    }

    pub fn usable_pairs(&self) -> usize {
        self.len() - self.left_out.empty - self.left_out.too_long
    }

    #[inline]
    pub fn stem(&self, side: usize, word: WordId) -> WordId {
        self.stems[side][word as usize]
    }
}

/// A stemmer for any language: the first few letters or digits, in lower case.
fn stem(word: &str) -> String {
    let letters = word.chars().filter(|c| c.is_alphanumeric());
    let stem: String = letters.flat_map(char::to_lowercase).take(STEM_LETTERS).collect();
    if stem.is_empty() { word.to_owned() } else { stem }
}
