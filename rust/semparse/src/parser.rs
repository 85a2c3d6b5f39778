//! From a question's stems to its linearised query: decode, rerank, and accept or refuse.

use std::sync::Arc;

use groundmt_hypergraph::{FeatureId, KBest, Weights};
use groundmt_text::{Interrupt, Result, tokens};
use quick_cache::sync::Cache;

use crate::gates::{dot, margin};
use crate::{Evidence, Gates, QUERY_FEATURES, Reranker, Search, Wording};

/// How many queries are reranked, unless more are asked for.
pub const CANDIDATES: usize = 10;
const CACHED_QUESTIONS: usize = 200_000;

pub struct Candidate {
    pub query: String,
    pub features: Vec<f32>,
}

/// All that training needs to know about a question.
pub struct Analysis {
    pub wording: Evidence,
    /// The log odds of the best candidate against the rest.
    pub margin: f32,
    /// Best first.
    pub candidates: Vec<Candidate>,
}

pub struct Parser {
    search: Search,
    wording: Wording,
    reranker: Reranker,
    rule_features: Vec<String>,
    rule_weights: Weights,
    query_weights: [f32; QUERY_FEATURES.len()],
    gates: Gates,
    max_words: usize,
    /// For a question's significant words, the best query and its part of the confidence.
    decoded: Cache<String, Option<(Arc<str>, f32)>>,
}

impl Parser {
    /// A candidate's features are those of `weights` that rules have, then [`QUERY_FEATURES`].
    pub fn new(
        search: Search,
        wording: Wording,
        reranker: Reranker,
        weights: &[(String, f32)],
        gates: Gates,
        max_words: usize,
    ) -> Self {
        let mut rule_weights = Weights::default();
        weights.iter().for_each(|(name, weight)| rule_weights.set(FeatureId::of(name), *weight));
        let names = weights.iter().map(|(name, _)| name.clone());
        Self {
            search,
            wording,
            reranker,
            rule_features: names.filter(|name| !QUERY_FEATURES.contains(&name.as_str())).collect(),
            query_weights: QUERY_FEATURES.map(|name| rule_weights.get(FeatureId::of(name))),
            rule_weights,
            gates,
            max_words,
            decoded: Cache::new(CACHED_QUESTIONS),
        }
    }

    pub fn parse(&self, stems: &str, interrupt: &Interrupt) -> Result<Option<Arc<str>>> {
        if tokens(stems).nth(self.max_words).is_some() {
            return Ok(None);
        }
        let reading = self.wording.read(stems);
        let [.., loss] = reading.evidence;
        if loss > self.gates.greatest_loss || dot(&self.gates.sense, &reading.evidence) <= 0.0 {
            return Ok(None);
        }
        let best = self.decoded.get_or_insert_with(&reading.significant, || {
            let (margin, mut candidates) = self.decode(&reading.significant, 1, interrupt)?;
            Ok(candidates.pop().map(|Candidate { query, features }| {
                let weights = self.gates.confidence.iter().skip(reading.evidence.len());
                let values = [margin].into_iter().chain(features);
                (query.into(), weights.zip(values).map(|(weight, value)| weight * value).sum())
            }))
        })?;
        let own = dot(&self.gates.confidence, &reading.evidence);
        Ok(best.filter(|(_, confidence)| confidence + own > 0.0).map(|(query, _)| query))
    }

    pub fn analyse(&self, stems: &str, wanted: usize, interrupt: &Interrupt) -> Result<Analysis> {
        let reading = self.wording.read(stems);
        let (margin, candidates) = self.decode(&reading.significant, wanted, interrupt)?;
        Ok(Analysis { wording: reading.evidence, margin, candidates })
    }

    /// The margin, and the `wanted` best candidates.
    fn decode(
        &self,
        words: &str,
        wanted: usize,
        interrupt: &Interrupt,
    ) -> Result<(f32, Vec<Candidate>)> {
        let forest = Arc::new(self.search.forest(words, &self.rule_weights, interrupt)?);
        let kinds: Vec<_> = forest.words().iter().map(|word| self.reranker.kind(word)).collect();
        let expected = self.reranker.expectations(&self.wording.classes(words));
        let mut list = KBest::new(forest, true);
        list.find(wanted.max(CANDIDATES));

        let mut query = Vec::new();
        let rescore = |entry: usize| {
            query.clear();
            list.visit_words(entry, &mut |word| query.push(kinds[word as usize]));
            let features = self.reranker.features(&expected, &query);
            (list.score(entry) + dot(&self.query_weights, &features), entry, features)
        };
        let mut ranking: Vec<_> = (0..list.len()).map(rescore).collect();
        ranking.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rivals: f32 = ranking.iter().skip(1).map(|rival| (rival.0 - ranking[0].0).exp()).sum();
        let best = ranking.iter().take(wanted);
        let candidates = best.map(|(_, entry, features)| self.candidate(&list, *entry, features));
        Ok((margin(rivals), candidates.collect()))
    }

    fn candidate(&self, list: &KBest, entry: usize, query_features: &[f32]) -> Candidate {
        let mut text = Vec::new();
        list.write_text(entry, &mut text);
        let sums = list.features(entry..entry + 1);
        let value = |name: &String| sums.row(0).find(|sum| sum.0 == name).map_or(0.0, |sum| sum.1);
        let features = self.rule_features.iter().map(value).chain(query_features.iter().copied());
        Candidate { query: String::from_utf8_lossy(&text).into(), features: features.collect() }
    }
}
