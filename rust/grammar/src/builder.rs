//! Rules spelled with strings, to and from rules of ids.

use std::sync::Arc;

use groundmt_text::{Link, Vocabulary, tokens};
use rustc_hash::FxHashMap;

use crate::trie::Trie;
use crate::{Grammar, Label, Names, Rule, RuleGroup, Symbol, TrieNode};

/// What is wrong with a rule. The caller knows where the rule came from.
pub type Mistake = String;
pub(crate) type Parsed<T> = Result<T, Mistake>;

/// As for weights: scores are sums of 32-bit products of the two, which must stay finite.
const LARGEST_VALUE: f32 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamedSymbol<'a> {
    Word(&'a str),
    /// Gaps are numbered from 1, in their order on the source side.
    Gap {
        index: usize,
        label: &'a str,
    },
}

#[derive(Clone, Debug, Default)]
pub struct NamedRule<'a> {
    pub label: &'a str,
    pub source: Vec<NamedSymbol<'a>>,
    pub target: Vec<NamedSymbol<'a>>,
    pub features: Vec<(&'a str, f32)>,
    pub links: Vec<Link>,
}

impl RuleGroup {
    pub fn named_rule(&self, index: usize) -> NamedRule<'_> {
        let Names { source_words, target_words, labels, features } = &*self.names;
        let rule = self.rule(index);
        let mut gaps = Vec::new();
        let source = self.source.iter().map(|&symbol| match symbol {
            Symbol::Word(word) => NamedSymbol::Word(source_words.word(word)),
            Symbol::Gap(label) => {
                gaps.push(NamedSymbol::Gap { index: gaps.len() + 1, label: labels.word(label) });
                gaps[gaps.len() - 1]
            }
        });
        let source = source.collect();
        let target = rule.target.iter().map(|&symbol| match symbol {
            Symbol::Word(word) => NamedSymbol::Word(target_words.word(word)),
            Symbol::Gap(gap) => gaps[gap as usize],
        });
        NamedRule {
            label: labels.word(self.label),
            source,
            target: target.collect(),
            features: rule.features.iter().map(|&(id, value)| (features.word(id), value)).collect(),
            links: rule.links.to_vec(),
        }
    }
}

/// Checks rules and gathers them into groups, each in the order given.
#[derive(Default)]
pub struct GrammarBuilder {
    names: Names,
    /// Stands in the groups until `names` is complete.
    no_names: Arc<Names>,
    /// Grows with each rule, so that no long step is left for the end.
    trie: Trie,
    groups: Vec<(TrieNode, Arc<RuleGroup>)>,
    group_of: FxHashMap<(TrieNode, Label), u32>,
    // Buffers for the rule in hand.
    source: Vec<Symbol>,
    target: Vec<Symbol>,
    features: Vec<(u32, f32)>,
    unused_gaps: Vec<Option<Label>>,
    sorted_features: Vec<u32>,
}

impl GrammarBuilder {
    pub fn add(&mut self, rule: &NamedRule) -> Parsed<()> {
        let label = intern(&mut self.names.labels, rule.label)?;
        self.number_source(&rule.source)?;
        self.number_target(&rule.target)?;
        self.number_features(&rule.features)?;
        for &Link { source, target } in &rule.links {
            if source as usize >= rule.source.len() || target as usize >= rule.target.len() {
                return Err(format!("the link {source}-{target} is outside the rule"));
            }
        }
        let group = self.group_for(label);
        let (target, features, links) = (&self.target, &self.features, &rule.links);
        unshared(&mut self.groups[group].1).push(Rule { target, features, links });
        Ok(())
    }

    pub fn finish(mut self) -> Grammar {
        let names = Arc::new(self.names);
        self.groups.iter_mut().for_each(|(_, group)| unshared(group).names = names.clone());
        Grammar::from_trie(names, self.trie, self.groups)
    }

