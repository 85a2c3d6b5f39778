//! Counts rules by their hashes, so that only those which survive pruning are ever stored.

use std::hash::BuildHasher;

use groundmt_grammar::Label;
use groundmt_text::{Interrupt, Result};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::fragments::instances;
use crate::frontier::Frontier;
use crate::sorting::sort;
use crate::spelling::Spelled;
use crate::treebank::Treebank;
use crate::{Direction, Settings};

/// An instance, ordered so that those of a source side, a rule and a variant are adjacent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    source: u64,
    target: u64,
    variant: u16,
    pair: u32,
    /// Its place among the pair's instances.
    number: u32,
    label: Label,
    is_basic: bool,
}

/// How often a rule occurs, and how often any rule does that has its source side, its target side
/// or its label.
#[derive(Clone, Copy)]
pub struct Counts {
    pub rule: u32,
    pub source: u32,
    pub target: u32,
    pub label: u32,
}

pub struct Counted {
    pub rule: Spelled,
    pub counts: Counts,
}

/// The rules that are frequent enough, each in its commonest variant, in the corpus's order.
pub fn count(
    treebank: &Treebank,
    settings: &Settings,
    interrupt: &Interrupt,
) -> Result<Vec<Counted>> {
    let pairs = (0..treebank.len()).into_par_iter().take_any_while(|_| interrupt.check().is_ok());
    let mut all: Vec<_> =
        pairs.flat_map_iter(|pair| occurrences(treebank, pair, settings)).collect();
    sort(&mut all, Occurrence::cmp, interrupt)?;
    let mut kept = frequent(&all, treebank.labels.len(), settings.min_count, interrupt)?;
    drop(all);
    sort(&mut kept, |(a, _), (b, _)| (a.pair, a.number).cmp(&(b.pair, b.number)), interrupt)?;
    let by_pair = kept.par_chunk_by(|a, b| a.0.pair == b.0.pair);
    let counted = by_pair.take_any_while(|_| interrupt.check().is_ok()).flat_map_iter(|examples| {
        let pair = treebank.pair(examples[0].0.pair as usize);
        let frontier = Frontier::new(treebank, pair);
        let instances = instances(treebank, &frontier, settings);
        let mut rule = Spelled::default();
        examples.iter().map(move |&(example, counts)| {
            rule.spell(treebank, pair, &frontier, &instances[example.number as usize]);
            Counted { rule: rule.clone(), counts }
        })
    });
    let counted = counted.collect();
    interrupt.check().map(|()| counted)
}

fn occurrences(
    treebank: &Treebank,
    index: usize,
    settings: &Settings,
) -> impl Iterator<Item = Occurrence> {
    let pair = treebank.pair(index);
    let frontier = Frontier::new(treebank, pair);
    let mut rule = Spelled::default();
    (0..).zip(instances(treebank, &frontier, settings)).map(move |(number, instance)| {
        rule.spell(treebank, pair, &frontier, &instance);
        // Source tokens include the label; a target fragment is told apart by it.
        let target_label = (treebank.direction == Direction::StringToTree).then_some(rule.label);
        Occurrence {
            source: FxBuildHasher.hash_one(&rule.source),
            target: FxBuildHasher.hash_one((&rule.target, target_label)),
            variant: FxBuildHasher.hash_one(rule.variant()) as u16,
            pair: index as u32,
            number,
            label: rule.label,
            is_basic: instance.is_basic,
        }
    })
}

/// An example of each rule that is kept, with its counts.
fn frequent(
    sorted: &[Occurrence],
    labels: usize,
    min_count: usize,
    interrupt: &Interrupt,
) -> Result<Vec<(Occurrence, Counts)>> {
    let mut kept = Vec::new();
    for alike in sorted.chunk_by(|a, b| a.source == b.source) {
        interrupt.check()?;
        for rule in alike.chunk_by(|a, b| a.target == b.target) {
            if rule.len() >= min_count || rule.iter().any(|each| each.is_basic) {
                let variants = rule.chunk_by(|a, b| a.variant == b.variant);
                let commonest = variants.max_by_key(|variant| variant.len()).unwrap_or(rule);
                let (rule, source) = (rule.len() as u32, alike.len() as u32);
                kept.push((commonest[0], Counts { rule, source, target: 0, label: 0 }));
            }
        }
    }
    let mut targets: FxHashMap<u64, u32> = kept.iter().map(|(each, _)| (each.target, 0)).collect();
    let mut labels = vec![0; labels];
    for each in sorted {
        interrupt.check()?;
        labels[each.label as usize] += 1;
        if let Some(count) = targets.get_mut(&each.target) {
            *count += 1;
        }
    }
    for (example, counts) in &mut kept {
        (counts.target, counts.label) = (targets[&example.target], labels[example.label as usize]);
    }
    Ok(kept)
}
