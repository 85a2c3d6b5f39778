//! Looks up a sentence's patterns, and extracts each pattern's rules once.

use std::path::Path;
use std::sync::Arc;

use groundmt_grammar::{Grammar, Names};
use groundmt_text::memory::trim;
use groundmt_text::{Corpus, Interrupt, Link, Ragged, Result, WordId};
use rustc_hash::FxHashMap;

use crate::Settings;
use crate::caches::{
    Extracted, KEPT_RULE_BYTES, RULE_CACHE_BYTES, RuleCache, SetCache, rule_cache, set_cache,
};
use crate::index::Index;
use crate::instances::Instances;
use crate::matching::sample;
use crate::pattern::{GAP, Pattern, chunks, gap_count, tail};
use crate::scoring::rule_groups;
use crate::sentence_set::SentenceSet;
use crate::suffix_array::END;

pub struct Extractor {
    index: Index,
    rules: RuleCache,
    sentence_sets: SetCache,
}

impl Extractor {
    /// Each pair's `links` are sorted and distinct.
    pub fn new(
        sources: &Corpus,
        targets: &Corpus,
        links: &Ragged<Link>,
        settings: Settings,
        name: Option<&str>,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let index = Index::new(sources, targets, links, settings, name, interrupt)?;
        trim(index.sources.items());
        Ok(Self::from_index(index))
    }

    pub fn load(path: &Path, interrupt: &Interrupt) -> Result<Self> {
        Index::load(path, interrupt).map(Self::from_index)
    }

    pub fn save(&self, path: &Path, interrupt: &Interrupt) -> Result<()> {
        self.index.save(path, interrupt)
    }

    pub fn names(&self) -> &Arc<Names> {
        &self.index.names
    }

    /// Enlarges the cache of rules, for sentences that will come again, or shrinks it back.
    pub fn keep_rules(&self, keep: bool) {
        self.rules.set_capacity(if keep { KEPT_RULE_BYTES } else { RULE_CACHE_BYTES } as u64);
    }

    /// How often each source word occurs, by its id.
    pub fn source_counts(&self) -> impl Iterator<Item = u32> {
        self.index.suffix_array.word_counts()
    }

    /// Up to `count` of the corpus's source sentences, in the index's order.
    pub fn source_sentences(&self, first: usize, count: usize) -> Vec<String> {
        let sentences = (first..self.index.sources.len()).take(count).map(|sentence| {
            let words = self.index.sources[sentence].iter().take_while(|&&word| word != END);
            words.map(|&word| self.names().source_words.word(word)).collect::<Vec<_>>().join(" ")
        });
        sentences.collect()
    }

    /// Every rule whose source side, less the gaps at its edges, matches `sentence`.
    pub fn grammar_for(&self, sentence: &[&str], interrupt: &Interrupt) -> Result<Grammar> {
        let found = self.patterns_of(sentence, &self.rules, interrupt)?;
        let groups = found.iter().flat_map(|(_, extracted)| &extracted.groups).cloned();
        Ok(Grammar::new(self.names().clone(), groups))
    }

    /// The patterns of `sentence` that have rules. Those that `cache` lacks are extracted into it.
    pub(crate) fn patterns_of(
        &self,
        sentence: &[&str],
        cache: &RuleCache,
        interrupt: &Interrupt,
    ) -> Result<Vec<(Pattern, Arc<Extracted>)>> {
        let words: Vec<_> =
            sentence.iter().map(|word| self.names().source_words.id(word)).collect();
        let mut walk = Walk {
            extractor: self,
            cache,
            interrupt,
            visited: FxHashMap::default(),
            found: Vec::new(),
        };
        // From the right, so that each pattern's tail has been looked up before it.
        for start in (0..words.len()).rev() {
            interrupt.check()?;
            // As in cdec, a match in the input may be one word longer than one in the corpus.
            let end = words.len().min(start + self.index.settings.max_span + 1);
            walk.extend(&mut Pattern::new(), None, &words[start..end])?;
        }
        Ok(walk.found)
    }

