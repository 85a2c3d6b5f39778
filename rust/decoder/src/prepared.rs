//! What the decoder works out once for a group of rules: their words as each language model sees
//! them, their sparse features, and their order under the latest weights.

use std::f32::consts::LOG10_E;
use std::sync::{Arc, Mutex, OnceLock};

use groundmt_grammar::{Names, REORDERING_FEATURES, RuleGroup, Symbol};
use groundmt_hypergraph::{FeatureId, Fingerprint, Scored, Weights};
use groundmt_lm::Fragment;
use groundmt_text::{Ragged, Result};

use crate::features::FeatureSet;
use crate::sparse::SparseFeatures;

const RECENT_WEIGHTS: usize = 32;

/// A part of a target side.
#[derive(Clone, Copy)]
pub enum Piece {
    /// Adjacent words.
    Run(Fragment),
    Gap(u32),
}

pub struct PreparedGroup {
    pub group: Arc<RuleGroup>,
    /// A row for each rule and, within a rule, for each language model.
    pub pieces: Ragged<Piece>,
    /// The gap that every target side starts with, and the one that every target side ends with.
    pub leading_gap: Option<u32>,
    pub trailing_gap: Option<u32>,
    /// A row per rule, of the values of [`FeatureSet::rule_feature_names`].
    values: Vec<f32>,
    /// A row per rule, then a row that all of them share.
    sparse: OnceLock<Ragged<FeatureId>>,
    ranking: Mutex<Option<(u64, Arc<[Scored]>)>>,
}

impl PreparedGroup {
    pub fn new(group: Arc<RuleGroup>, features: &FeatureSet) -> Result<Self> {
        let computed = features.functions.iter().map(|function| function(&group));
        let computed = computed.collect::<Result<Vec<_>>>()?;
        let (mut pieces, models) = (Ragged::default(), features.language_models.len());
        let mut values = Vec::with_capacity(group.len() * features.rule_feature_names.len());
        let part_count: usize = group.rules().map(|rule| parts(rule.target).count()).sum();
        pieces.reserve(group.len() * models, part_count * models);
        for (index, rule) in group.rules().enumerate() {
            for lm in &features.language_models {
                let (mut probability, mut unknown) = (0.0, 0.0);
                pieces.push(parts(rule.target).map(|part| {
                    let mut run = Fragment::EMPTY;
                    for &symbol in part {
                        let id = match symbol {
                            Symbol::Word(word) => lm.id(group.names.target_words.word(word)),
                            Symbol::Gap(gap) => return Piece::Gap(gap),
                        };
                        let (next, own) = lm.word(id);
                        let (joined, change) =
                            if run == Fragment::EMPTY { (next, 0.0) } else { lm.join(run, next) };
                        run = joined;
                        probability += own + change;
                        unknown += f32::from(id.is_none());
                    }
                    Piece::Run(run)
                }));
                values.extend([probability, unknown]);
            }
            if features.word_penalty {
                values.push(-LOG10_E * rule.target.iter().filter(|s| is_word(s)).count() as f32);
            }
            values.extend(features.phrase_penalty.then_some(1.0));
            values.extend(computed.iter().map(|column| column[index]));
        }
        Ok(Self {
            leading_gap: common_gap(group.rules().map(|rule| rule.target.first())),
            trailing_gap: common_gap(group.rules().map(|rule| rule.target.last())),
            group,
            pieces,
            values,
            sparse: OnceLock::new(),
            ranking: Mutex::new(None),
        })
    }

    /// The values of [`FeatureSet::rule_feature_names`].
    pub fn values(&self, rule: usize) -> &[f32] {
        let width = self.values.len() / self.group.len();
        &self.values[rule * width..][..width]
    }

