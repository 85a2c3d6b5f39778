//! Counts a pattern's instances into rules with their features.

use std::cmp::Reverse;
use std::sync::Arc;

use groundmt_grammar::{REORDERING_FEATURES, Rule, RuleGroup, STANDARD_FEATURES, Symbol};
use groundmt_text::{Vocabulary, WordId};

use crate::index::Index;
use crate::instances::{Instance, Instances};
use crate::orientation::Distribution;
use crate::pattern::{GAP, Pattern};
use crate::standard::Counts;
use crate::{Features, Settings};

const CDEC_FEATURES: [&str; 7] = [
    "EgivenFCoherent",
    "SampleCountF",
    "CountEF",
    "MaxLexFgivenE",
    "MaxLexEgivenF",
    "IsSingletonF",
    "IsSingletonFE",
];

const X: u32 = 0;

/// A named corpus has features of its own, and one more, its name, which counts its rules.
/// The decoder knows the reordering features by name, so all corpora share them.
pub fn feature_names(settings: Settings, corpus: Option<&str>) -> Vocabulary {
    let features = match settings.features {
        Features::Cdec => CDEC_FEATURES,
        Features::Standard => STANDARD_FEATURES,
    };
    let prefix = corpus.map(|corpus| format!("{corpus}_")).unwrap_or_default();
    let own = features.map(|feature| format!("{prefix}{feature}"));
    let reordering = REORDERING_FEATURES.into_iter().filter(|_| settings.reordering);
    own.iter().map(String::as_str).chain(reordering).chain(corpus).collect()
}

/// A group for each choice of edge gaps that has rules, with its most frequent rule first.
/// The `matches` came from the `searched` part of the corpus.
pub fn rule_groups(
    index: &Index,
    pattern: &[WordId],
    matches: usize,
    searched: f32,
    instances: Instances,
) -> Vec<Arc<RuleGroup>> {
    let Instances { mut list, parts } = instances;
    list.sort_unstable_by_key(|instance| (parts.rule(instance), parts.links(instance)));
    let source_words: Pattern = pattern.iter().copied().filter(|&word| word != GAP).collect();
    let (matches, width) = (matches as f32, index.names.features.len());
    let mut features: Vec<_> = (0..width as u32).map(|id| (id, 1.0)).collect();
    let sample_count = (1.0 + matches).log10();

    let group = |instances: &[Instance]| {
        let edges = instances[0].edges;
        let source = (edges.left.then_some(GAP).into_iter())
            .chain(pattern.iter().copied())
            .chain(edges.right.then_some(GAP))
            .map(|symbol| if symbol == GAP { Symbol::Gap(X) } else { Symbol::Word(symbol) });
        let mut rules: Vec<_> = instances.chunk_by(|a, b| parts.rule(a) == parts.rule(b)).collect();
        if let Some(limit) = index.settings.max_translations.filter(|&limit| limit < rules.len()) {
            // Of equally rare rules, the longer ones have mostly taken in unaligned words.
            rules.sort_by_key(|rule| (Reverse(rule.len()), parts.rule(&rule[0]).1.len()));
            rules.truncate(limit);
        }
        rules.sort_by_key(|rule| Reverse(rule.len()));
        let mut group = RuleGroup::new(index.names.clone(), X, source.collect());
        let symbols = rules.iter().map(|rule| parts.rule(&rule[0]).1.len()).sum();
        let links = rules.iter().map(|rule| parts.links(&rule[0]).len()).sum();
        group.reserve(rules.len(), symbols, rules.len() * width, links);
        let of_source = (index.settings.reordering)
            .then(|| Distribution::UNIFORM.updated(instances.iter().map(|one| one.orientations)));
        for rule in rules {
            let (_, target) = parts.rule(&rule[0]);
            let alike = rule.chunk_by(|a, b| parts.links(a) == parts.links(b));
            let commonest = alike.rev().max_by_key(|alike| alike.len()).unwrap_or(rule);
            let (count, links) = (rule.len() as f32, parts.links(&commonest[0]));
            let values = if let Some(tables) = &index.standard {
                let counts = Counts { rule: count, matches, searched };
                tables.features(&index.lexicon, &group.source, target, links, &counts)
            } else {
                let (source_given_target, target_given_source) =
                    index.lexicon.best_costs(&source_words, target);
                [
                    (matches / count).log10(),
                    sample_count,
                    (1.0 + count).log10(),
                    source_given_target,
                    target_given_source,
                    f32::from(instances.len() == 1),
                    f32::from(rule.len() == 1),
                ]
            };
            // The corpus's own feature comes last, and stays 1.
            features.iter_mut().zip(values).for_each(|(feature, value)| feature.1 = value);
            if let Some(of_source) = &of_source {
                let logs = of_source.updated(rule.iter().map(|one| one.orientations)).logs();
                let reordering = features.iter_mut().skip(values.len());
                reordering.zip(logs).for_each(|(feature, log)| feature.1 = log);
            }
            group.push(Rule { target, features: &features, links });
        }
        Arc::new(group)
    };
    list.chunk_by(|first, second| first.edges == second.edges).map(group).collect()
}
