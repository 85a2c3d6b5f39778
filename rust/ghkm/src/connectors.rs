//! The unary rules that connect a string-to-tree grammar with the decoder's own: any subtree can be
//! glued, and a rule labelled X, such as that of an unknown word, can stand in for an open-class tag.

use std::sync::Arc;

use groundmt_decoder::{FRAGMENT, PHRASE};
use groundmt_grammar::{Label, Names, Rule, RuleGroup, Symbol};

use crate::spelling::{Bone, skeleton_name};
use crate::treebank::{Mark, Treebank};

/// A tag is open-class if it has this share of the rarest words, which mostly occur once.
const OPEN_CLASS_SHARE: f32 = 0.05;

/// The groups still lack their names.
pub fn connectors(treebank: &Treebank, names: &mut Names) -> Vec<RuleGroup> {
    let (is_root, rare_words) = census(treebank);
    let [phrase, fragment] = [PHRASE, FRAGMENT].map(|label| names.labels.intern(label));
    let all_rare = rare_words.iter().sum::<f32>().max(1.0);
    let mut groups = Vec::new();
    let mut add = |label: Label, gap: Label, features: &[(&str, f32)]| {
        let named = features.iter().map(|&(name, value)| (names.features.intern(name), value));
        let features = &named.collect::<Vec<_>>();
        let mut group = RuleGroup::new(Arc::default(), label, vec![Symbol::Gap(gap)]);
        group.push(Rule { target: &[Symbol::Gap(0)], features, links: &[] });
        groups.push(group);
    };
    for ((label, is_root), rare) in (0..).zip(is_root).zip(rare_words) {
        add(fragment, label, if is_root { &[] } else { &[("Fragment", 1.0)] });
        if rare / all_rare >= OPEN_CLASS_SHARE {
            let shape = [Bone::Open(label), Bone::Leaf, Bone::Close];
            let skeleton = skeleton_name(&shape, &treebank.labels);
            add(label, phrase, &[("GuessedTag", 1.0), (&skeleton, 0.0)]);
        }
    }
    groups
}

/// For each label, whether it is ever a root, and how often it is the tag of one of the rarest words.
fn census(treebank: &Treebank) -> (Vec<bool>, Vec<f32>) {
    let mut counts = vec![0_u32; treebank.tree_side.vocabulary.len()];
    treebank.tree_side.sentences.items().iter().for_each(|&word| counts[word as usize] += 1);
    let rarest = counts.iter().copied().filter(|&count| count > 0).min();
    let labels = treebank.labels.len();
    let (mut is_root, mut rare_words) = (vec![false; labels], vec![0.0; labels]);
    for pair in (0..treebank.len()).map(|index| treebank.pair(index)) {
        if let Some(&Mark::Open(root)) = pair.marks.first() {
            is_root[root as usize] = true;
        }
        for neighbours in pair.marks.windows(2) {
            if let [Mark::Open(tag), Mark::Word(at)] = *neighbours {
                rare_words[tag as usize] +=
                    f32::from(Some(counts[pair.words[at as usize] as usize]) == rarest);
            }
        }
    }
    (is_root, rare_words)
}
