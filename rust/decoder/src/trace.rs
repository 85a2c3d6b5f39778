//! What the search leaves behind, and how the part that reaches the goal becomes a forest.

use std::iter::successors;
use std::sync::Arc;

use groundmt_grammar::{REORDERING_FEATURES, RuleGroup, Symbol};
use groundmt_hypergraph::{EdgeId, Forest, ForestBuilder, RuleFeatures, Target};
use groundmt_text::{Error, Interrupt, Ragged, Result};
use rustc_hash::FxHashMap;

use crate::features::FeatureSet;
use crate::intersection::try_intersect;
use crate::prepared::PreparedGroup;
use crate::sparse::SparseFeatures;

/// A long text that repeats itself can be matched in so many ways that memory would run out.
const MOST_FORCED_EDGES: usize = 10_000_000;

#[derive(Clone, Copy)]
pub struct Hypothesis {
    pub score: f32,
    pub last_step: u32,
}

/// One way to reach a hypothesis.
pub struct Step {
    pub group: u32,
    pub rule: u32,
    pub score: f32,
    /// The way before this one to reach the same hypothesis.
    pub previous: Option<u32>,
}

#[derive(Default)]
pub struct Trace {
    /// In topological order.
    pub hypotheses: Vec<Hypothesis>,
    pub goal: Option<u32>,
    pub steps: Vec<Step>,
    /// A row per step.
    pub antecedents: Ragged<u32>,
    /// A row per step, of the values of [`FeatureSet::edge_feature_names`].
    pub edge_features: Vec<f32>,
    /// In the stack search, where each group's phrase starts. There, a step's antecedent is what
    /// comes before the phrase.
    pub phrase_starts: Vec<u32>,
}

impl Trace {
    /// With `forced`, only the derivations of that translation.
    pub fn into_forest(
        self,
        groups: Vec<Arc<PreparedGroup>>,
        features: &FeatureSet,
        sparse: bool,
        forced: Option<&[&str]>,
        interrupt: &Interrupt,
    ) -> Result<Forest> {
        let width = features.edge_feature_names.len();
        let mut builder = ForestBuilder::default();
        let (mut rule_ids, mut rules) = (FxHashMap::default(), Vec::new());
        let mut nodes = vec![0; self.hypotheses.len()];
        let mut steps = Vec::new();
        for hypothesis in self.used_hypotheses() {
            interrupt.check()?;
            steps.extend(self.steps_to(hypothesis));
            while let Some(index) = steps.pop() {
                let Step { group, rule, score, .. } = self.steps[index];
                let continues =
                    !self.phrase_starts.is_empty() && !self.antecedents[index].is_empty();
                let rule_id = *rule_ids.entry((group, rule, continues)).or_insert_with(|| {
                    add_target(&mut builder, &groups[group as usize], rule, continues);
                    rules.push((group, rule));
                    rules.len() as u32 - 1
                });
                let tails = self.antecedents[index].iter().map(|&below| nodes[below as usize]);
                let values = self.edge_features[index * width..][..width].iter().copied();
                builder.push_edge(rule_id, score, tails, values);
            }
            nodes[hypothesis] = builder.end_node();
        }
        let names = features.rule_feature_names.clone();
        let phrase_starts = self.phrase_starts;
        let rules = Arc::new(UsedRules { groups, phrase_starts, rules, names, sparse });
        if let Some(target) = forced {
            let (targets, words) = (builder.targets.clone(), builder.words.clone());
            let all = builder.finish(Arc::new([]), rules.clone())?;
            let check = |edges| match edges {
                ..MOST_FORCED_EDGES => interrupt.check(),
                _ => Err(Error::Input(
                    "the rules match this translation in too many ways; force it in parts".into(),
                )),
            };
            builder = try_intersect(&all, target.iter().copied(), check)?.unwrap_or_default();
            (builder.targets, builder.words) = (targets, words);
        }
        builder.finish(features.edge_feature_names.clone(), rules)
    }

    fn steps_to(&self, hypothesis: usize) -> impl Iterator<Item = usize> {
        let last = self.hypotheses[hypothesis].last_step;
        successors(Some(last), |&step| self.steps[step as usize].previous).map(|s| s as usize)
    }

    /// Those that lead to the goal, in topological order.
    fn used_hypotheses(&self) -> Vec<usize> {
        let mut used: Vec<usize> = self.goal.iter().map(|&goal| goal as usize).collect();
        let mut seen = vec![false; self.hypotheses.len()];
        let mut done = 0;
        while let Some(&hypothesis) = used.get(done) {
            for &below in self.steps_to(hypothesis).flat_map(|step| &self.antecedents[step]) {
                if !std::mem::replace(&mut seen[below as usize], true) {
                    used.push(below as usize);
                }
            }
            done += 1;
        }
        used.sort_unstable();
        used
    }
}

fn add_target(builder: &mut ForestBuilder, prepared: &PreparedGroup, rule: u32, continues: bool) {
    let words = &prepared.group.names.target_words;
    let own = prepared.group.rule(rule as usize).target.iter().map(|symbol| match *symbol {
        Symbol::Word(word) => Target::Word(builder.words.intern(words.word(word))),
        Symbol::Gap(gap) => Target::Tail(gap),
    });
    builder.targets.push(continues.then_some(Target::Tail(0)).into_iter().chain(own));
}

/// The group and index of an edge's rule, if the decoder made the forest.
pub fn rule_of(forest: &Forest, edge: EdgeId) -> Option<(&RuleGroup, usize)> {
    let used: &UsedRules = forest.rules().downcast_ref()?;
    let (group, index) = used.rules[forest.rule(edge) as usize];
    Some((&used.groups[group as usize].group, index as usize))
}

/// The first source word of an edge's phrase, if the stack search made the forest.
pub fn phrase_start(forest: &Forest, edge: EdgeId) -> Option<u32> {
    let used: &UsedRules = forest.rules().downcast_ref()?;
    used.phrase_starts.get(used.rules[forest.rule(edge) as usize].0 as usize).copied()
}

struct UsedRules {
    groups: Vec<Arc<PreparedGroup>>,
    phrase_starts: Vec<u32>,
    /// For each rule of the forest, its group and its index there.
    rules: Vec<(u32, u32)>,
    names: Arc<[String]>,
    sparse: bool,
}

impl RuleFeatures for UsedRules {
    fn visit(&self, rule: u32, visit: &mut dyn FnMut(&str, f32)) {
        let (group, index) = self.rules[rule as usize];
        let (prepared, index) = (&self.groups[group as usize], index as usize);
        let group = &prepared.group;
        for &(feature, value) in group.rule(index).features {
            let name = group.names.features.word(feature);
            if !REORDERING_FEATURES.contains(&name) {
                visit(name, value);
            }
        }
        for (name, &value) in self.names.iter().zip(prepared.values(index)) {
            visit(name, value);
        }
        if self.sparse {
            let sparse = SparseFeatures::new(group);
            let mut count = |name: &Vec<u8>| visit(&String::from_utf8_lossy(name), 1.0);
            sparse.visit_source(&mut count);
            sparse.visit_rule(index, count);
        }
    }
}
