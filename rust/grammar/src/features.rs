//! Rule features that extraction, the decoder and Moses's tables know by name.

/// Natural logs. The first four are in the order of Moses's columns.
pub const STANDARD_FEATURES: [&str; 7] = [
    "SourceGivenTarget",
    "LexicalSourceGivenTarget",
    "TargetGivenSource",
    "LexicalTargetGivenSource",
    "ModelOneSourceGivenTarget",
    "ModelOneTargetGivenSource",
    "LowCount",
];

/// A phrase pair's log probabilities of each orientation, in the order of Moses's columns.
pub const REORDERING_FEATURES: [&str; 6] = [
    "PreviousMonotone",
    "PreviousSwap",
    "PreviousDiscontinuous",
    "NextMonotone",
    "NextSwap",
    "NextDiscontinuous",
];
