//! A question as the features see it. A training question is seen as if it had been left out of the
//! counts, so that rare names and words look in training as new ones will.

use groundmt_text::tokens;

use super::inventory::{Inventory, root_key};
use super::weights::{Key, key, mix, word_key};

pub const LONGEST_NAME: usize = 12;
/// Sets of words are bits.
pub const MOST_WORDS: usize = 64;
const MEANINGFUL: f32 = 0.3;
/// A template explains the words that are associated with it at least this strongly.
const EXPLAINING: f32 = 0.15;

const UNKNOWN: Key = key!("unknown word");
const NAME: Key = key!("name");
const EDGE: Key = key!("edge");

/// What fills a slot.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Template(u32),
    /// The words from a start to an end.
    Copy(u8, u8),
}

#[derive(Clone, Copy)]
pub struct Word {
    /// [`UNKNOWN`] for a word that no other question has.
    pub key: Key,
    /// Roughly how often it stands in names and outside them.
    pub class: Key,
    pub meaning: f32,
    /// The later places of the same word.
    pub repeats: u64,
}

impl Word {
    pub fn is_unknown(&self) -> bool {
        self.key == UNKNOWN
    }
}

/// What the question has of a template.
#[derive(Clone, Copy, Default)]
pub struct Match {
    pub words: u64,
    /// The weight of its qualifiers that are spelled out, and of its other stems.
    pub spelled: [f32; 2],
    pub strength: f32,
    /// The greatest [`Mention::share`] of one of its slots.
    pub name: f32,
}

/// Words that are known as a name.
pub struct Mention {
    pub words: u64,
    pub phrase: Key,
    pub class: u32,
    /// Of the name's uses, those in this class.
    pub share: f32,
}

pub struct Question {
    pub words: Vec<Word>,
    pub meaningful: u64,
    pub numbers: u64,
    pub punctuation: u64,
    /// Words, pairs of words and classes of names.
    pub clues: Vec<Key>,
    pub matches: Vec<Match>,
    pub mentions: Vec<Mention>,
    /// The slots of its own query, and what fills them.
    own: Vec<(u32, Step)>,
}

pub fn span(start: u8, end: u8) -> u64 {
    (u64::MAX >> (64 - (end - start))) << start
}

pub fn places(mut words: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (words != 0).then(|| words.trailing_zeros() as usize);
        words &= words.wrapping_sub(1);
        place
    })
}

impl Question {
    /// `own` is empty unless the inventory has counted this question.
    pub fn new(inventory: &Inventory, text: &str, own: Vec<(u32, Step)>) -> Self {
        let stems: Vec<_> = tokens(text).take(MOST_WORDS).collect();
        let keys: Vec<_> = stems.iter().map(|stem| word_key(stem)).collect();
        let those = |test: &dyn Fn(usize) -> bool| {
            (0..stems.len()).filter(|&place| test(place)).map(|place| 1 << place).sum()
        };
        let mut question = Self {
            words: Vec::new(),
            meaningful: 0,
            numbers: those(&|place| is_number(stems[place])),
            punctuation: those(&|place| !stems[place].chars().any(char::is_alphanumeric)),
            clues: Vec::new(),
            matches: vec![Match::default(); inventory.templates.len()],
            mentions: Vec::new(),
            own,
        };
        question.find_mentions(inventory, &keys);
        question.describe_words(inventory, &keys);
        question.meaningful = those(&|place| question.words[place].meaning >= MEANINGFUL);
        question.match_templates(inventory, &stems, &keys);
        question.collect_clues(&keys);
        question
    }

    /// A word, or the edge of the question.
    pub fn word(&self, place: isize) -> Word {
        let edge = Word { key: EDGE, class: EDGE, meaning: 0.0, repeats: 0 };
        self.words.get(place as usize).copied().unwrap_or(edge)
    }

    fn own_copies(&self) -> impl Iterator<Item = (u32, u8, u8)> {
        self.own.iter().filter_map(|&(slot, step)| match step {
            Step::Copy(start, end) => Some((slot, start, end)),
            Step::Template(_) => None,
        })
    }

