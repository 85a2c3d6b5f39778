#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    TreeToString,
    StringToTree,
}

/// Python's `TreeRuleSettings` says what each means.
#[derive(Clone, Copy)]
pub struct Settings {
    pub max_size: usize,
    pub max_leaves: usize,
    pub max_gaps: usize,
    pub max_unaligned: usize,
    pub max_scope: usize,
    pub min_count: usize,
    pub max_translations: usize,
}
