//! From counted rules to a grammar.

use std::cmp::Ordering;
use std::f32::consts::LOG10_E;
use std::sync::Arc;

use groundmt_extract::{Lexicon, check_links};
use groundmt_grammar::{Grammar, Rule, RuleGroup, Symbol};
use groundmt_syntax::Tree;
use groundmt_text::{Corpus, Interrupt, Link, Ragged, Result, WordId};
use rayon::prelude::*;

use crate::connectors::connectors;
use crate::counting::{Counted, Counts, count};
use crate::sorting::sort;
use crate::spelling::{Spelled, names, skeleton_name};
use crate::treebank::Treebank;
use crate::{Direction, Settings};

/// Probabilities are negative log10, and counts log10(1 + count), as in Hiero's features.
const FEATURES: [&str; 11] = [
    "TreeRule",
    "EgivenF",
    "FgivenE",
    "RuleGivenLabel",
    "LexFgivenE",
    "LexEgivenF",
    "RuleCountEF",
    "RareRule",
    "IsSingletonF",
    "IsSingletonFE",
    "NoSourceWords",
];

struct Scored {
    rule: Spelled,
    count: u32,
    /// In the corpus's order, which breaks ties.
    position: usize,
    lexical_cost: f32,
    values: [f32; FEATURES.len()],
}

/// `trees` are those of the sources or of the targets, as `direction` says.
pub fn extract(
    [sources, targets]: [&Corpus; 2],
    trees: &[&Tree],
    links: &Ragged<Link>,
    direction: Direction,
    settings: &Settings,
    interrupt: &Interrupt,
) -> Result<Grammar> {
    check_links(&sources.sentences, &targets.sentences, links)?;
    let treebank = Treebank::new([sources, targets], trees, links, direction, interrupt)?;
    let lexicon = Lexicon::new(sources, targets, links, interrupt)?;
    let counted = count(&treebank, settings, interrupt)?.into_par_iter().enumerate();
    let counted = counted.take_any_while(|_| interrupt.check().is_ok());
    let mut rules: Vec<_> =
        counted.map(|(position, rule)| scored(rule, position, &lexicon, sources)).collect();
    sort(&mut rules, by_source_and_merit, interrupt)?;

    let mut names = names(&treebank);
    names.features = FEATURES.into_iter().collect();
    let mut groups = match direction {
        Direction::StringToTree => connectors(&treebank, &mut names),
        Direction::TreeToString => Vec::new(),
    };
    let (unnamed, mut features) = (Arc::default(), Vec::new());
    let alike =
        |a: &Scored, b: &Scored| (&a.rule.source, a.rule.label) == (&b.rule.source, b.rule.label);
    for rules in rules.chunk_by(alike) {
        interrupt.check()?;
        let Spelled { label, source, .. } = &rules[0].rule;
        let mut group = RuleGroup::new(Arc::clone(&unnamed), *label, source.clone());
        for Scored { rule, values, .. } in rules.iter().take(settings.max_translations) {
            features.clear();
            features.extend((0..).zip(values.iter().copied()).filter(|&(_, value)| value != 0.0));
            if direction == Direction::StringToTree {
                let name = skeleton_name(&rule.skeleton, &names.labels);
                features.push((names.features.intern(&name), 0.0));
            }
            group.push(Rule { target: &rule.target, features: &features, links: &rule.links });
        }
        groups.push(group);
    }
    let names = Arc::new(names);
    let groups = groups.into_iter().map(|mut group| {
        group.names = names.clone();
        Arc::new(group)
    });
    Grammar::large(names.clone(), groups, interrupt)
}

fn by_source_and_merit(a: &Scored, b: &Scored) -> Ordering {
    (&a.rule.source, a.rule.label)
        .cmp(&(&b.rule.source, b.rule.label))
        .then(b.count.cmp(&a.count))
        .then(a.lexical_cost.total_cmp(&b.lexical_cost))
        .then(a.position.cmp(&b.position))
}

fn scored(
    Counted { rule, counts }: Counted,
    position: usize,
    lexicon: &Lexicon,
    sources: &Corpus,
) -> Scored {
    // Like a gap, a bracket has no lexical weight.
    let is_word =
        |symbol: &Symbol| symbol.word().is_some_and(|id| id < sources.vocabulary.len() as WordId);
    let source = rule.source.iter().map(|s| if is_word(s) { *s } else { Symbol::Gap(0) });
    let logs = lexicon.log_weights(&source.collect::<Vec<_>>(), &rule.target, &rule.links);
    let [source_cost, target_cost] =
        [logs.source_given_target, logs.target_given_source].map(|log| -log * LOG10_E);
    let Counts { rule: count, source, target, label } = counts;
    let given = |total: u32| (total as f32 / count as f32).log10();
    let values = [
        1.0,
        given(source),
        given(target),
        given(label),
        source_cost,
        target_cost,
        (1.0 + count as f32).log10(),
        1.0 / count as f32,
        f32::from(source == 1),
        f32::from(count == 1),
        f32::from(!rule.source.iter().any(is_word)),
    ];
    Scored { rule, count, position, lexical_cost: source_cost + target_cost, values }
}
