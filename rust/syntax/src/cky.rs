//! Exact Viterbi CKY. Each pair of children finds its best split before any rule is applied
//! (Dunlop, Bodenstab and Roark 2011), and the chart keeps no back pointers.

use groundmt_text::{Interrupt, Ragged, Result};

use crate::{Pcfg, Symbol, Tags};

const IMPOSSIBLE: f32 = f32::NEG_INFINITY;

/// The best log probability of each symbol over each span. One chart serves many sentences.
pub struct Chart<'a> {
    pub(crate) pcfg: &'a Pcfg,
    /// Each in the order of its symbols. See [`Self::cell`].
    cells: Ragged<(Symbol, f32)>,
    /// The cells that end where the current one does, by their start, with room for every symbol.
    column: Vec<f32>,
    /// For each pair of children, its best split of the current span.
    pair_scores: Vec<f32>,
    is_left_child: Vec<bool>,
}

impl<'a> Chart<'a> {
    pub fn new(pcfg: &'a Pcfg) -> Self {
        Self {
            pcfg,
            cells: Ragged::default(),
            column: Vec::new(),
            pair_scores: vec![IMPOSSIBLE; pcfg.rights.len()],
            is_left_child: vec![false; pcfg.labels.len()],
        }
    }

    pub(crate) fn fill(&mut self, sentence: &[&Tags], interrupt: &Interrupt) -> Result<()> {
        let symbols = self.pcfg.labels.len();
        self.cells.clear();
        self.column.resize(sentence.len() * symbols, IMPOSSIBLE);
        for end in 1..=sentence.len() {
            interrupt.check()?;
            for start in (0..end).rev() {
                self.find_splits(start, end);
                let scores = &mut self.column[start * symbols..][..symbols];
                scores.fill(IMPOSSIBLE);
                if start + 1 == end {
                    sentence[start].iter().for_each(|&(tag, own)| scores[tag as usize] = own);
                }
                self.apply_rules(start);
            }
        }
        Ok(())
    }

    fn find_splits(&mut self, start: usize, end: usize) {
        let Pcfg { labels, pairs_by_left, rights, .. } = self.pcfg;
        for split in start + 1..end {
            let right_scores = &self.column[split * labels.len()..][..labels.len()];
            for &(left, left_score) in &self.cells[Self::cell(start, split)] {
                let pairs = &pairs_by_left[left as usize];
                let pairs = if split + 1 == end { &pairs.all } else { &pairs.wide };
                self.is_left_child[left as usize] = true;
                let bests = &mut self.pair_scores[pairs.clone()];
                for (best, &right) in bests.iter_mut().zip(&rights[pairs.clone()]) {
                    raise(best, left_score + right_scores[right as usize]);
                }
            }
        }
    }

    /// Completes and stores the current cell.
    fn apply_rules(&mut self, start: usize) {
        let Pcfg { labels, pairs_by_left, parents, unary, .. } = self.pcfg;
        let scores = &mut self.column[start * labels.len()..][..labels.len()];
        let (bounds, parents) = (parents.bounds(), parents.items());
        for (pairs, is_left_child) in pairs_by_left.iter().zip(&mut self.is_left_child) {
            if !std::mem::take(is_left_child) {
                continue;
            }
            for pair in pairs.all.clone() {
                let children = std::mem::replace(&mut self.pair_scores[pair], IMPOSSIBLE);
                if children > IMPOSSIBLE {
                    for &(parent, own) in &parents[bounds[pair] as usize..bounds[pair + 1] as usize]
                    {
                        raise(&mut scores[parent as usize], children + own);
                    }
                }
            }
        }
        for rule in unary {
            let score = scores[rule.left as usize] + rule.log_probability;
            raise(&mut scores[rule.parent as usize], score);
        }
        self.cells.push((0..).zip(scores.iter().copied()).filter(|&(_, score)| score > IMPOSSIBLE));
    }

    /// Cells are stored as they are filled: by their end, and then from the shortest.
    fn cell(start: usize, end: usize) -> usize {
        end * (end - 1) / 2 + (end - 1 - start)
    }

    pub(crate) fn score(&self, symbol: Symbol, start: usize, end: usize) -> Option<f32> {
        let cell = &self.cells[Self::cell(start, end)];
        cell.binary_search_by_key(&symbol, |&(symbol, _)| symbol).ok().map(|found| cell[found].1)
    }
}

/// Unlike `f32::max`, this is one instruction.
#[inline]
fn raise(best: &mut f32, score: f32) {
    *best = if score > *best { score } else { *best };
}