    /// The position of the group for the rule in hand. Files mostly keep a group's rules together.
    fn group_for(&mut self, label: Label) -> usize {
        if let Some((_, last)) = self.groups.last()
            && (last.label, &last.source) == (label, &self.source)
        {
            return self.groups.len() - 1;
        }
        let node = self.trie.insert(&self.source);
        *self.group_of.entry((node, label)).or_insert_with(|| {
            let group = RuleGroup::new(self.no_names.clone(), label, self.source.clone());
            self.groups.push((node, Arc::new(group)));
            self.groups.len() as u32 - 1
        }) as usize
    }

    fn number_source(&mut self, source: &[NamedSymbol]) -> Parsed<()> {
        if source.is_empty() {
            return Err("the source side is empty".into());
        }
        self.source.clear();
        self.unused_gaps.clear();
        for &symbol in source {
            self.source.push(match symbol {
                NamedSymbol::Word(word) => {
                    Symbol::Word(intern(&mut self.names.source_words, word)?)
                }
                NamedSymbol::Gap { index, label } => {
                    let label = intern(&mut self.names.labels, label)?;
                    self.unused_gaps.push(Some(label));
                    let expected = self.unused_gaps.len();
                    if index != expected {
                        return Err(format!(
                            "source gaps are numbered from 1, left to right: \
                             expected gap {expected}, found gap {index}"
                        ));
                    }
                    Symbol::Gap(label)
                }
            });
        }
        Ok(())
    }

    fn number_target(&mut self, target: &[NamedSymbol]) -> Parsed<()> {
        self.target.clear();
        for &symbol in target {
            self.target.push(match symbol {
                NamedSymbol::Word(word) => {
                    Symbol::Word(intern(&mut self.names.target_words, word)?)
                }
                NamedSymbol::Gap { index, label } => {
                    let Some(gap) = self.unused_gaps.get_mut(index.wrapping_sub(1)) else {
                        return Err(format!("the source side has no gap {index}"));
                    };
                    let Some(source_label) = gap.take() else {
                        return Err(format!("gap {index} is on the target side twice"));
                    };
                    let source_label = self.names.labels.word(source_label);
                    if source_label != label {
                        return Err(format!(
                            "gap {index} is labelled {source_label} on the source side \
                             but {label} on the target side"
                        ));
                    }
                    Symbol::Gap(index as u32 - 1)
                }
            });
        }
        match self.unused_gaps.iter().position(Option::is_some) {
            Some(gap) => Err(format!("gap {} is missing from the target side", gap + 1)),
            None => Ok(()),
        }
    }

    fn number_features(&mut self, features: &[(&str, f32)]) -> Parsed<()> {
        let allowed = -LARGEST_VALUE..=LARGEST_VALUE;
        if let Some((name, value)) = features.iter().find(|(_, value)| !allowed.contains(value)) {
            return Err(format!(
                "the feature {name} must be a finite number within ±{LARGEST_VALUE:e}, not {value:e}"
            ));
        }
        // Most rules have the same names as the rule before.
        let names = self.features.iter().map(|&(id, _)| self.names.features.bytes(id));
        if names.eq(features.iter().map(|(name, _)| name.as_bytes())) {
            self.features.iter_mut().zip(features).for_each(|(own, given)| own.1 = given.1);
            return Ok(());
        }
        self.features.clear();
        for &(name, value) in features {
            self.features.push((intern(&mut self.names.features, name)?, value));
        }
        self.sorted_features.clear();
        self.sorted_features.extend(self.features.iter().map(|&(id, _)| id));
        self.sorted_features.sort_unstable();
        match self.sorted_features.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => {
                self.features.clear();
                Err(format!("the feature {} is given twice", self.names.features.word(pair[0])))
            }
            None => Ok(()),
        }
    }
}

fn unshared(group: &mut Arc<RuleGroup>) -> &mut RuleGroup {
    Arc::get_mut(group).expect("only the builder has its groups")
}

#[inline]
fn intern(vocabulary: &mut Vocabulary, name: &str) -> Parsed<u32> {
    match vocabulary.id(name) {
        Some(id) => Ok(id),
        None if tokens(name).next() == Some(name) => Ok(vocabulary.intern(name)),
        None => Err(format!("expected a word or name without white space, found {name:?}")),
    }
}