    fn find_mentions(&mut self, inventory: &Inventory, keys: &[Key]) {
        for start in 0..keys.len() {
            let mut phrase = 0;
            for end in start + 1..=keys.len().min(start + LONGEST_NAME) {
                phrase = mix(phrase, keys[end - 1]);
                let first = self.mentions.len();
                for &(class, count) in inventory.names.get(&phrase).into_iter().flatten() {
                    let own = self.own_copies().filter(|&(slot, from, to)| {
                        slot == class && keys[from.into()..to.into()] == keys[start..end]
                    });
                    if let others @ 1.. = count.saturating_sub(own.count() as u32) {
                        let words = span(start as u8, end as u8);
                        self.mentions.push(Mention { words, phrase, class, share: others as f32 });
                    }
                }
                let uses: f32 = self.mentions[first..].iter().map(|mention| mention.share).sum();
                for mention in &mut self.mentions[first..] {
                    mention.share /= uses + 0.5;
                    if let Some(&Some(owner)) = inventory.owners.get(mention.class as usize) {
                        let found = &mut self.matches[owner as usize];
                        found.name = found.name.max(mention.share);
                    }
                }
            }
        }
    }

    fn describe_words(&mut self, inventory: &Inventory, keys: &[Key]) {
        let copied = self.own_copies().fold(0, |all, (_, start, end)| all | span(start, end));
        let mentioned = self.mentions.iter().fold(0, |all, mention| all | mention.words);
        for (place, &stem) in keys.iter().enumerate() {
            let same: u64 = (0..keys.len()).filter(|&at| keys[at] == stem).map(|at| 1 << at).sum();
            let (mut plain, mut named, meaning) =
                inventory.words.get(&stem).copied().unwrap_or_default();
            if !self.own.is_empty() {
                plain = plain.saturating_sub((same & !copied).count_ones());
                named = named.saturating_sub((same & copied).count_ones());
            }
            let [is_mentioned, is_number, is_punctuation] =
                [mentioned, self.numbers, self.punctuation].map(|words| words >> place & 1);
            let is_unknown = plain + named == 0 && is_mentioned == 0;
            let plainness = (2 * plain + 1).ilog(3).min(3);
            let naming = u32::from(named > 0) + u32::from(named > plain);
            let share = (named as f32 + 0.1) / ((plain + named) as f32 + 0.1);
            self.words.push(Word {
                key: if is_unknown { UNKNOWN } else { stem },
                class: key!("class", plainness, naming, is_mentioned, is_number, is_punctuation),
                meaning: share + (1.0 - share) * meaning,
                repeats: same & (!1 << place),
            });
        }
    }

    fn match_templates(&mut self, inventory: &Inventory, stems: &[&str], keys: &[Key]) {
        let roots: Vec<_> = stems.iter().map(|stem| root_key(stem)).collect();
        for (place, root) in roots.iter().enumerate() {
            for &(id, at) in inventory.spellers.get(root).into_iter().flatten() {
                let (_, weight, is_main) = inventory.templates[id as usize].spelling[at];
                let found = &mut self.matches[id as usize];
                found.words |= 1 << place;
                if !roots[..place].contains(root) {
                    found.spelled[usize::from(is_main)] += weight;
                }
            }
            for &(id, at) in inventory.cued.get(&keys[place]).into_iter().flatten() {
                let (_, whole, left_out) = inventory.templates[id as usize].cues[at];
                let is_own = self.own.iter().any(|&(_, step)| step == Step::Template(id));
                let strength = if is_own { left_out } else { whole };
                let found = &mut self.matches[id as usize];
                found.strength = found.strength.max(strength);
                found.words |= u64::from(strength >= EXPLAINING) << place;
            }
        }
    }

    fn collect_clues(&mut self, keys: &[Key]) {
        let mut clues = vec![EDGE];
        clues.extend(keys);
        clues.extend(self.mentions.iter().map(|mention| key!("mentions", mention.class)));
        let mentioned = self.mentions.iter().fold(0, |all, mention| all | mention.words);
        let mut outline: Vec<_> = (self.words.iter().enumerate())
            .map(
                |(at, word)| {
                    if (mentioned & self.meaningful) >> at & 1 == 1 { NAME } else { word.key }
                },
            )
            .collect();
        outline.dedup();
        clues.extend(&outline);
        for words in [keys, &outline] {
            let padded = [&[EDGE], words, &[EDGE]].concat();
            clues.extend(padded.windows(2).map(|pair| key!("pair", pair[0], pair[1])));
        }
        let content: Vec<_> = places(self.meaningful).map(|at| self.words[at].key).collect();
        clues.extend(content.windows(2).map(|pair| key!("content", pair[0], pair[1])));
        clues.sort_unstable();
        clues.dedup();
        self.clues = clues;
    }
}

fn is_number(stem: &str) -> bool {
    stem.bytes().all(|byte| b"-.0123456789".contains(&byte)) && stem.parse::<f64>().is_ok()
}
