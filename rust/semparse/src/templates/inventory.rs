//! What queries are made of, and what the training questions say about words.

use groundmt_text::{Error, Result, tokens};
use rustc_hash::FxHashMap;

use super::weights::{Key, mix, word_key};

/// Words that agree in this many letters spell one another: "direct" and "director".
const ROOT_LETTERS: usize = 5;
/// Far more than the longest query takes, so only an altered file asks for more.
const MOST_STEPS: usize = 1 << 16;

/// A node of a query, with slots for its subtrees and names.
pub struct Template {
    /// What it shares with other templates, such as the name of a column, and one part of its own.
    pub parts: Vec<u32>,
    pub slots: Vec<u32>,
    pub count: u32,
    /// The stems in its text; how telling each is; and whether it is more than a qualifier.
    pub spelling: Vec<(String, f32, bool)>,
    /// Stems that go with it; how strongly; and how strongly without one of its questions.
    pub cues: Vec<(String, f32, f32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Copies {
    Nothing,
    Numbers,
    Anything,
}

pub struct Slot {
    /// Shared by the slots that do the same job in different templates.
    pub role: u32,
    /// The group of templates that fit.
    pub group: u32,
    pub copies: Copies,
    /// The templates that have filled it, and how often.
    pub seen: Vec<(u32, u32)>,
}

/// Stems; the slot that they were copied into, or a number beyond the slots for a kind of listed
/// name; and how often.
pub type Name = (String, u32, u32);

/// A stem; its uses outside names and in them; and how surely it stands for something, 0 to 1.
pub type WordCounts = (String, u32, u32, f32);

pub struct Inventory {
    pub templates: Vec<Template>,
    /// The first is the whole query.
    pub slots: Vec<Slot>,
    pub groups: Vec<Vec<u32>>,
    pub part_count: usize,
    pub most_steps: usize,
    /// For each slot, its template.
    pub(crate) owners: Vec<Option<u32>>,
    pub(crate) seen: FxHashMap<(u32, u32), u32>,
    pub(crate) names: FxHashMap<Key, Vec<(u32, u32)>>,
    pub(crate) words: FxHashMap<Key, (u32, u32, f32)>,
    /// For a root or a stem, each template that has it, and where in its list.
    pub(crate) spellers: FxHashMap<Key, Vec<(u32, usize)>>,
    pub(crate) cued: FxHashMap<Key, Vec<(u32, usize)>>,
    /// For each template, the weight of its qualifiers and of its other stems.
    pub(crate) spelling_sums: Vec<[f32; 2]>,
}

impl Inventory {
    pub fn new(
        templates: Vec<Template>,
        slots: Vec<Slot>,
        groups: Vec<Vec<u32>>,
        names: &[Name],
        words: &[WordCounts],
        most_steps: usize,
    ) -> Result<Self> {
        let within = |ids: &[u32], count: usize| ids.iter().all(|&id| (id as usize) < count);
        let part_count = templates.iter().map(|template| template.parts.len()).sum();
        let is_whole = !slots.is_empty()
            && templates
                .iter()
                .all(|one| within(&one.slots, slots.len()) && within(&one.parts, part_count))
            && slots.iter().all(|slot| within(&[slot.group], groups.len()))
            && groups.iter().all(|group| within(group, templates.len()));
        if !is_whole {
            return Err(Error::Input("a template or a slot refers to one that is missing".into()));
        }
        if most_steps > MOST_STEPS {
            return Err(Error::Input(format!("a query may take at most {MOST_STEPS} steps")));
        }
        let parts = templates.iter().flat_map(|template| &template.parts);
        let part_count = parts.max().map_or(0, |&last| last as usize + 1);

        let mut seen = FxHashMap::default();
        for (id, slot) in (0..).zip(&slots) {
            seen.extend(slot.seen.iter().map(|&(template, count)| ((id, template), count)));
        }
        let mut classes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (stems, class, count) in names {
            let phrase = tokens(stems).map(word_key).fold(0, mix);
            classes.entry(phrase).or_default().push((*class, *count));
        }
        let mut spellers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut cued: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut owners = vec![None; slots.len()];
        let mut spelling_sums = vec![[0.0; 2]; templates.len()];
        for (id, template) in (0..).zip(&templates) {
            template.slots.iter().for_each(|&slot| owners[slot as usize] = Some(id));
            for (place, (stem, weight, is_main)) in template.spelling.iter().enumerate() {
                spellers.entry(root_key(stem)).or_default().push((id, place));
                spelling_sums[id as usize][usize::from(*is_main)] += weight;
            }
            for (place, (stem, ..)) in template.cues.iter().enumerate() {
                cued.entry(word_key(stem)).or_default().push((id, place));
            }
        }
        let words = words.iter().map(|word| (word_key(&word.0), (word.1, word.2, word.3)));
        Ok(Self {
            templates,
            slots,
            groups,
            part_count,
            most_steps,
            owners,
            seen,
            names: classes,
            words: words.collect(),
            spellers,
            cued,
            spelling_sums,
        })
    }
}

pub fn root_key(stem: &str) -> Key {
    match stem.char_indices().nth(ROOT_LETTERS) {
        Some((end, _)) if stem.chars().all(char::is_alphabetic) => word_key(&stem[..end]),
        _ => word_key(stem),
    }
}
