//! From a sentence to its forest: look up rules, match them, rank them, and search.

use std::sync::{Arc, Mutex};

use groundmt_extract::Extractor;
use groundmt_grammar::{Grammar, RuleGroup};
use groundmt_hypergraph::{FeatureId, Forest, Scored, Weights};
use groundmt_lm::LanguageModel;
use groundmt_text::{Error, Interrupt, Result};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::chart::{self, Beam, Chart, Scope};
use crate::features::{FeatureSet, RuleFunction};
use crate::labels::Labels;
use crate::prepared::{PreparedGroup, RuleScorer};
use crate::seams::Seams;
use crate::settings::{Keep, Request, Search, Settings};
use crate::tree_matcher::SourceTree;
use crate::{cube, forcing, stacks, standard_rules};

/// The longest sentence.
pub const MAX_WORDS: usize = 1000;

/// How many prepared rules stay cached, at about 200 bytes each with the rule they keep alive.
const CACHED_RULES: u64 = 500_000;

/// The size of a stack in forced decoding, which only very free reordering can fill.
const FORCED_STACK: usize = 100_000;

type Ranked = (Vec<Arc<PreparedGroup>>, Vec<Arc<[Scored]>>);

pub enum RuleSource {
    Table(Arc<Grammar>),
    Corpus(Arc<Extractor>),
}

#[derive(Clone)]
struct RuleCount;

impl Weighter<u64, Arc<PreparedGroup>> for RuleCount {
    fn weight(&self, _: &u64, prepared: &Arc<PreparedGroup>) -> u64 {
        // A group's own overhead is that of a few rules.
        prepared.group.len() as u64 + 4
    }
}

pub struct Decoder {
    sources: Vec<RuleSource>,
    glue: Option<Grammar>,
    features: FeatureSet,
    settings: Settings,
    labels: Labels,
    prepared: Cache<u64, Arc<PreparedGroup>, RuleCount>,
    /// Memos that no thread is using.
    idle_seams: Mutex<Vec<Vec<Seams>>>,
}

impl Decoder {
    pub fn new(
        sources: Vec<RuleSource>,
        language_models: Vec<(String, Arc<LanguageModel>)>,
        functions: Vec<(String, RuleFunction)>,
        settings: Settings,
    ) -> Result<Self> {
        let is_chart = settings.search == Search::Chart;
        let mut decoder = Self {
            sources,
            glue: (settings.glue && is_chart).then(|| standard_rules::glue(&settings.goal)),
            features: FeatureSet::new(language_models, functions, &settings),
            settings,
            labels: Labels::new(&[])?,
            prepared: Cache::with_weighter(4096, CACHED_RULES, RuleCount),
            idle_seams: Mutex::default(),
        };
        if is_chart {
            // Extracted and pass-through rules are not unary, so any sentence shows all labels.
            let interrupt = Interrupt::default();
            decoder.labels = decoder.with_grammars(&[], &[], &[], &interrupt, Labels::new)?;
        }
        Ok(decoder)
    }

    /// The forest of an empty sentence, or of one that the rules do not cover, has no nodes.
    pub fn decode(
        &self,
        input: &[&str],
        request: Request,
        interrupt: &Interrupt,
    ) -> Result<Forest> {
        assert!(request.forced.is_none() || self.features.language_models.is_empty());
        let search = self.settings.search;
        let tree = (search == Search::Tree).then(|| SourceTree::new(input)).transpose()?;
        let sentence = tree.as_ref().map_or(input, SourceTree::words);
        if sentence.len() > MAX_WORDS {
            return Err(Error::Input(format!(
                "a sentence may have {MAX_WORDS} words at most, and this one has {}",
                sentence.len()
            )));
        }
        let Request { extra_rules, reserved, .. } = request;
        self.with_grammars(sentence, extra_rules, reserved, interrupt, |grammars| {
            if search == Search::Stacks {
                return self.search_stacks(sentence, grammars, request, interrupt);
            }
            let chart = match &tree {
                Some(tree) => tree.parse(grammars, interrupt)?,
                None => self.parse(sentence, grammars, request, interrupt)?,
            };
            self.search_chart(&chart, request, interrupt)
        })
    }

    fn parse<'a>(
        &self,
        sentence: &[&str],
        grammars: &[(&'a Grammar, Scope)],
        request: Request,
        interrupt: &Interrupt,
    ) -> Result<Chart<'a>> {
        let own = (!request.extra_rules.is_empty()).then(|| Labels::new(grammars)).transpose()?;
        let labels = own.as_ref().unwrap_or(&self.labels);
        let mut scorer = self.scorer(request);
        let estimate = &mut |group: &_| Ok(self.prepare(group)?.ranking(&mut scorer)[0].score());
        let limit = self.settings.label_limit.filter(|_| request.forced.is_none());
        let beam = limit.map(|limit| Beam::new(limit, estimate));
        chart::parse(sentence, grammars, labels, &self.settings.goal, beam, interrupt)
    }

