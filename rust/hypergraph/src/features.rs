//! Adds up the features of edges, naming each rule's features only once.

use std::ops::Range;

use groundmt_text::Vocabulary;

use crate::{EdgeId, Forest};

/// Compressed sparse rows, without zeros.
pub struct FeatureMatrix {
    /// The columns, in the order they were first met.
    pub names: Vocabulary,
    pub row_bounds: Vec<i64>,
    pub columns: Vec<i32>,
    pub values: Vec<f32>,
}

impl FeatureMatrix {
    /// A row for each edge.
    pub fn of_edges(forest: &Forest) -> Self {
        let mut summer = FeatureSummer::new(forest);
        for edge in 0..forest.edge_count() as EdgeId {
            summer.add(edge, 1.0);
            summer.end_row();
        }
        summer.finish()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (&str, f32)> {
        self.cells(row).map(|cell| (self.names.word(self.columns[cell] as u32), self.values[cell]))
    }

    /// `weights` has one for each column.
    #[inline]
    pub(crate) fn dot(&self, row: usize, weights: &[f64]) -> f64 {
        let cells = self.columns[self.cells(row)].iter().zip(&self.values[self.cells(row)]);
        cells.map(|(&column, &value)| weights[column as usize] * f64::from(value)).sum()
    }

    /// The row's part of `columns` and `values`.
    pub(crate) fn cells(&self, row: usize) -> Range<usize> {
        self.row_bounds[row] as usize..self.row_bounds[row + 1] as usize
    }
}

/// Builds a [`FeatureMatrix`] row by row.
pub struct FeatureSummer<'a> {
    forest: &'a Forest,
    matrix: FeatureMatrix,
    /// For each rule that was met, its part of `rule_features`.
    rules: Vec<Option<Range<u32>>>,
    rule_features: Vec<(u32, f32)>,
    /// For each column, its sum in the current row.
    sums: Vec<f32>,
    /// The columns that the current row has added to, some of them more than once.
    touched: Vec<u32>,
}

impl<'a> FeatureSummer<'a> {
    pub fn new(forest: &'a Forest) -> Self {
        let names: Vocabulary = forest.edge_feature_names().iter().map(String::as_str).collect();
        Self {
            forest,
            rules: vec![None; forest.rule_count()],
            rule_features: Vec::new(),
            sums: vec![0.0; names.len()],
            touched: (0..names.len() as u32).collect(),
            matrix: FeatureMatrix { names, row_bounds: vec![0], columns: vec![], values: vec![] },
        }
    }

    #[inline]
    pub fn add(&mut self, edge: EdgeId, times: f32) {
        let rule = self.forest.rule(edge);
        let range = self.rules[rule as usize].clone().unwrap_or_else(|| self.name_features(rule));
        for (sum, value) in self.sums.iter_mut().zip(self.forest.edge_features(edge)) {
            *sum += times * value;
        }
        let features = &self.rule_features[range.start as usize..range.end as usize];
        self.touched.extend(features.iter().map(|&(column, value)| {
            self.sums[column as usize] += times * value;
            column
        }));
    }

    pub fn end_row(&mut self) {
        let FeatureMatrix { columns, values, row_bounds, .. } = &mut self.matrix;
        let start = columns.len();
        columns.resize(start + self.touched.len(), 0);
        values.resize(start + self.touched.len(), 0.0);
        // Writes every column and keeps only the nonzero ones: a branch here is unpredictable.
        let mut end = start;
        for &column in &self.touched {
            let sum = std::mem::take(&mut self.sums[column as usize]);
            (columns[end], values[end]) = (column as i32, sum);
            end += usize::from(sum != 0.0);
        }
        columns.truncate(end);
        values.truncate(end);
        row_bounds.push(end as i64);
        self.touched.truncate(self.forest.edge_feature_names().len());
    }

    pub fn finish(self) -> FeatureMatrix {
        self.matrix
    }

    #[cold]
    fn name_features(&mut self, rule: u32) -> Range<u32> {
        let start = self.rule_features.len() as u32;
        self.forest.rule_features(rule, |name, value| {
            if value != 0.0 {
                self.rule_features.push((self.matrix.names.intern(name), value));
            }
        });
        self.sums.resize(self.matrix.names.len(), 0.0);
        self.rules[rule as usize].insert(start..self.rule_features.len() as u32).clone()
    }
}
