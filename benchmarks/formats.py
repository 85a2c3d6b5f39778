"""Our models in the peers' formats. Converting is never on the clock."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import groundmt as gmt
from benchmarks.inputs import Corpus, Workload, cached
from benchmarks.measure import Runner
from groundmt import _native
from groundmt.data.files import iter_lines, read_text, replacing, write_lines
from groundmt.translation.moses import write_phrase_table

_SEARCH = gmt.SearchSettings()
_REORDERING = _native.grammar.REORDERING_FEATURES
_CDEC_SPARSE_FEATURES = (
    "RuleIdentityFeatures",
    "RuleSourceBigramFeatures",
    "RuleTargetBigramFeatures",
    "RuleShape",
)
# Moses2 takes the logarithm of each column. Dividing by this keeps exp(99) within a float.
_SCALE = 10
# The source sides that Moses2 prepares while it loads. Fewer made it slower on every input.
_MOSES_CACHE = 50_000
_FACTORS = "input-factor=0 output-factor=0"


def kenlm_binary(run: Runner, corpus: Corpus) -> Path:
    """The probing structure, KenLM's fastest."""

    def write(path: Path) -> None:
        with replacing(path) as scratch:
            run.measure("build_binary", run.peer("build_binary", corpus.arpa, scratch), once=True)

    return cached(corpus.folder / "lm.kenlm", write)


def cdec_command(run: Runner, workload: Workload, *options: object, sparse: bool = False) -> str:
    features = ["WordPenalty", f"KLanguageModel {kenlm_binary(run, workload.corpus)}"]
    features += _CDEC_SPARSE_FEATURES if sparse else []
    configuration = workload.folder / ("sparse.ini" if sparse else "cdec.ini")
    settings = [
        "formalism=scfg",
        "add_pass_through_rules=true",
        f"scfg_max_span_limit={_SEARCH.max_span}",
        "intersection_strategy=cube_pruning",
        f"cubepruning_pop_limit={_SEARCH.pop_limit}",
    ]
    write_lines(configuration, settings + [f"feature_function={name}" for name in features])
    files = "-c", configuration, "-w", workload.weights, "-g", workload.grammar
    return run.peer("cdec", *files, "--quiet", *options, stdin=workload.sources)


def moses_configuration(run: Runner, workload: Workload) -> Path:
    """A Moses2 system that gives each derivation the score that cdec gives it."""
    return cached(workload.folder / "moses/moses.ini", lambda path: _convert(run, workload, path))


def _convert(run: Runner, workload: Workload, path: Path) -> None:
    folder, weights = path.parent, gmt.Weights.load(workload.weights)
    rules = [*gmt.Grammar.load(workload.grammar)]
    rules += [gmt.Rule(word, word, {"PassThrough": 1}) for word in _words(workload)]
    columns = sorted({name for rule in rules for name in rule.features} | {"LanguageModel_OOV"})
    lm = gmt.LanguageModel.load(workload.corpus.lm)
    write_lines(folder / "rules", _moses_rules(rules, columns, lm))
    options = "--scfg", "--log-prob", "--num-scores", len(columns), "--max-cache-size", _MOSES_CACHE
    files = "--input-pt", folder / "rules", "--output-dir", folder / "table"
    run.measure("CreateProbingPT", run.peer("CreateProbingPT", *options, *files), once=True)

    # The columns are Glue, and a refund of the word penalty on <s> and </s>. Moses2 also charges
    # for gluing the first phrase, which the rule for <s> refunds.
    glue = [
        f"<s> [X] ||| <s> [S] ||| {1 / math.e} {math.e} ||| 0-0",
        f"[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 {math.e} ||| 0-0 1-1",
        f"[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| {math.e} 1 ||| 0-0 1-1",
    ]
    write_lines(folder / "glue", glue)

    word_penalty = weights["WordPenalty"] / math.log(10)
    sections = {
        "input-factors": [0],
        "search-algorithm": [3],
        "mapping": ["0 T 0", "1 T 1"],
        "max-chart-span": [_SEARCH.max_span, 100_000],
        "cube-pruning-pop-limit": [_SEARCH.pop_limit],
        "stack": [_SEARCH.pop_limit],
        "non-terminals": ["X"],
        "feature": [
            "UnknownWordPenalty",
            "WordPenalty",
            f"ProbingPT name=TM num-features={len(columns)} path={folder}/table {_FACTORS} "
            "table-limit=0",
            f"PhraseDictionaryMemory name=Glue num-features=2 path={folder}/glue {_FACTORS}",
            f"KENLM name=LM factor=0 path={kenlm_binary(run, workload.corpus)}",
        ],
        "weight": [
            "UnknownWordPenalty0= 1",
            f"WordPenalty0= {word_penalty}",
            f"TM= {' '.join(str(weights[name] * _SCALE) for name in columns)}",
            f"Glue= {weights['Glue']} {word_penalty}",
            f"LM= {weights['LanguageModel'] / math.log(10)}",
        ],
    }
    _write_sections(path, sections)


