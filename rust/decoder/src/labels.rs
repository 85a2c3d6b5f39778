//! One numbering for the labels of several grammars, in which unary rules only lead upwards.

use groundmt_grammar::{Grammar, Label, Symbol};
use groundmt_text::{Error, Result, Vocabulary};

use crate::chart::Scope;

pub struct Labels {
    names: Vocabulary,
    /// For each grammar, the shared label for each of its own, and the reverse.
    shared: Vec<Vec<Label>>,
    own: Vec<Vec<Option<Label>>>,
}

impl Labels {
    pub fn new(grammars: &[(&Grammar, Scope)]) -> Result<Self> {
        let grammars: Vec<_> = grammars.iter().map(|&(grammar, _)| grammar).collect();
        let names = in_unary_order(&grammars)?;
        let labels = || grammars.iter().map(|grammar| &grammar.names().labels);
        let shared = labels().map(|own| own.iter().filter_map(|l| names.id(l)).collect()).collect();
        let own = labels().map(|own| names.iter().map(|l| own.id(l)).collect()).collect();
        Ok(Self { names, shared, own })
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn find(&self, name: &str) -> Option<Label> {
        self.names.id(name)
    }

    #[inline]
    pub fn shared(&self, grammar: usize, own: Label) -> Label {
        self.shared[grammar][own as usize]
    }

    #[inline]
    pub fn own(&self, grammar: usize, shared: Label) -> Option<Label> {
        self.own[grammar][shared as usize]
    }
}

/// Kahn's topological sort, with an arc from B to A for each rule A → B.
fn in_unary_order(grammars: &[&Grammar]) -> Result<Vocabulary> {
    let mut names: Vocabulary = grammars.iter().flat_map(|g| g.names().labels.iter()).collect();
    let mut parents = vec![Vec::new(); names.len()];
    let mut children = vec![Vec::new(); names.len()];
    for grammar in grammars {
        let own = &grammar.names().labels;
        for label in 0..own.len() as Label {
            let unary = grammar.extend(Grammar::ROOT, Symbol::Gap(label));
            for group in unary.map_or(&[][..], |prefix| grammar.groups_at(prefix)) {
                let [child, parent] =
                    [label, group.label].map(|l| names.intern(own.word(l)) as usize);
                parents[child].push(parent);
                children[parent].push(child);
            }
        }
    }
    let mut waiting: Vec<usize> = children.iter().map(Vec::len).collect();
    let mut order: Vec<usize> = (0..names.len()).filter(|&label| waiting[label] == 0).collect();
    let mut done = 0;
    while let Some(&child) = order.get(done) {
        for &parent in &parents[child] {
            waiting[parent] -= 1;
            if waiting[parent] == 0 {
                order.push(parent);
            }
        }
        done += 1;
    }
    let name = |&label: &usize| names.word(label as Label);
    match waiting.iter().position(|&count| count > 0) {
        None => Ok(order.iter().map(name).collect()),
        Some(stuck) => {
            let cycle: Vec<_> = cycle_below(stuck, &children, &waiting).iter().map(name).collect();
            Err(Error::Input(format!("unary rules form a cycle: {}", cycle.join(" -> "))))
        }
    }
}

/// A label that still waits has a child that does too, so following those must come round.
fn cycle_below(start: usize, children: &[Vec<usize>], waiting: &[usize]) -> Vec<usize> {
    let mut path = vec![start];
    loop {
        let below = &children[path[path.len() - 1]];
        let next = *below.iter().find(|&&child| waiting[child] > 0).expect("a waiting child");
        let seen = path.iter().position(|&label| label == next);
        path.push(next);
        if let Some(first) = seen {
            return path.split_off(first);
        }
    }
}
