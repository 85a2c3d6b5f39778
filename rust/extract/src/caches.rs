//! What is remembered of patterns, within a limit on memory.

use std::sync::Arc;

use groundmt_grammar::RuleGroup;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{OptionsBuilder, Weighter};
use rustc_hash::FxBuildHasher;

use crate::pattern::Pattern;
use crate::sentence_set::SentenceSet;

pub const RULE_CACHE_BYTES: usize = 48 << 20;
/// While the same sentences come again and again.
pub const KEPT_RULE_BYTES: usize = 512 << 20;
const LEAST_SET_CACHE_BYTES: usize = 16 << 20;

/// What the corpus has for a pattern that occurs in it.
pub struct Extracted {
    pub groups: Vec<Arc<RuleGroup>>,
    /// Where it matches, if the sample was all its matches. Longer patterns match nowhere else.
    pub sentences: Option<SentenceSet>,
}

type PatternCache<Value> = Cache<Pattern, Value, Bytes, FxBuildHasher>;
/// `None` for a pattern that the corpus lacks.
pub type RuleCache = PatternCache<Option<Arc<Extracted>>>;
/// The sentences that hold a run of words.
pub type SetCache = PatternCache<Arc<SentenceSet>>;

pub fn set_cache(text_bytes: usize) -> SetCache {
    cache(LEAST_SET_CACHE_BYTES.max(2 * text_bytes))
}

pub fn rule_cache() -> RuleCache {
    cache(RULE_CACHE_BYTES)
}

fn cache<Value: Clone>(bytes: usize) -> PatternCache<Value>
where
    Bytes: Weighter<Pattern, Value>,
{
    const TYPICAL_BYTES: usize = 1024;
    let options = OptionsBuilder::new()
        .shards(16)
        .weight_capacity(bytes as u64)
        .estimated_items_capacity(bytes / TYPICAL_BYTES)
        .build()
        .expect("the options are complete");
    Cache::with_options(options, Bytes, FxBuildHasher, DefaultLifecycle::default())
}

/// Roughly the memory that a cache's entry takes.
#[derive(Clone)]
pub struct Bytes;

const ENTRY_BYTES: usize = 96;

impl Weighter<Pattern, Option<Arc<Extracted>>> for Bytes {
    fn weight(&self, _: &Pattern, extracted: &Option<Arc<Extracted>>) -> u64 {
        const GROUP_BYTES: usize = 300;
        const RULE_BYTES: usize = 64;
        const FEATURE_BYTES: usize = 8;
        let bytes = extracted.as_deref().map_or(0, |Extracted { groups, sentences }| {
            let rules = groups.iter().map(|group| {
                GROUP_BYTES
                    + (RULE_BYTES + FEATURE_BYTES * group.names.features.len()) * group.len()
            });
            rules.chain(sentences.as_ref().map(SentenceSet::bytes)).sum()
        });
        (ENTRY_BYTES + bytes) as u64
    }
}

impl Weighter<Pattern, Arc<SentenceSet>> for Bytes {
    fn weight(&self, _: &Pattern, set: &Arc<SentenceSet>) -> u64 {
        (ENTRY_BYTES + set.bytes()) as u64
    }
}
