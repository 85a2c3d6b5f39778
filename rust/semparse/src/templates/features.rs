//! The features of a step: first those that only depend on its slot, then those of its history.

use super::inventory::Inventory;
use super::question::{Question, Step, places, span};
use super::weights::{Key, Sink, key};

/// How many of the words that are still to be explained a step looks at.
const WORDS_AHEAD: usize = 5;

/// A slot where it stands in a query.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: u32,
    pub parent: Option<u32>,
    /// The roles of the slot, and of the two above it.
    pub roles: [u32; 3],
}

/// What the steps so far have done.
#[derive(Clone, Copy, Default)]
pub struct History {
    /// The words that a template or a copy accounts for.
    pub explained: u64,
    pub copied: u64,
    /// Grows with each template that no word calls for, and more if it is rare.
    pub guesses: f32,
    /// The templates, as a Bloom filter.
    used: u64,
    last_explained: u64,
    previous: Key,
}

#[derive(Clone, Copy)]
pub struct Features<'a> {
    pub inventory: &'a Inventory,
    pub question: &'a Question,
}

impl Features<'_> {
    /// Those of a template in any slot, but for the pairs of clues and parts.
    pub fn of_template(self, id: u32, sink: &mut impl Sink) {
        let found = self.question.matches[id as usize];
        let is_leaf = self.inventory.templates[id as usize].slots.is_empty();
        let sums = self.inventory.spelling_sums[id as usize];
        sink.general(key!("unspelled", is_leaf), (sums[1] - found.spelled[1]).sqrt().max(0.0));
        if found.name > 0.0 {
            sink.general(key!("name for its slot"), found.name);
        }
        if found.strength > 0.0 {
            sink.general(key!("strength", is_leaf), 2.0 * found.strength);
        }
        if found.words != 0 {
            for (is_main, (spelled, sum)) in found.spelled.into_iter().zip(sums).enumerate() {
                if spelled > 0.0 {
                    sink.general(key!("spelled", is_main, is_leaf), spelled);
                    sink.general(key!("share spelled", is_main, is_leaf), spelled / sum);
                    sink.general(key!("all spelled", is_main, is_leaf, spelled > 0.99 * sum), 1.0);
                }
            }
        }
    }

    pub fn of_template_in(self, slot: u32, id: u32, sink: &mut impl Sink) {
        if let Some(&count) = self.inventory.seen.get(&(slot, id)) {
            sink.on(key!("template in slot", slot, id));
            sink.value(key!("uses in slot"), (count as f32).ln() / 3.0);
            sink.general(key!("seen in slot"), 1.0);
            sink.on(key!("seen in role", self.role(slot)));
        }
    }

    /// Those of a copy that starts at this word (`side` -1), or ends there (+1).
    pub fn of_border(self, slot: u32, place: usize, side: isize, sink: &mut impl Sink) {
        let [inner, outer] = [0, side].map(|shift| self.question.word(place as isize + shift));
        sink.on(key!("outer word", side, outer.key));
        sink.on(key!("inner word", side, inner.key));
        sink.on(key!("border classes", side, inner.class, outer.class));
        sink.general(key!("outer class", side, outer.class), 1.0);
        sink.on(key!("outer word of slot", side, slot, outer.key));
        sink.on(key!("inner word of slot", side, slot, inner.key));
        sink.on(key!("inner class of slot", side, slot, inner.class));
    }

    pub fn of_copied_word(self, place: usize, sink: &mut impl Sink) {
        let word = self.question.words[place];
        sink.on(key!("copied word", word.key));
        sink.general(key!("copied class", word.class), 1.0);
    }

    pub fn of_whole_copy(self, slot: u32, words: u64, sink: &mut impl Sink) {
        sink.on(key!("copy", slot));
        sink.on(key!("copy length", words.count_ones().min(6)));
        let mut is_known = false;
        for mention in &self.question.mentions {
            if mention.words == words {
                sink.on(key!("class in slot", slot, mention.class));
                if mention.class == slot {
                    sink.general(key!("known here"), 1.0);
                    sink.general(key!("share here"), mention.share);
                }
                if !std::mem::replace(&mut is_known, true) {
                    sink.general(key!("known name"), 1.0);
                    sink.on(key!("known name in slot", slot));
                    sink.on(key!("name in slot", slot, mention.phrase));
                }
            } else if mention.words & words == words {
                sink.general(key!("part of a name"), 1.0);
            }
        }
    }

    /// All those that do not depend on the history, but for the pairs of clues and parts.
    pub fn in_slot(self, slot: u32, step: Step, sink: &mut impl Sink) {
        match step {
            Step::Template(id) => {
                self.of_template(id, sink);
                self.of_template_in(slot, id, sink);
            }
            Step::Copy(start, end) => {
                self.of_border(slot, start.into(), -1, sink);
                self.of_border(slot, usize::from(end) - 1, 1, sink);
                (start..end).for_each(|place| self.of_copied_word(place.into(), sink));
                self.of_whole_copy(slot, span(start, end), sink);
            }
        }
    }

    pub fn after(self, history: &History, place: Place, step: Step, sink: &mut impl Sink) {
        let [role, upper, top] = place.roles;
        let path = key!("path", role, upper, top);
        let words = self.words_of(history, step);
        let fresh = words & !history.explained;
        let (own, is_copy) = match step {
            Step::Template(id) => {
                self.template_after(history, place, id, fresh, sink);
                (key!("template", id), false)
            }
            Step::Copy(..) => {
                self.copy_after(history, place, path, words, sink);
                (key!("copy", place.slot), true)
            }
        };
        sink.on(key!("on path", path, own));
        sink.on(key!("after", history.previous, own));
        if fresh == 0 {
            return;
        }
        sink.general(key!("explains", is_copy), self.meaning(fresh));
        let before = self.question.word(words.trailing_zeros() as isize - 1).key;
        let behind = self.question.word(64 - words.leading_zeros() as isize).key;
        for (side, word) in [before, behind].into_iter().enumerate() {
            sink.on(key!("beside path", side, word, path));
            sink.on(key!("beside", side, word, own));
        }
        let skipped = self.question.meaningful & !history.explained & ((1 << words.ilog2()) - 1);
        sink.on(key!("skips", role, upper, (skipped & !words).count_ones().min(2)));
        if history.last_explained != 0 {
            let jump = words.ilog2() as i64 - history.last_explained.ilog2() as i64;
            sink.on(key!("jump", role, upper, jump.clamp(-3, 3)));
            sink.on(key!("direction", path, own, jump > 0));
        }
    }

    /// Those of a finished query.
    pub fn at_end(self, history: &History, sink: &mut impl Sink) {
        for (place, word) in self.question.words.iter().enumerate() {
            if history.explained >> place & 1 == 0 && self.question.meaningful >> place & 1 == 1 {
                sink.on(key!("left word", word.key));
                sink.general(key!("left class", word.class), 1.0);
            }
        }
    }

    pub fn advance(self, history: &History, step: Step) -> History {
        let words = self.words_of(history, step);
        let mut next = History { explained: history.explained | words, ..*history };
        if words & !history.explained != 0 {
            next.last_explained = words;
        }
        match step {
            Step::Template(id) => {
                (next.previous, next.used) = (key!("template", id), history.used | bit_of(id));
                if words == 0 {
                    next.guesses +=
                        1.0 / (self.inventory.templates[id as usize].count as f32).sqrt();
                }
            }
            Step::Copy(..) => {
                (next.previous, next.copied) =
                    (key!("copied", history.previous), history.copied | words);
            }
        }
        next
    }

    pub fn meaning(self, words: u64) -> f32 {
        places(words).map(|place| self.question.words[place].meaning).sum()
    }

    pub fn role(self, slot: u32) -> u32 {
        self.inventory.slots[slot as usize].role
    }

    /// The words that a step explains: of a repeated word, only the first that is still free.
    fn words_of(self, history: &History, step: Step) -> u64 {
        match step {
            Step::Copy(start, end) => span(start, end),
            Step::Template(id) => {
                let all = self.question.matches[id as usize].words;
                let free = all & !history.explained;
                let first =
                    places(free).fold(free, |kept, at| kept & !self.question.words[at].repeats);
                if free == 0 { all } else { first }
            }
        }
    }

    fn template_after(
        self,
        history: &History,
        place: Place,
        id: u32,
        fresh: u64,
        sink: &mut impl Sink,
    ) {
        let template = &self.inventory.templates[id as usize];
        let is_leaf = template.slots.is_empty();
        let support =
            u8::from(self.question.matches[id as usize].words != 0) + u8::from(fresh != 0);
        sink.on(key!("support", support, id));
        sink.general(key!("support in role", support, is_leaf, place.roles[0]), 1.0);
        sink.on(key!("in role", place.roles[0], id));
        sink.on(key!("under role", place.roles[0], place.roles[1], id));
        if history.used & bit_of(id) != 0 {
            sink.on(key!("again", id));
            sink.on(key!("again in role", place.roles[0], is_leaf));
        }
        let waiting = self.question.meaningful & !history.explained;
        for (rank, at) in places(waiting).take(WORDS_AHEAD).enumerate() {
            let word = self.question.words[at].key;
            sink.on(key!("waiting", word, id));
            if rank < 2 {
                sink.on(key!("next", rank, word, id));
            }
        }
        sink.on(key!("words left", (waiting & !fresh).count_ones().min(4), id));
        let is_awaited = |slot: &u32| {
            let mut mentions = self.question.mentions.iter();
            mentions.any(|mention| mention.class == *slot && mention.words & history.copied == 0)
        };
        if template.slots.iter().any(is_awaited) {
            sink.general(key!("has a name"), 1.0);
            sink.on(key!("has a name for", id));
        }
        if let Some(parent) = place.parent.filter(|&parent| parent != id) {
            let above = &self.inventory.templates[parent as usize].parts;
            let shared = template.parts.iter().filter(|part| above.contains(part)).count();
            sink.general(key!("shares with parent", place.roles[0], shared.min(4)), 1.0);
        }
    }

    fn copy_after(
        self,
        history: &History,
        place: Place,
        path: Key,
        words: u64,
        sink: &mut impl Sink,
    ) {
        let overlap =
            u8::from(words & history.copied != 0) + u8::from(words & !history.copied == 0);
        sink.general(key!("overlap", overlap), 1.0);
        sink.on(key!("overlap in slot", overlap, place.slot));
        sink.on(key!("was explained", words & !history.explained == 0));
        sink.on(key!("length on path", path, words.count_ones().min(3)));
        for (side, at) in [words.trailing_zeros(), words.ilog2()].into_iter().enumerate() {
            let word = self.question.words[at as usize];
            sink.on(key!("word on path", side, path, word.key));
            sink.on(key!("class on path", side, path, word.class));
        }
    }
}

fn bit_of(template: u32) -> u64 {
    1 << (key!("template", template) >> 58)
}
