//! Beam search over steps, in the order in which the query is written.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::features::{Features, History, Place};
use super::inventory::Copies;
use super::question::{LONGEST_NAME, Step, span};
use super::weights::Scorer;

pub const WIDTH: usize = 8;
/// How many steps are tried in a slot: those that score best without a history.
const SHORTLIST: usize = 12;

/// An open slot, and the next one.
#[derive(Clone, Copy)]
struct Frame {
    place: Place,
    next: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Hypothesis {
    pub score: f32,
    pub history: History,
    /// The hypothesis that it extends, and by what.
    pub origin: Option<(usize, Place, Step)>,
    /// Whether it has taken only right steps.
    pub is_right: bool,
    open: Option<usize>,
}

impl Hypothesis {
    pub fn is_finished(&self) -> bool {
        self.open.is_none()
    }
}

/// A hypothesis that may not be worth making. Without a step, it is a finished one that stays.
struct Extension {
    score: f32,
    from: usize,
    step: Option<Step>,
    is_right: bool,
}

pub struct Beam<'a> {
    features: Features<'a>,
    scorer: Scorer<'a>,
    width: usize,
    /// Each comes after the one that it extends.
    pub hypotheses: Vec<Hypothesis>,
    /// Best first.
    pub current: Vec<usize>,
    frames: Vec<Frame>,
    part_scores: Vec<f32>,
    /// Worked out on demand, since most templates fit none of the slots that a search opens.
    template_scores: Vec<OnceCell<f32>>,
    shortlists: FxHashMap<u32, Range<usize>>,
    shortlisted: Vec<(Step, f32)>,
}

