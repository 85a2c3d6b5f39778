//! The rules that the decoder adds by itself.

use std::sync::{Arc, LazyLock};

use groundmt_grammar::{Grammar, Names, Rule, RuleGroup, Symbol};
use groundmt_text::Link;

/// The label of Hiero's phrases.
pub const PHRASE: &str = "X";
/// The label under which a string-to-tree grammar offers its subtrees to the glue.
pub const FRAGMENT: &str = "*";

/// S → X, and S → S X with the feature `Glue` (Chiang 2007); the same with [`FRAGMENT`] for X.
pub fn glue(goal: &str) -> Grammar {
    let mut names = Names::default();
    let [sentence, phrase, fragment] = [goal, PHRASE, FRAGMENT].map(|l| names.labels.intern(l));
    let glue = [(names.features.intern("Glue"), 1.0)];
    let names = Arc::new(names);
    let group = |source: &[u32], features: &[(u32, f32)]| {
        let target: Vec<_> = (0..source.len() as u32).map(Symbol::Gap).collect();
        let source = source.iter().copied().map(Symbol::Gap).collect();
        let mut group = RuleGroup::new(names.clone(), sentence, source);
        group.push(Rule { target: &target, features, links: &[] });
        Arc::new(group)
    };
    let rules = |part| {
        let start = (sentence != part).then(|| group(&[part], &[]));
        start.into_iter().chain([group(&[sentence, part], &glue)])
    };
    Grammar::new(names.clone(), [phrase, fragment].into_iter().flat_map(rules))
}

/// For a tree node with one child or two: their translations in order, with the feature `BackOff`,
/// or swapped, with `BackOffSwap` too.
pub fn back_off(children: usize) -> Option<&'static Arc<RuleGroup>> {
    static GROUPS: LazyLock<[Arc<RuleGroup>; 2]> = LazyLock::new(|| {
        let mut names = Names::default();
        let phrase = names.labels.intern(PHRASE);
        let features = ["BackOff", "BackOffSwap"].map(|name| (names.features.intern(name), 1.0));
        let (names, gaps) = (Arc::new(names), [0, 1].map(Symbol::Gap));
        [1, 2].map(|count| {
            let mut group = RuleGroup::new(names.clone(), phrase, vec![Symbol::Gap(phrase); count]);
            group.push(Rule { target: &gaps[..count], features: &features[..1], links: &[] });
            if count == 2 {
                group.push(Rule { target: &[gaps[1], gaps[0]], features: &features, links: &[] });
            }
            Arc::new(group)
        })
    });
    GROUPS.get(children.checked_sub(1)?)
}

/// X → word, unchanged and with the feature `PassThrough`, for each word of the sentence.
pub fn pass_through(sentence: &[&str]) -> Grammar {
    word_rules(sentence, "PassThrough", 1)
}

/// X → word, with no translation and the feature `Drop`, for each word of the sentence.
pub fn deletions(sentence: &[&str]) -> Grammar {
    word_rules(sentence, "Drop", 0)
}

fn word_rules(sentence: &[&str], feature: &str, copies: usize) -> Grammar {
    let source_words = sentence.iter().copied().collect();
    let mut names = Names { source_words, ..Names::default() };
    names.target_words = names.source_words.clone();
    let phrase = names.labels.intern(PHRASE);
    let features = &[(names.features.intern(feature), 1.0)];
    let names = Arc::new(names);
    let groups = (0..names.source_words.len() as u32).map(|word| {
        let (word, link) = ([Symbol::Word(word)], [Link { source: 0, target: 0 }]);
        let mut group = RuleGroup::new(names.clone(), phrase, word.to_vec());
        group.push(Rule { target: &word[..copies], features, links: &link[..copies] });
        Arc::new(group)
    });
    Grammar::new(names.clone(), groups)
}