    /// The rules from best to worst, scored on all that does not depend on their context.
    pub fn ranking(&self, scorer: &mut RuleScorer) -> Arc<[Scored]> {
        let weights = scorer.weights;
        let latest = || self.ranking.lock().expect("nothing panics under this lock");
        if let Some((_, ranking)) = latest().as_ref().filter(|(v, _)| *v == weights.version()) {
            return ranking.clone();
        }
        let mut ranking = scorer.score_rules(self);
        ranking.sort_unstable_by(|a, b| b.cmp(a));
        latest().insert((weights.version(), ranking.into())).1.clone()
    }
}

/// Scores the groups of one sentence.
pub struct RuleScorer<'a> {
    weights: &'a Weights,
    /// Of [`FeatureSet::rule_feature_names`].
    own_weights: Vec<f32>,
    sparse: bool,
    /// Some weights by their ids in `names`: most grammars have the same few features on every rule.
    recent: [Option<(u32, f32)>; RECENT_WEIGHTS],
    names: Option<Arc<Names>>,
}

impl<'a> RuleScorer<'a> {
    pub fn new(weights: &'a Weights, own_weights: Vec<f32>, sparse: bool) -> Self {
        Self { weights, own_weights, sparse, recent: [None; RECENT_WEIGHTS], names: None }
    }

    fn score_rules(&mut self, prepared: &PreparedGroup) -> Vec<Scored> {
        let (group, weights) = (&prepared.group, self.weights);
        if !self.names.as_ref().is_some_and(|names| Arc::ptr_eq(names, &group.names)) {
            (self.names, self.recent) = (Some(group.names.clone()), [None; RECENT_WEIGHTS]);
        }
        let sparse = self.sparse.then(|| prepared.sparse.get_or_init(|| sparse_ids(group)));
        let sparse_score = |row: usize| -> f32 {
            sparse.map_or(0.0, |ids| ids[row].iter().map(|&id| weights.get(id)).sum())
        };
        let shared = sparse_score(group.len());
        let mut weight = |feature: u32| match &mut self.recent[feature as usize % RECENT_WEIGHTS] {
            &mut Some((known, weight)) if known == feature => weight,
            slot => {
                let name = group.names.features.word(feature);
                // These count on edges, and only for the orientations that are taken.
                let is_orientation = REORDERING_FEATURES.contains(&name);
                let weight = if is_orientation { 0.0 } else { weights.get(FeatureId::of(name)) };
                slot.insert((feature, weight)).1
            }
        };
        let scores = group.rules().enumerate().map(|(index, rule)| {
            let given: f32 = rule.features.iter().map(|&(id, value)| weight(id) * value).sum();
            let own: f32 =
                prepared.values(index).iter().zip(&self.own_weights).map(|(x, w)| x * w).sum();
            Scored::new(given + own + shared + sparse_score(index), index as u32)
        });
        scores.collect()
    }
}

fn is_word(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Word(_))
}

/// Each gap, and each run of words.
fn parts(target: &[Symbol]) -> impl Iterator<Item = &[Symbol]> {
    target.chunk_by(|a, b| is_word(a) && is_word(b))
}

fn common_gap<'a>(mut symbols: impl Iterator<Item = Option<&'a Symbol>>) -> Option<u32> {
    match symbols.next()? {
        first @ Some(&Symbol::Gap(gap)) if symbols.all(|symbol| symbol == first) => Some(gap),
        _ => None,
    }
}

fn sparse_ids(group: &RuleGroup) -> Ragged<FeatureId> {
    let (features, mut ids) = (SparseFeatures::<Fingerprint>::new(group), Ragged::default());
    // An identity, a shape, and one bigram more than there are symbols.
    let count: usize = group.rules().map(|rule| rule.target.len() + 3).sum();
    ids.reserve(group.len() + 1, count + group.source.len() + 1);
    for rule in 0..group.len() {
        features.visit_rule(rule, |&name| ids.push_item(name.into()));
        ids.end_row();
    }
    features.visit_source(|&name| ids.push_item(name.into()));
    ids.end_row();
    ids
}