impl<'a> Beam<'a> {
    pub fn new(features: Features<'a>, scorer: Scorer<'a>, width: usize) -> Self {
        let inventory = features.inventory;
        let place = Place { slot: 0, parent: None, roles: [features.role(0); 3] };
        let history = History::default();
        let start = Hypothesis { score: 0.0, history, origin: None, is_right: true, open: Some(0) };
        Self {
            features,
            scorer,
            width,
            hypotheses: vec![start],
            current: vec![0],
            frames: vec![Frame { place, next: None }],
            part_scores: scorer.score_parts(&features.question.clues, inventory.part_count),
            template_scores: vec![OnceCell::new(); inventory.templates.len()],
            shortlists: FxHashMap::default(),
            shortlisted: Vec::new(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.current.iter().all(|&at| self.hypotheses[at].is_finished())
    }

    /// Fills one more slot. The best hypothesis that takes one of the `right` steps is always kept.
    pub fn advance(&mut self, right: &[Step]) {
        let mut extensions = Vec::with_capacity(self.current.len() * SHORTLIST);
        for from in std::mem::take(&mut self.current) {
            let Hypothesis { score, history, is_right, open, .. } = self.hypotheses[from];
            let Some(Frame { place, next }) = open.map(|at| self.frames[at]) else {
                extensions.push(Extension { score, from, step: None, is_right });
                continue;
            };
            let right = if is_right { right } else { &[] };
            for (step, own) in self.options(place.slot, right) {
                let rest = self.scorer.score(|sum| {
                    self.features.after(&history, place, step, sum);
                    if next.is_none() && self.slots_of(step).is_empty() {
                        self.features.at_end(&self.features.advance(&history, step), sum);
                    }
                });
                let (score, is_right) = (score + own + rest, right.contains(&step));
                extensions.push(Extension { score, from, step: Some(step), is_right });
            }
        }
        extensions.sort_by(|a, b| b.score.total_cmp(&a.score));
        let best_right = extensions.iter().position(|extension| extension.is_right);
        for (rank, extension) in extensions.iter().enumerate() {
            if rank < self.width || Some(rank) == best_right {
                let made = extension.step.map_or(extension.from, |step| self.make(extension, step));
                self.current.push(made);
            }
        }
    }

    pub fn steps(&self, mut at: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Some((from, _, step)) = self.hypotheses[at].origin {
            steps.push(step);
            at = from;
        }
        steps.reverse();
        steps
    }

    /// The shortlist and the `extra` steps, with the scores that they have without a history.
    pub fn options(&mut self, slot: u32, extra: &[Step]) -> Vec<(Step, f32)> {
        if !self.shortlists.contains_key(&slot) {
            let start = self.shortlisted.len();
            self.shortlisted.extend(self.shortlist(slot));
            self.shortlists.insert(slot, start..self.shortlisted.len());
        }
        let mut options = self.shortlisted[self.shortlists[&slot].clone()].to_vec();
        for &step in extra {
            if options.iter().all(|option| option.0 != step) {
                let score = match step {
                    Step::Template(id) => self.template_score(slot, id),
                    Step::Copy(..) => {
                        self.scorer.score(|sum| self.features.in_slot(slot, step, sum))
                    }
                };
                options.push((step, score));
            }
        }
        options
    }

    fn shortlist(&self, id: u32) -> Vec<(Step, f32)> {
        let slot = &self.features.inventory.slots[id as usize];
        let group = &self.features.inventory.groups[slot.group as usize];
        let mut options: Vec<_> =
            group.iter().map(|&one| (Step::Template(one), self.template_score(id, one))).collect();
        if slot.copies != Copies::Nothing {
            self.add_copies(id, slot.copies, &mut options);
        }
        if options.len() > SHORTLIST {
            options.select_nth_unstable_by(SHORTLIST, |a, b| b.1.total_cmp(&a.1));
            options.truncate(SHORTLIST);
        }
        options
    }

    fn template_score(&self, slot: u32, id: u32) -> f32 {
        let anywhere = self.template_scores[id as usize].get_or_init(|| {
            let parts = &self.features.inventory.templates[id as usize].parts;
            let shared: f32 = parts.iter().map(|&part| self.part_scores[part as usize]).sum();
            shared + self.scorer.score(|sum| self.features.of_template(id, sum))
        });
        anywhere + self.scorer.score(|sum| self.features.of_template_in(slot, id, sum))
    }

    fn add_copies(&self, slot: u32, copies: Copies, options: &mut Vec<(Step, f32)>) {
        let (features, scorer, question) = (self.features, self.scorer, self.features.question);
        let count = question.words.len();
        let describe = |place| {
            let border = |side| scorer.score(|sum| features.of_border(slot, place, side, sum));
            (border(-1), scorer.score(|sum| features.of_copied_word(place, sum)), border(1))
        };
        let scores: Vec<_> = (0..count).map(describe).collect();
        for start in 0..count {
            let mut score = scores[start].0;
            for end in start + 1..=count.min(start + LONGEST_NAME) {
                score += scores[end - 1].1;
                let words = span(start as u8, end as u8);
                let fits = match copies {
                    Copies::Numbers => end == start + 1 && words & question.numbers != 0,
                    _ => words & !question.punctuation != 0,
                };
                if fits {
                    let whole = scorer.score(|sum| features.of_whole_copy(slot, words, sum));
                    let step = Step::Copy(start as u8, end as u8);
                    options.push((step, score + scores[end - 1].2 + whole));
                }
            }
        }
    }

    fn slots_of(&self, step: Step) -> &'a [u32] {
        match step {
            Step::Template(id) => &self.features.inventory.templates[id as usize].slots,
            Step::Copy(..) => &[],
        }
    }

    fn make(&mut self, extension: &Extension, step: Step) -> usize {
        let old = self.hypotheses[extension.from];
        let Frame { place, mut next } = self.frames[old.open.expect("only an open slot is filled")];
        if let Step::Template(id) = step {
            for &slot in self.slots_of(step).iter().rev() {
                let roles = [self.features.role(slot), place.roles[0], place.roles[1]];
                self.frames.push(Frame { place: Place { slot, parent: Some(id), roles }, next });
                next = Some(self.frames.len() - 1);
            }
        }
        self.hypotheses.push(Hypothesis {
            score: extension.score,
            history: self.features.advance(&old.history, step),
            origin: Some((extension.from, place, step)),
            is_right: extension.is_right,
            open: next,
        });
        self.hypotheses.len() - 1
    }
}
