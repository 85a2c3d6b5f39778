//! Forced decoding: only the rules that fit one given translation, and no pruning.

use std::sync::Arc;

use groundmt_grammar::{RuleGroup, Symbol};
use groundmt_hypergraph::Scored;
use groundmt_text::{Interrupt, Result};

use crate::chart::Chart;
use crate::trace::{Hypothesis, Step, Trace};

/// Whether these target symbols are the words that `target` starts with.
pub fn starts_with(target: &[&str], group: &RuleGroup, symbols: &[Symbol]) -> bool {
    let is = |(symbol, word): (&Symbol, &&str)| match *symbol {
        Symbol::Word(id) => group.names.target_words.bytes(id) == word.as_bytes(),
        Symbol::Gap(_) => false,
    };
    symbols.len() <= target.len() && symbols.iter().zip(target).all(is)
}

/// The rules whose every run of words occurs in `target`.
pub fn fitting(ranking: &[Scored], group: &RuleGroup, target: &[&str]) -> Arc<[Scored]> {
    let occurs =
        |run: &[Symbol]| (0..=target.len()).any(|at| starts_with(&target[at..], group, run));
    let fits = |rule: &Scored| {
        group.rule(rule.index() as usize).target.split(|s| matches!(s, Symbol::Gap(_))).all(occurs)
    };
    ranking.iter().copied().filter(fits).collect()
}

/// Every derivation of the chart with the ranked rules, of which a group may have none.
pub fn all_derivations(
    chart: &Chart,
    rankings: &[Arc<[Scored]>],
    interrupt: &Interrupt,
) -> Result<Trace> {
    let mut trace = Trace::default();
    let mut hypotheses: Vec<Option<u32>> = Vec::with_capacity(chart.nodes.len());
    for node in 0..chart.nodes.len() {
        interrupt.check()?;
        let mut previous = None;
        for found in chart.matches_of(node) {
            let tails = chart.tails(found).iter().map(|&tail| hypotheses[tail as usize]);
            let Some(tails) = tails.collect::<Option<Vec<_>>>() else { continue };
            for rule in rankings[found.group as usize].iter() {
                let (group, score) = (found.group, rule.score());
                trace.steps.push(Step { group, rule: rule.index(), score, previous });
                trace.antecedents.push(tails.iter().copied());
                previous = Some(trace.steps.len() as u32 - 1);
            }
        }
        hypotheses.push(previous.map(|last_step| {
            trace.hypotheses.push(Hypothesis { score: 0.0, last_step });
            trace.hypotheses.len() as u32 - 1
        }));
    }
    trace.goal = hypotheses.last().copied().flatten();
    Ok(trace)
}
