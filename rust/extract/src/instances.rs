//! The rules that each match of a pattern yields (Chiang 2007, section 3.2).

use std::ops::Range;

use groundmt_grammar::Symbol;
use groundmt_text::{Error, Interrupt, Link, Result, WordId};

use crate::index::Index;
use crate::matching::Match;
use crate::orientation::{Neighbours, Orientations};
use crate::pattern::{chunks, gap_count};
use crate::phrases::{AlignedPair, Edges};
use crate::prefetch::BATCH;
use crate::reach::Span;

/// Loose rules multiply with the unaligned words around them. The default limits stay below this.
const MOST_RULES_PER_MATCH: usize = 100_000;

/// A rule as one match yields it. Its ranges are in the arrays of [`Instances`].
pub struct Instance {
    pub edges: Edges,
    /// Only set for an index with reordering features.
    pub orientations: Orientations,
    target: Range<usize>,
    links: Range<usize>,
}

#[derive(Default)]
pub struct Instances {
    pub list: Vec<Instance>,
    pub parts: Parts,
}

#[derive(Default)]
pub struct Parts {
    symbols: Vec<Symbol>,
    links: Vec<Link>,
}

impl Parts {
    /// What makes two instances the same rule.
    #[inline]
    pub fn rule(&self, instance: &Instance) -> (Edges, &[Symbol]) {
        (instance.edges, &self.symbols[instance.target.clone()])
    }

    #[inline]
    pub fn links(&self, instance: &Instance) -> &[Link] {
        &self.links[instance.links.clone()]
    }
}

impl Instances {
    /// One instance for each match and distinct rule.
    pub fn new(
        index: &Index,
        pattern: &[WordId],
        matches: &[Match],
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let settings = index.settings;
        let spare_gaps = settings.max_gaps - gap_count(pattern);
        let mut cutter = Cutter {
            index,
            chunk_lengths: chunks(pattern).map(|chunk| chunk.len() as u32).collect(),
            most_edges: spare_gaps.min(settings.max_symbols - pattern.len()),
            pair: AlignedPair::new(index, 0),
            word_links: Vec::new(),
            inner_gaps: Vec::new(),
            gaps: Vec::new(),
            cuts: Vec::new(),
            neighbours: settings.reordering.then(Neighbours::default),
            emitted: 0,
            instances: Self::default(),
        };
        let mut pairs = Vec::with_capacity(BATCH.min(matches.len()));
        matches.iter().for_each(|found| AlignedPair::prefetch_bounds(index, found.sentence));
        for batch in matches.chunks(BATCH) {
            pairs.extend(batch.iter().map(|found| AlignedPair::new(index, found.sentence)));
            pairs.iter().for_each(AlignedPair::prefetch);
            for (found, pair) in batch.iter().zip(pairs.drain(..)) {
                interrupt.check()?;
                cutter.pair = pair;
                cutter.emitted = 0;
                cutter.cut(found);
                if cutter.emitted > MOST_RULES_PER_MATCH {
                    return Err(Error::Input(format!(
                        "a phrase has so many unaligned words around it that it yields over \
                         {MOST_RULES_PER_MATCH} loose rules; lower max_span or max_gaps"
                    )));
                }
            }
        }
        Ok(cutter.instances)
    }

    fn drop_repeats_from(&mut self, first: usize) {
        let parts = &self.parts;
        let mut latest = self.list.split_off(first);
        latest.sort_by_key(|instance| parts.rule(instance));
        latest.dedup_by(|later, earlier| parts.rule(later) == parts.rule(earlier));
        self.list.append(&mut latest);
    }
}

struct Cutter<'a> {
    index: &'a Index,
    chunk_lengths: Vec<u32>,
    most_edges: usize,
    pair: AlignedPair<'a>,
    /// From positions in the pattern to positions in the target sentence.
    word_links: Vec<Link>,
    /// The translations of the pattern's own gaps.
    inner_gaps: Vec<Span>,
    /// The translations of all the rule's gaps, left to right, with their source order.
    gaps: Vec<(Span, u32)>,
    /// Where the target side starts, where each gap starts and ends, and where the side ends.
    cuts: Vec<u32>,
    neighbours: Option<Neighbours>,
    /// For the match in hand.
    emitted: usize,
    instances: Instances,
}

