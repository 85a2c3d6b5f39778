"""Where tuning starts from for rules with the standard features."""

_SHARED = {
    "SourceGivenTarget": 0.02,
    "LexicalSourceGivenTarget": 0.02,
    "TargetGivenSource": 0.02,
    "LexicalTargetGivenSource": 0.01,
    "ModelOneSourceGivenTarget": 0.01,
    "ModelOneTargetGivenSource": 0.01,
    "LowCount": 0.02,
    "LanguageModel": 0.1,
    "LanguageModel_OOV": -1.0,
    "PassThrough": -0.5,
    "WordPenalty": -0.25,
    "PhrasePenalty": 0.0,
}

STANDARD_HIERO_WEIGHTS = _SHARED | {"Glue": 0.01}

PHRASE_WEIGHTS = _SHARED | {
    "Distortion": 0.01,
    "PreviousMonotone": 0.02,
    "PreviousSwap": 0.02,
    "PreviousDiscontinuous": 0.02,
    "NextMonotone": 0.02,
    "NextSwap": 0.02,
    "NextDiscontinuous": 0.02,
}