    fn search_chart(
        &self,
        chart: &Chart,
        request: Request,
        interrupt: &Interrupt,
    ) -> Result<Forest> {
        let (groups, rankings) = self.rank(chart.groups.iter().copied(), request, interrupt)?;
        let stateless = self.features.language_models.is_empty() && request.keep == Keep::Best;
        let problem = cube::Problem {
            chart,
            groups: &groups,
            rankings: &rankings,
            language_models: &self.features.language_models,
            lm_weights: &weigh(request.weights, &self.features.edge_feature_names),
            pop_limit: if stateless { 1 } else { self.settings.pop_limit },
            keep: request.keep,
        };
        let trace = match request.forced {
            Some(_) => forcing::all_derivations(chart, &rankings, interrupt),
            None => self.with_seams(|seams| cube::search(&problem, seams, interrupt)),
        };
        trace?.into_forest(groups, &self.features, request.sparse, request.forced, interrupt)
    }

    fn search_stacks(
        &self,
        sentence: &[&str],
        grammars: &[(&Grammar, Scope)],
        request: Request,
        interrupt: &Interrupt,
    ) -> Result<Forest> {
        let phrases = stacks::match_phrases(sentence, grammars);
        let (groups, rankings) =
            self.rank(phrases.iter().map(|phrase| phrase.group), request, interrupt)?;
        let (table_limit, pop_limit) = match request.forced {
            Some(_) => (usize::MAX, FORCED_STACK),
            None => (self.settings.table_limit, self.settings.pop_limit),
        };
        let language_models = &self.features.language_models;
        let weights =
            stacks::EdgeWeights::new(&weigh(request.weights, &self.features.edge_feature_names));
        let options = &stacks::Options::new(
            sentence.len(),
            &phrases,
            &groups,
            &rankings,
            table_limit,
            weights,
        );
        let problem = stacks::Problem {
            options,
            future: &stacks::Future::new(options, language_models),
            groups: &groups,
            language_models,
            pop_limit,
            reordering_limit: self.settings.reordering_limit.min(stacks::MAX_REORDERING) as u32,
            keep: request.keep,
            forced: request.forced,
        };
        let mut trace = self.with_seams(|seams| stacks::search(&problem, seams, interrupt))?;
        trace.phrase_starts = phrases.iter().map(|phrase| phrase.span.start).collect();
        trace.into_forest(groups, &self.features, request.sparse, None, interrupt)
    }

    fn scorer<'a>(&self, request: Request<'a>) -> RuleScorer<'a> {
        let rule_weights = weigh(request.weights, &self.features.rule_feature_names);
        RuleScorer::new(request.weights, rule_weights, request.sparse)
    }

    fn rank<'a>(
        &self,
        groups: impl Iterator<Item = &'a Arc<RuleGroup>>,
        request: Request,
        interrupt: &Interrupt,
    ) -> Result<Ranked> {
        let mut scorer = self.scorer(request);
        let ranked = groups.map(|group| {
            // A user's rule feature may be slow.
            interrupt.check()?;
            let prepared = self.prepare(group)?;
            let ranking = prepared.ranking(&mut scorer);
            let fitting = request.forced.map(|target| forcing::fitting(&ranking, group, target));
            Ok((prepared, fitting.unwrap_or(ranking)))
        });
        ranked.collect()
    }

    fn with_grammars<T>(
        &self,
        sentence: &[&str],
        extra_rules: &[&Grammar],
        reserved: &[&str],
        interrupt: &Interrupt,
        job: impl FnOnce(&[(&Grammar, Scope)]) -> Result<T>,
    ) -> Result<T> {
        // No grammar has the empty word.
        let hide = |&word| if reserved.contains(&word) { "" } else { word };
        let (sentence, mut held) = (&sentence.iter().map(hide).collect::<Vec<_>>(), Vec::new());
        for source in &self.sources {
            held.push(match source {
                RuleSource::Table(grammar) => grammar.clone(),
                RuleSource::Corpus(corpus) => Arc::new(corpus.grammar_for(sentence, interrupt)?),
            });
        }
        if self.settings.pass_through {
            held.push(Arc::new(standard_rules::pass_through(sentence)));
        }
        if self.settings.drop_words {
            held.push(Arc::new(standard_rules::deletions(sentence)));
        }
        let limited = held.iter().map(Arc::as_ref).chain(extra_rules.iter().copied());
        let limited = limited.map(|grammar| (grammar, Scope::Span(self.settings.max_span)));
        job(&limited.chain(self.glue.iter().map(|glue| (glue, Scope::Prefix))).collect::<Vec<_>>())
    }

    fn with_seams<T>(&self, job: impl FnOnce(&mut [Seams]) -> T) -> T {
        let idle = || self.idle_seams.lock().expect("nothing panics under this lock");
        let fresh = || self.features.language_models.iter().map(|lm| Seams::new(lm)).collect();
        let reused = idle().pop();
        let mut seams = reused.unwrap_or_else(fresh);
        let outcome = job(&mut seams);
        idle().push(seams);
        outcome
    }

    fn prepare(&self, group: &Arc<RuleGroup>) -> Result<Arc<PreparedGroup>> {
        if let Some(prepared) = self.prepared.get(&group.id()) {
            return Ok(prepared);
        }
        let prepared = Arc::new(PreparedGroup::new(group.clone(), &self.features)?);
        self.prepared.insert(group.id(), prepared.clone());
        Ok(prepared)
    }
}

fn weigh(weights: &Weights, names: &[String]) -> Vec<f32> {
    names.iter().map(|name| weights.get(FeatureId::of(name))).collect()
}