    fn from_index(index: Index) -> Self {
        let sentence_sets = set_cache(size_of_val(index.sources.items()));
        Self { index, rules: rule_cache(), sentence_sets }
    }

    /// `parts` are what was extracted for shorter patterns inside this one.
    fn extract(
        &self,
        pattern: &[WordId],
        parts: [Option<&Extracted>; 2],
        interrupt: &Interrupt,
    ) -> Result<Option<Arc<Extracted>>> {
        let index = &self.index;
        let chunk_sets = chunks(pattern).map(|chunk| {
            self.sentence_sets.get_or_insert_with(&Pattern::from_slice(chunk), || {
                let sentences = index.suffix_array.sentences_with(index.sources.items(), chunk);
                Ok(Arc::new(SentenceSet::new(sentences, index.sources.len())))
            })
        });
        let chunk_sets = chunk_sets.collect::<Result<Vec<_>>>()?;
        let part_sets = parts.into_iter().filter_map(|part| part?.sentences.as_ref());
        let sets = chunk_sets.iter().map(|set| &**set).chain(part_sets);
        let matches = sample(index, pattern, sets, interrupt)?;
        if matches.is_empty() {
            return Ok(None);
        }
        let instances = Instances::new(index, pattern, &matches, interrupt)?;
        let is_complete = Some(matches.len()) != index.settings.sample_size;
        let sentences = matches.iter().map(|found| found.sentence);
        let searched = match matches.last() {
            Some(last) if !is_complete => (last.sentence + 1) as f32 / index.sources.len() as f32,
            _ => 1.0,
        };
        Ok(Some(Arc::new(Extracted {
            groups: rule_groups(index, pattern, matches.len(), searched, instances),
            sentences: is_complete.then(|| SentenceSet::new(sentences, index.sources.len())),
        })))
    }
}

/// Grows one sentence's patterns word by word, while the corpus still has them.
struct Walk<'a> {
    extractor: &'a Extractor,
    cache: &'a RuleCache,
    interrupt: &'a Interrupt,
    visited: FxHashMap<Pattern, Option<Arc<Extracted>>>,
    found: Vec<(Pattern, Arc<Extracted>)>,
}

impl Walk<'_> {
    /// Visits the patterns that continue `prefix` with the first of `words`.
    fn extend(
        &mut self,
        prefix: &mut Pattern,
        of_prefix: Option<&Extracted>,
        words: &[Option<WordId>],
    ) -> Result<()> {
        let Some((&Some(word), rest)) = words.split_first() else { return Ok(()) };
        let Settings { max_symbols, max_gaps, .. } = self.extractor.index.settings;
        prefix.push(word);
        if let Some(extracted) = self.visit(prefix, of_prefix)?
            && prefix.len() < max_symbols
        {
            self.extend(prefix, Some(&extracted), rest)?;
            if prefix.len() + 2 <= max_symbols && gap_count(prefix) < max_gaps {
                prefix.push(GAP);
                for gap in 1..rest.len() {
                    self.extend(prefix, Some(&extracted), &rest[gap..])?;
                }
                prefix.pop();
            }
        }
        prefix.pop();
        Ok(())
    }

    /// Collects the pattern's rules. `None` if the corpus lacks the pattern.
    fn visit(
        &mut self,
        pattern: &Pattern,
        of_prefix: Option<&Extracted>,
    ) -> Result<Option<Arc<Extracted>>> {
        let of_tail = self.visited.get(tail(pattern)).and_then(Option::as_deref);
        if pattern.len() > 1 && of_tail.is_none() {
            return Ok(None);
        }
        if let Some(known) = self.visited.get(pattern) {
            return Ok(known.clone());
        }
        let extract = || self.extractor.extract(pattern, [of_prefix, of_tail], self.interrupt);
        let extracted = self.cache.get_or_insert_with(pattern, extract)?;
        let with_rules = extracted.iter().filter(|extracted| !extracted.groups.is_empty());
        self.found.extend(with_rules.map(|extracted| (pattern.clone(), extracted.clone())));
        self.visited.insert(pattern.clone(), extracted.clone());
        Ok(extracted)
    }
}
