use std::sync::Arc;

use groundmt_grammar::Grammar;
use groundmt_text::{Interrupt, Result, tokens};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Extractor;
use crate::caches::{Extracted, RuleCache, rule_cache};
use crate::pattern::Pattern;

/// Hands out each rule once over a stream of sentences, without keeping the rules.
pub struct DistinctRules {
    extractor: Arc<Extractor>,
    /// Loses a pattern's rules once they are handed out, and keeps where it matches.
    cache: RuleCache,
    seen: FxHashSet<Pattern>,
}

impl DistinctRules {
    pub fn new(extractor: Arc<Extractor>) -> Self {
        Self { extractor, cache: rule_cache(), seen: FxHashSet::default() }
    }

    /// The rules for `sentences` that no earlier sentence had.
    pub fn new_for(&mut self, sentences: &[String], interrupt: &Interrupt) -> Result<Grammar> {
        let found = sentences.par_iter().with_max_len(1).map(|sentence| {
            let words: Vec<_> = tokens(sentence).collect();
            self.extractor.patterns_of(&words, &self.cache, interrupt)
        });
        let mut groups = Vec::new();
        for (pattern, extracted) in found.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            interrupt.check()?;
            if self.seen.insert(pattern.clone()) {
                groups.extend(extracted.groups.iter().cloned());
                let bare = Extracted { groups: Vec::new(), sentences: extracted.sentences.clone() };
                self.cache.insert(pattern, Some(Arc::new(bare)));
            }
        }
        Grammar::large(self.extractor.names().clone(), groups, interrupt)
    }
}
