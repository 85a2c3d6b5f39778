//! From a question's stems to the steps of its query: search, and accept or refuse.

use groundmt_text::{Interrupt, Result, tokens};
use rustc_hash::FxHashSet;

use super::beam::{Beam, WIDTH};
use super::features::{Features, History};
use super::inventory::Inventory;
use super::question::{Question, Step, places};
use super::weights::{Dropout, Scorer, Weights};
use crate::gates::{dot, margin};
use crate::{Evidence, Gates, NAME, Wording};

/// The steps of a query, its score, and what they did.
type Finished = (Vec<Step>, f32, History);

pub struct Derivation {
    pub steps: Vec<Step>,
    /// The log probability; the meaning and the unknown words that are left unexplained; the
    /// unknown words and the others that are copied; and how much was guessed.
    pub features: [f32; 6],
}

#[derive(Default)]
pub struct Analysis {
    /// Of the question with the best query's copies as names.
    pub wording: Evidence,
    pub margin: f32,
    /// Best first.
    pub derivations: Vec<Derivation>,
}

pub struct Parser {
    pub inventory: Inventory,
    pub weights: Weights,
    pub wording: Wording,
    pub gates: Gates,
    pub max_words: usize,
}

impl Parser {
    pub fn parse(&self, stems: &str, interrupt: &Interrupt) -> Result<Option<Vec<Step>>> {
        let Analysis { wording, margin, derivations } = self.analyse(stems, 1, interrupt)?;
        let Some(best) = derivations.into_iter().next() else { return Ok(None) };
        let evidence = [&wording[..], &[margin], &best.features].concat();
        let passes = |gate: &[f32]| dot(gate, &evidence) > 0.0;
        Ok((passes(&self.gates.sense) && passes(&self.gates.confidence)).then_some(best.steps))
    }

    pub fn analyse(&self, stems: &str, wanted: usize, interrupt: &Interrupt) -> Result<Analysis> {
        let words: Vec<_> = tokens(stems).take(self.max_words + 1).collect();
        if words.is_empty() || words.len() > self.max_words {
            return Ok(Analysis::default());
        }
        let question = Question::new(&self.inventory, stems, Vec::new());
        let features = Features { inventory: &self.inventory, question: &question };
        let Weights { layout, values } = &self.weights;
        let scorer = Scorer { layout, values, dropout: Dropout::default() };
        let mut found = self.search(features, scorer, WIDTH, interrupt)?;
        if wanted > WIDTH {
            // The weights suit the beam that they were trained with. A wider one lets long queries
            // overtake better ones, so it only adds to the end of the list.
            let mut more = self.search(features, scorer, wanted, interrupt)?;
            more.retain(|one| found.iter().all(|other| other.0 != one.0));
            let last = found.last().map_or(f32::MAX, |one| one.1);
            let excess = more.first().map_or(0.0, |one| (one.1 - last).max(0.0));
            found.extend(more.into_iter().map(|one| (one.0, one.1 - excess, one.2)));
        }

        // A name that the question repeats can be copied from either place.
        let content = |step: &Step| match *step {
            Step::Template(id) => (Some(id), &words[..0]),
            Step::Copy(start, end) => (None, &words[start.into()..end.into()]),
        };
        let mut seen = FxHashSet::default();
        found.retain(|one| seen.insert(one.0.iter().map(content).collect::<Vec<_>>()));
        let (best, copied) = found.first().map_or((0.0, 0), |one| (one.1, one.2.copied));
        let rivals: f32 = found.iter().skip(1).map(|rival| (rival.1 - best).exp()).sum();
        let mask = |(place, word)| if copied >> place & 1 == 1 { NAME } else { word };
        let masked: Vec<_> = words.iter().copied().enumerate().map(mask).collect();
        let describe = |(steps, score, history): Finished| {
            let unknown =
                |words| places(words).filter(|&at| question.words[at].is_unknown()).count();
            let left = question.meaningful & !history.explained;
            let features = [
                score - best - rivals.ln_1p(),
                features.meaning(left),
                unknown(left) as f32,
                unknown(history.copied) as f32,
                (history.copied.count_ones() as usize - unknown(history.copied)) as f32,
                history.guesses,
            ];
            Derivation { steps, features }
        };
        Ok(Analysis {
            wording: self.wording.read(&masked.join(" ")).evidence,
            margin: margin(rivals),
            derivations: found.into_iter().take(wanted).map(describe).collect(),
        })
    }

    fn search(
        &self,
        features: Features,
        scorer: Scorer,
        width: usize,
        interrupt: &Interrupt,
    ) -> Result<Vec<Finished>> {
        let mut beam = Beam::new(features, scorer, width);
        for _ in 0..self.inventory.most_steps {
            if beam.is_finished() {
                break;
            }
            interrupt.check()?;
            beam.advance(&[]);
        }
        let describe = |&at: &usize| {
            let one = &beam.hypotheses[at];
            one.is_finished().then(|| (beam.steps(at), one.score, one.history))
        };
        Ok(beam.current.iter().filter_map(describe).collect())
    }
}