impl Cutter<'_> {
    fn cut(&mut self, found: &Match) -> Option<()> {
        let chunks = || {
            let starts = found.starts.iter().zip(&self.chunk_lengths);
            starts.map(|(&start, length)| Span::new(start, start + length))
        };
        self.inner_gaps.clear();
        for (before, after) in chunks().zip(chunks().skip(1)) {
            self.inner_gaps.push(self.pair.translation(Span::new(before.end, after.start))?);
        }

        self.word_links.clear();
        let (links, mut symbols) = (self.pair.links, 0);
        for chunk in chunks() {
            let first = links.partition_point(|link| u32::from(link.source) < chunk.start);
            let own = links[first..].iter().take_while(|link| u32::from(link.source) < chunk.end);
            self.word_links.extend(own.map(|link| Link {
                source: link.source - chunk.start as u16 + symbols,
                target: link.target,
            }));
            symbols += chunk.len() as u16 + 1;
        }
        self.word_links.first()?;

        let core = Span::new(found.starts[0], chunks().next_back()?.end);
        let first = self.instances.list.len();
        for edges in Edges::ALL {
            if edges.count() <= self.most_edges {
                self.cut_with(edges, core);
            }
        }
        if self.index.settings.loose {
            self.instances.drop_repeats_from(first);
        }
        Some(())
    }

    fn cut_with(&mut self, edges: Edges, core: Span) -> Option<()> {
        let (source, target) = self.pair.enclosing(core, edges)?;
        if let Some(neighbours) = &mut self.neighbours {
            neighbours.find(&self.pair, source);
        }
        let edge_gap = |present, start, end| match present {
            true => self.pair.translation(Span::new(start, end)).map(Some),
            false => Some(None),
        };
        let left = edge_gap(edges.left, source.start, core.start)?;
        let right = edge_gap(edges.right, core.end, source.end)?;
        self.gaps.clear();
        self.gaps.extend(left.iter().chain(&self.inner_gaps).chain(&right).copied().zip(0..));
        self.gaps.sort_unstable_by_key(|(span, _)| span.start);

        self.cuts.clear();
        if self.index.settings.loose {
            self.choose_loose_cuts(edges, target);
        } else {
            self.cuts.push(target.start);
            self.cuts.extend(self.gaps.iter().flat_map(|(gap, _)| [gap.start, gap.end]));
            self.cuts.push(target.end);
            self.emit(edges);
        }
        Some(())
    }

    /// Moves each remaining cut over unaligned words in every way that keeps the cuts in order.
    fn choose_loose_cuts(&mut self, edges: Edges, target: Span) {
        let max_span = self.index.settings.max_span;
        let (span, is_start) = match self.cuts.len() {
            0 => (target, true),
            cut if cut <= 2 * self.gaps.len() => (self.gaps[(cut - 1) / 2].0, cut % 2 == 1),
            cut if cut == 2 * self.gaps.len() + 1 => (target, false),
            _ => return self.emit(edges),
        };
        let loose = self.pair.target.loosen(span, max_span);
        let (least, most) =
            if is_start { (loose.start, span.start) } else { (span.end, loose.end) };
        let earliest_start = target.end.saturating_sub(max_span as u32);
        let least = least.max(self.cuts.last().copied().unwrap_or(earliest_start));
        let most = self.cuts.first().map_or(most, |start| most.min(start + max_span as u32));
        for cut in least..=most {
            if self.emitted > MOST_RULES_PER_MATCH {
                break;
            }
            self.cuts.push(cut);
            self.choose_loose_cuts(edges, target);
            self.cuts.pop();
        }
    }

    fn emit(&mut self, edges: Edges) {
        self.emitted += 1;
        let Parts { symbols, links } = &mut self.instances.parts;
        let (first_symbol, first_link) = (symbols.len(), links.len());
        for (number, run) in self.cuts.chunks_exact(2).enumerate() {
            let words = &self.pair.target_words[run[0] as usize..run[1] as usize];
            symbols.extend(words.iter().map(|&word| Symbol::Word(word)));
            symbols.extend(self.gaps.get(number).map(|&(_, gap)| Symbol::Gap(gap)));
        }
        links.extend(self.word_links.iter().map(|link| {
            let word = u32::from(link.target);
            let earlier_gaps = self.cuts[1..].chunks_exact(2).filter(|gap| gap[1] <= word);
            let hidden: u32 = earlier_gaps.map(|gap| gap[1] - gap[0] - 1).sum();
            Link {
                source: link.source + u16::from(edges.left),
                target: (word - self.cuts[0] - hidden) as u16,
            }
        }));
        let (target, links) = (first_symbol..symbols.len(), first_link..links.len());
        let orientations =
            self.neighbours.as_ref().map_or_else(Orientations::default, |neighbours| {
                neighbours.orientations(Span::new(self.cuts[0], self.cuts[1]))
            });
        self.instances.list.push(Instance { edges, orientations, target, links });
    }
}
