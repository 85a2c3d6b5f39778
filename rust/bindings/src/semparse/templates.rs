use groundmt_semparse::templates::{
    self, Copies, Example, Name, Parser, Slot, Template, Weights, WordCounts,
};
use groundmt_semparse::{Context, Evidence, Wording};
use groundmt_text::{Result, Vocabulary};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use super::{gates_of, map_questions, parse_all, schedule_of};
use crate::lm::LanguageModel;
use crate::runtime::{OrRaise, guarded, run};

type TemplateRow = (Vec<u32>, Vec<u32>, u32, Vec<(String, f32, bool)>, Vec<(String, f32, f32)>);
type SlotRow = (u32, u32, String, Vec<(u32, u32)>);
type Analysis = (Evidence, f32, Vec<(Vec<Step>, [f32; 6])>);

/// Reads the attributes of Python's `Inventory`.
#[derive(FromPyObject)]
pub struct Inventory {
    templates: Vec<TemplateRow>,
    slots: Vec<SlotRow>,
    groups: Vec<Vec<u32>>,
    names: Vec<Name>,
    words: Vec<WordCounts>,
    most_steps: usize,
}

impl Inventory {
    fn build(self) -> Result<templates::Inventory> {
        let template = |(parts, slots, count, spelling, cues)| Template {
            parts,
            slots,
            count,
            spelling,
            cues,
        };
        let slot = |(role, group, copies, seen): SlotRow| {
            let copies = match copies.as_str() {
                "numbers" => Copies::Numbers,
                "anything" => Copies::Anything,
                _ => Copies::Nothing,
            };
            Slot { role, group, copies, seen }
        };
        templates::Inventory::new(
            self.templates.into_iter().map(template).collect(),
            self.slots.into_iter().map(slot).collect(),
            self.groups,
            &self.names,
            &self.words,
            self.most_steps,
        )
    }
}

#[derive(FromPyObject, IntoPyObject)]
pub enum Step {
    Template(u32),
    Copy(u8, u8),
}

fn to_python(steps: Vec<templates::Step>) -> Vec<Step> {
    let convert = |step| match step {
        templates::Step::Template(id) => Step::Template(id),
        templates::Step::Copy(start, end) => Step::Copy(start, end),
    };
    steps.into_iter().map(convert).collect()
}

fn from_python(steps: Vec<Step>) -> Vec<templates::Step> {
    let convert = |step| match step {
        Step::Template(id) => templates::Step::Template(id),
        Step::Copy(start, end) => templates::Step::Copy(start, end),
    };
    steps.into_iter().map(convert).collect()
}

#[pyclass(frozen, module = "groundmt._native.semparse")]
pub struct TemplateParser(Parser);

#[pymethods]
impl TemplateParser {
    #[new]
    fn new(
        inventory: Inventory,
        weights: &[u8],
        contexts: Vec<Context>,
        questions: &LanguageModel,
        gates: (Vec<f32>, Vec<f32>, f32),
        max_words: usize,
    ) -> PyResult<Self> {
        let plain = inventory.words.iter().filter(|word| word.1 > 0);
        let plain: Vec<_> = plain.map(|word| word.0.clone()).collect();
        let wording = guarded(|| {
            Wording::new(&plain, &[], &Vocabulary::default(), &contexts, questions.0.clone())
        })?;
        let inventory = inventory.build().or_raise()?;
        let weights = Weights::from_bytes(weights, inventory.part_count).or_raise()?;
        Ok(Self(Parser { inventory, weights, wording, gates: gates_of(gates), max_words }))
    }

    fn parse(
        &self,
        py: Python<'_>,
        questions: Vec<PyBackedStr>,
        threads: Option<i64>,
    ) -> PyResult<Vec<Option<Vec<Step>>>> {
        parse_all(py, &questions, threads, |stems, interrupt| {
            Ok(self.0.parse(stems, interrupt)?.map(to_python))
        })
    }

    fn analyse(
        &self,
        py: Python<'_>,
        questions: Vec<PyBackedStr>,
        wanted: usize,
        threads: Option<i64>,
    ) -> PyResult<Vec<Analysis>> {
        map_questions(py, &questions, threads, |stems, interrupt| {
            let found = self.0.analyse(stems, wanted, interrupt)?;
            let queries = found.derivations.into_iter().map(|d| (to_python(d.steps), d.features));
            Ok((found.wording, found.margin, queries.collect()))
        })
    }
}

#[pyfunction]
pub fn fit_templates(
    py: Python<'_>,
    inventory: Inventory,
    examples: Vec<(String, Vec<Vec<Step>>)>,
    schedule: (u32, f32, f32, f32, u64),
) -> PyResult<Vec<u8>> {
    let example = |(stems, steps): (String, Vec<_>)| Example {
        stems,
        steps: steps.into_iter().map(from_python).collect(),
    };
    let examples: Vec<_> = examples.into_iter().map(example).collect();
    run(py, Some(1), |interrupt| {
        let weights =
            templates::fit(&inventory.build()?, &examples, &schedule_of(schedule), interrupt)?;
        Ok(weights.to_bytes())
    })
}
