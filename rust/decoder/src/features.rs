//! The dense features that the decoder adds to those of the grammars, in cdec's names and scales.

use std::sync::Arc;

use groundmt_grammar::{REORDERING_FEATURES, RuleGroup};
use groundmt_lm::LanguageModel;
use groundmt_text::Result;

use crate::settings::{Search, Settings};

/// A user's feature: its value for each rule of a group.
pub type RuleFunction = Box<dyn Fn(&RuleGroup) -> Result<Vec<f32>> + Send + Sync>;

pub struct FeatureSet {
    pub language_models: Vec<Arc<LanguageModel>>,
    pub word_penalty: bool,
    pub phrase_penalty: bool,
    pub functions: Vec<RuleFunction>,
    /// Each model's log10 probability: what an edge adds by joining its pieces. In the stack
    /// search, `Distortion` and the [`REORDERING_FEATURES`] follow: rules carry all six, and only
    /// the orientations taken count (Koehn et al. 2005).
    pub edge_feature_names: Arc<[String]>,
    /// For each model, the log10 probability within the rule's pieces and the number of unknown
    /// words; then the word penalty, -1/ln 10 a word; the phrase penalty; and the functions.
    pub rule_feature_names: Arc<[String]>,
}

impl FeatureSet {
    pub fn new(
        language_models: Vec<(String, Arc<LanguageModel>)>,
        functions: Vec<(String, RuleFunction)>,
        settings: &Settings,
    ) -> Self {
        let &Settings { word_penalty, phrase_penalty, search, .. } = settings;
        let (mut names, language_models): (Vec<_>, _) = language_models.into_iter().unzip();
        let (function_names, functions): (Vec<_>, _) = functions.into_iter().unzip();
        let rule_feature_names = names
            .iter()
            .flat_map(|name| [name.clone(), format!("{name}_OOV")])
            .chain(word_penalty.then(|| "WordPenalty".to_owned()))
            .chain(phrase_penalty.then(|| "PhrasePenalty".to_owned()))
            .chain(function_names)
            .collect();
        if search == Search::Stacks {
            names.extend(["Distortion"].into_iter().chain(REORDERING_FEATURES).map(str::to_owned));
        }
        Self {
            language_models,
            word_penalty,
            phrase_penalty,
            functions,
            edge_feature_names: names.into(),
            rule_feature_names,
        }
    }
}
