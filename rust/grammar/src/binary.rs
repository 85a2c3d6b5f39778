//! A grammar as flat arrays, which load many times faster than its text.

use std::path::Path;
use std::sync::Arc;

use groundmt_text::storage::{Format, Reader, Writer};
use groundmt_text::{Interrupt, Link, Ragged, Result, Vocabulary};

use crate::{Grammar, Names, Rule, RuleGroup, Symbol};

const FORMAT: Format = Format { tag: b"GRAMMAR ", name: "grammar", version: 2 };
const GAP: u32 = 1 << 31;

/// A row of `heads` and an item of `sizes` for each group; a row of the others for each rule.
struct Tables {
    /// The label, then the source side.
    heads: Ragged<u32>,
    sizes: Vec<u32>,
    targets: Ragged<u32>,
    /// A feature, and the bits of its value.
    features: Ragged<[u32; 2]>,
    links: Ragged<Link>,
}

impl Grammar {
    pub fn save(&self, path: &Path, interrupt: &Interrupt) -> Result<()> {
        let (groups, names) = (self.groups(), self.names());
        let rules = || groups.iter().flat_map(|group| group.rules());
        let pair = |&(feature, value): &(u32, f32)| [feature, value.to_bits()];
        let heads = groups.iter().map(|g| [g.label].into_iter().chain(g.source.iter().map(encode)));

        let mut writer = Writer::create(path, FORMAT, interrupt)?;
        for vocabulary in [&names.source_words, &names.target_words, &names.labels, &names.features]
        {
            vocabulary.write(&mut writer)?;
        }
        Ragged::from_iter(heads).write(&mut writer)?;
        writer.array(&groups.iter().map(|group| group.len() as u32).collect::<Vec<_>>())?;
        Ragged::from_iter(rules().map(|rule| rule.target.iter().map(encode))).write(&mut writer)?;
        Ragged::from_iter(rules().map(|rule| rule.features.iter().map(pair))).write(&mut writer)?;
        Ragged::from_iter(rules().map(|rule| rule.links.iter().copied())).write(&mut writer)?;
        writer.finish()
    }

    pub fn open(path: &Path, interrupt: &Interrupt) -> Result<Self> {
        let reader = &mut Reader::open(path, FORMAT, interrupt)?;
        let names = Arc::new(Names {
            source_words: Vocabulary::read(reader)?,
            target_words: Vocabulary::read(reader)?,
            labels: Vocabulary::read(reader)?,
            features: Vocabulary::read(reader)?,
        });
        let tables = Tables {
            heads: Ragged::read(reader)?,
            sizes: reader.array()?.to_vec(),
            targets: Ragged::read(reader)?,
            features: Ragged::read(reader)?,
            links: Ragged::read(reader)?,
        };
        let groups = tables.groups(&names, interrupt);
        interrupt.check()?;
        let groups = groups.ok_or_else(|| reader.damaged("its rules are damaged"))?;
        Self::large(names, groups, interrupt)
    }
}

impl Tables {
    /// `None` if any number is out of its range, or on an interrupt.
    fn groups(&self, names: &Arc<Names>, interrupt: &Interrupt) -> Option<Vec<Arc<RuleGroup>>> {
        let rule_count: usize = self.sizes.iter().map(|&size| size as usize).sum();
        let bounds = [self.targets.bounds(), self.features.bounds(), self.links.bounds()];
        if !bounds.iter().all(|bounds| bounds.len() - 1 == rule_count) {
            return None;
        }
        let (mut groups, mut first) = (Vec::new(), 0);
        let (mut target, mut features) = (Vec::new(), Vec::new());
        for (head, &size) in self.heads.iter().zip(&self.sizes) {
            interrupt.check().ok()?;
            let (&label, source) = head.split_first().filter(|(_, source)| !source.is_empty())?;
            let mut group =
                RuleGroup::new(names.clone(), label, source.iter().map(decode).collect());
            let source_fits = fits(&group.source, &names.source_words, names.labels.len());
            if !source_fits || label as usize >= names.labels.len() {
                return None;
            }
            let (rules, gaps) = (first..first + size as usize, group.gaps().count());
            let items = bounds.map(|bounds| (bounds[rules.end] - bounds[rules.start]) as usize);
            group.reserve(rules.len(), items[0], items[1], items[2]);
            first = rules.end;
            for rule in rules {
                target.clear();
                target.extend(self.targets[rule].iter().map(decode));
                features.clear();
                features.extend(
                    self.features[rule].iter().map(|&[id, bits]| (id, f32::from_bits(bits))),
                );
                let known = |&(id, value): &(u32, f32)| {
                    (id as usize) < names.features.len() && value.is_finite()
                };
                let inside = |link: &Link| {
                    (link.source as usize) < source.len() && (link.target as usize) < target.len()
                };
                if !fits(&target, &names.target_words, gaps)
                    || !features.iter().all(known)
                    || !self.links[rule].iter().all(inside)
                    || target.iter().filter(|symbol| symbol.word().is_none()).count() != gaps
                {
                    return None;
                }
                group.push(Rule { target: &target, features: &features, links: &self.links[rule] });
            }
            groups.push(Arc::new(group));
        }
        Some(groups)
    }
}

fn fits(side: &[Symbol], words: &Vocabulary, gap_values: usize) -> bool {
    side.iter().all(|symbol| match *symbol {
        Symbol::Word(word) => (word as usize) < words.len(),
        Symbol::Gap(gap) => (gap as usize) < gap_values,
    })
}

fn encode(symbol: &Symbol) -> u32 {
    match *symbol {
        Symbol::Word(word) => word,
        Symbol::Gap(gap) => gap | GAP,
    }
}

fn decode(&number: &u32) -> Symbol {
    if number & GAP == 0 { Symbol::Word(number) } else { Symbol::Gap(number ^ GAP) }
}