def phrase_table(workload: Workload, phrases: gmt.Extractor, *, for_moses: bool) -> gmt.Grammar:
    """The input's phrase pairs, and one that copies each word.

    Moses2 has no feature for words that the language model lacks, so its table counts them. Only
    copied words can be such, as the language model has seen the other pairs' corpus.
    """
    lm = gmt.LanguageModel.load(workload.corpus.lm)
    copying = {"PassThrough": 1} | dict.fromkeys(_REORDERING, 0)
    copies = gmt.Grammar(
        gmt.Rule(word, word, copying | ({"LanguageModel_OOV": word not in lm} if for_moses else {}))
        for word in _words(workload)
    )
    return gmt.Grammar.parse(f"{phrases.rules_for(iter_lines(workload.sources))}{copies}")


def write_moses_phrase_system(
    run: Runner, workload: Workload, table: gmt.Grammar, weights: Mapping[str, float], path: Path
) -> None:
    """A phrase-based Moses2 system that gives each derivation the score that we give it."""
    folder = path.parent
    columns = write_phrase_table(table, folder / "phrases", escapes=False)
    counts = "--num-scores", len(columns), "--num-lex-scores", len(_REORDERING)
    options = "--log-prob", "--max-cache-size", _MOSES_CACHE, *counts
    files = "--input-pt", folder / "phrases", "--output-dir", folder / "table"
    run.measure("CreateProbingPT", run.peer("CreateProbingPT", *options, *files), once=True)

    def of(*names: str, divisor: float = 1) -> str:
        return " ".join(str(weights.get(name, 0) / divisor) for name in names)

    sections = {
        "input-factors": [0],
        "mapping": ["0 T 0"],
        "distortion-limit": [_SEARCH.reordering_limit],
        "feature": [
            "UnknownWordPenalty",
            "WordPenalty",
            "PhrasePenalty",
            "Distortion",
            f"ProbingPT name=TM num-features={len(columns)} path={folder}/table {_FACTORS} "
            f"table-limit={_SEARCH.table_limit}",
            f"LexicalReordering name=Reordering num-features={len(_REORDERING)} "
            f"type=wbe-msd-bidirectional-fe-allff property-index=0 {_FACTORS}",
            f"KENLM name=LM factor=0 path={kenlm_binary(run, workload.corpus)}",
        ],
        "weight": [
            "UnknownWordPenalty0= 1",
            f"WordPenalty0= {of('WordPenalty', divisor=math.log(10))}",
            f"PhrasePenalty0= {of('PhrasePenalty')}",
            f"Distortion0= {of('Distortion')}",
            f"TM= {of(*columns)}",
            f"Reordering= {of(*_REORDERING)}",
            f"LM= {of('LanguageModel', divisor=math.log(10))}",
        ],
    }
    _write_sections(path, sections)


def _words(workload: Workload) -> list[str]:
    return sorted(set(read_text(workload.sources).split()))


def _write_sections(path: Path, sections: Mapping[str, Any]) -> None:
    write_lines(path, (str(x) for name, lines in sections.items() for x in (f"[{name}]", *lines)))


def _moses_rules(
    rules: Sequence[gmt.Rule], columns: Sequence[str], lm: gmt.LanguageModel
) -> Iterator[str]:
    # The counts only rank source sides for the cache.
    counts: dict[tuple[str | gmt.Gap, ...], int] = {}
    for rule in rules:
        count = round(10 ** rule.features.get("SampleCountF", 0) - 1)
        counts[rule.source] = max(counts.get(rule.source, 1), count)
    for rule in rules:
        unknown = sum(isinstance(word, str) and word not in lm for word in rule.target)
        features = rule.features | {"LanguageModel_OOV": unknown}
        scores = " ".join(f"{math.exp(features.get(name, 0) / _SCALE):.9g}" for name in columns)
        links = " ".join(
            f"{position}-{rule.target.index(symbol)}"
            for position, symbol in enumerate(rule.source)
            if isinstance(symbol, gmt.Gap)
        )
        source, target = (
            " ".join(symbol if isinstance(symbol, str) else "[X][X]" for symbol in side)
            for side in (rule.source, rule.target)
        )
        fields = f"{source} [X]", f"{target} [X]", scores, links or "0-0"
        yield " ||| ".join([*fields, f"1 {counts[rule.source]} 1"])
