//! Reads the best tree, or the forest of all trees, off a chart.

use std::collections::BTreeMap;
use std::sync::Arc;

use groundmt_hypergraph::{Forest, ForestBuilder, Target};
use groundmt_text::{Error, Interrupt, Result};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::{Chart, Symbol, Tags, Tree, TreeBuilder, brackets};

const MAX_EDGES: usize = 5_000_000;
const FEATURE: &str = "LogProbability";

/// A symbol over a span. An item's children come before it in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Item {
    width: usize,
    symbol: Symbol,
    start: usize,
}

/// One way to derive an item: from a word if there are no children.
struct Step {
    children: SmallVec<[Item; 2]>,
    log_probability: f32,
    /// Of the best derivation that ends with this step.
    best: f32,
}

impl Chart<'_> {
    /// The most probable tree and its log probability, if the words have a tree.
    pub fn best_tree(
        &mut self,
        words: &[&str],
        tags: &[&Tags],
        interrupt: &Interrupt,
    ) -> Result<Option<(Tree, f32)>> {
        let Some((goal, score)) = self.goal(tags, interrupt)? else { return Ok(None) };
        // `None` closes a bracket.
        let (mut builder, mut pending) = (TreeBuilder::default(), vec![Some(goal)]);
        while let Some(next) = pending.pop() {
            let Some(item) = next else {
                builder.close();
                continue;
            };
            if let Some(label) = &self.pcfg.labels[item.symbol as usize] {
                builder.open(label);
                pending.push(None);
            }
            // The sums are made as they were for the chart, so they are equal to the last bit.
            let best = self.score_of(item);
            let step = self.steps(item, tags).find(|step| Some(step.best) == best);
            let children = step.expect("a step gave the item its score").children;
            if children.is_empty() {
                builder.word(words[item.start]);
            }
            pending.extend(children.into_iter().rev().map(Some));
        }
        Ok(Some((builder.finish(), score)))
    }

    /// The edges of every derivation that scores within `beam` of the best. A derivation yields
    /// its tree's brackets, and scores its log probability.
    pub fn forest(
        &mut self,
        words: &[&str],
        tags: &[&Tags],
        beam: f32,
        interrupt: &Interrupt,
    ) -> Result<Forest> {
        let goal = self.goal(tags, interrupt)?.map(|(goal, _)| (goal, beam));
        // An item's slack is what is left of the beam by the best derivation through it.
        let (mut pending, mut top_down) = (BTreeMap::from_iter(goal), Vec::new());
        let mut edges = 0;
        while let Some((item, slack)) = pending.pop_last() {
            interrupt.check()?;
            top_down.push((item, slack));
            for (step, left_over) in self.steps_within(item, tags, slack) {
                for child in step.children {
                    let slack = pending.entry(child).or_insert(left_over);
                    *slack = slack.max(left_over);
                }
                edges += 1;
            }
            if edges > MAX_EDGES {
                return Err(Error::Input(format!(
                    "the forest would have over {MAX_EDGES} edges; give a narrower beam"
                )));
            }
        }

        let (mut builder, mut nodes) = (ForestBuilder::default(), FxHashMap::default());
        for &(item, slack) in top_down.iter().rev() {
            interrupt.check()?;
            // The item's edges with no, one and two tails each share a rule.
            let mut rules = [None; 3];
            for (Step { children, log_probability, .. }, _) in self.steps_within(item, tags, slack)
            {
                let rule = *rules[children.len()].get_or_insert_with(|| {
                    self.push_rule(&mut builder, item.symbol, children.len(), words[item.start])
                });
                let tails = children.iter().map(|child| nodes[child]);
                builder.push_edge(rule, log_probability, tails, [log_probability]);
            }
            nodes.insert(item, builder.end_node());
        }
        let no_features = vec![Vec::new(); builder.targets.len()];
        builder.finish(Arc::new([FEATURE.to_owned()]), Arc::new(no_features))
    }

    fn push_rule(
        &self,
        forest: &mut ForestBuilder,
        symbol: Symbol,
        tails: usize,
        word: &str,
    ) -> u32 {
        let label = self.pcfg.labels[symbol as usize].as_ref();
        let mut target = |text: &str| Target::Word(forest.words.intern(text));
        let open = label.map(|label| target(&format!("({label}")));
        let word = (tails == 0).then(|| target(&brackets::escape(word)));
        let close = label.map(|_| target(")"));
        let tails = (0..tails as u32).map(Target::Tail);
        forest.targets.push(open.into_iter().chain(word).chain(tails).chain(close));
        forest.targets.len() as u32 - 1
    }

    fn goal(&mut self, tags: &[&Tags], interrupt: &Interrupt) -> Result<Option<(Item, f32)>> {
        if tags.is_empty() {
            return Ok(None);
        }
        self.fill(tags, interrupt)?;
        let goal = Item { symbol: self.pcfg.start, start: 0, width: tags.len() };
        Ok(self.score_of(goal).map(|score| (goal, score)))
    }

    fn score_of(&self, item: Item) -> Option<f32> {
        self.score(item.symbol, item.start, item.start + item.width)
    }

    fn steps_within(
        &self,
        item: Item,
        tags: &[&Tags],
        slack: f32,
    ) -> impl Iterator<Item = (Step, f32)> {
        let best = self.score_of(item).expect("the item is in the chart");
        self.steps(item, tags).filter_map(move |step| {
            let left_over = slack - (best - step.best);
            (left_over >= 0.0).then_some((step, left_over))
        })
    }

    fn steps(&self, item: Item, tags: &[&Tags]) -> impl Iterator<Item = Step> {
        let Item { symbol, start, width } = item;
        let lexical = (tags[start].iter())
            .filter(move |&&(tag, _)| width == 1 && tag == symbol)
            .map(|&(_, own)| Step { children: smallvec![], log_probability: own, best: own });
        let phrasal = self.pcfg.by_parent[symbol as usize].iter().flat_map(move |rule| {
            let left_widths = if rule.right.is_some() { 1..width } else { width..width + 1 };
            left_widths.filter_map(move |left_width| {
                let left = Item { symbol: rule.left, start, width: left_width };
                let (mut best, mut children) = (self.score_of(left)?, smallvec![left]);
                if let Some(symbol) = rule.right {
                    let right =
                        Item { symbol, start: start + left_width, width: width - left_width };
                    best += self.score_of(right)?;
                    SmallVec::push(&mut children, right);
                }
                let log_probability = rule.log_probability;
                Some(Step { children, log_probability, best: best + log_probability })
            })
        });
        lexical.chain(phrasal)
    }
}
