use groundmt_text::memory::trim;
use groundmt_text::{Corpus, Interrupt, Link, Ragged, Result};

use crate::beliefs::Beliefs;
use crate::bitext::{Bitext, LeftOut};
use crate::inference::{Inference, Model};
use crate::jumps::JumpModel;
use crate::lexicon::Lexicon;
use crate::symmetrization::Symmetrization;

const MODEL_ONE_PASSES: usize = 2;
const HMM_PASSES: usize = 3;

/// Learns from a parallel corpus, and returns the sorted links of each of its pairs.
pub fn align(
    source: &Corpus,
    target: &Corpus,
    symmetrization: Symmetrization,
    interrupt: &Interrupt,
) -> Result<(Ragged<Link>, LeftOut)> {
    let bitext = Bitext::new(source, target, interrupt)?;
    let (model, beliefs) = train(&bitext, interrupt)?;
    let decided = beliefs.revise(interrupt, |inference: &mut Inference, pair, own, links| {
        inference.run(&model, pair, own);
        let [forward, reverse] = [1, 0].map(|side| inference.best_links(side).collect());
        symmetrization.combine(forward, reverse).into_iter().for_each(|link| links.push_item(link));
    })?;
    drop(model);
    trim(source.sentences.items());
    Ok((decided.into_rows(), bitext.left_out))
}

fn train<'a>(bitext: &'a Bitext, interrupt: &Interrupt) -> Result<(Model, Beliefs<'a>)> {
    let mut model = Model { lexicon: Lexicon::from_cooccurrence(bitext, interrupt)?, jumps: None };
    trim(bitext.corpora[0].sentences.items());
    let mut beliefs = Beliefs::new(bitext);
    for pass in 0..MODEL_ONE_PASSES + HMM_PASSES {
        if pass == MODEL_ONE_PASSES {
            model.jumps = Some([0, 1].map(|side| JumpModel::new(bitext, side)));
        }
        beliefs = beliefs.revise(interrupt, |inference: &mut Inference, pair, own, links| {
            inference.run(&model, pair, own);
            inference.agreed_links(links);
        })?;
        let Model { lexicon, jumps } = &mut model;
        let (of_words, of_jumps) = rayon::join(
            || lexicon.recount(&beliefs, interrupt),
            || jumps.iter_mut().flatten().try_for_each(|jumps| jumps.recount(&beliefs, interrupt)),
        );
        of_words.and(of_jumps)?;
    }
    Ok((model, beliefs))
}
