"""Tree-to-string decoding against Travatar, on one thread. Both read the same rules as text."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import groundmt as gmt
from benchmarks.formats import kenlm_binary
from benchmarks.inputs import Workload, cached, cached_lines
from benchmarks.measure import Measurement, Runner, groundmt
from benchmarks.report import Comparison
from benchmarks.rows.decoding import as_good
from benchmarks.suites import Suite
from groundmt.data.files import read_lines, read_text, write_lines
from groundmt.syntax.pcfg import Pcfg
from groundmt.syntax.treebanks import gum
from groundmt.syntax.trees import Tree
from groundmt.translation.syntax_models import TREE_TO_STRING_WEIGHTS
from groundmt.translation.tree_input import tree_input
from groundmt.translation.tree_rules import extract_tree_rules

Parse = Callable[[Sequence[str]], list[Tree]]

WEIGHTS = TREE_TO_STRING_WEIGHTS | {"Rule": 1.0}

# Its cube pruning is the faster, and its incremental search the more accurate.
_TRAVATAR_SEARCHES = {"cp": "Travatar, cube pruning", "inc": "Travatar, incremental"}


def best(run: Runner, suite: Suite) -> Iterator[Comparison]:
    workload = suite.workloads[-1]
    parse = _flat_trees if suite.world == "demo" else _parsed_trees
    folder = workload.folder / "trees"
    folder.mkdir(parents=True, exist_ok=True)
    trees = cached_lines(
        folder / "input", lambda: map(tree_input, parse(read_lines(workload.sources)))
    )
    grammar = cached(folder / "grammar", lambda to: _rules_for(trees, workload, parse).save(to))
    gmt.Weights(WEIGHTS).save(weights := folder / "weights")

    files = "--grammar", grammar, "--lm", workload.corpus.lm, "--weights", weights
    options = "--search", "tree", "--threads", 1, "--kbest", 1
    ours = run.measure("trees command", groundmt("decode", *files, *options, stdin=trees))
    scores = [float(line.split()[-1]) for line in ours.lines()]
    for search, peer in _TRAVATAR_SEARCHES.items():
        theirs = check = None
        if run.has("travatar", "build_binary"):
            theirs, their_scores = _travatar(run, workload, trees, grammar, search)
            check = as_good(scores, their_scores)
        yield Comparison("Tree-to-string, command", workload.name, ours, peer, theirs, 2, check)


def _flat_trees(sentences: Sequence[str]) -> list[Tree]:
    return list(map(Tree.flat, sentences))


def _parsed_trees(sentences: Sequence[str]) -> list[Tree]:
    return _parser().trees(sentences)


@cache
def _parser() -> Pcfg:
    return Pcfg.train(gum().train)


def _rules_for(trees: Path, workload: Workload, parse: Parse) -> gmt.Grammar:
    """The rules that match the input, so that loading is brief.

    Each has its weighted features summed into one, which spares Travatar their vectors.
    """
    corpus, lines = workload.corpus, read_lines(trees)
    sources, targets = read_lines(corpus.sources), read_lines(corpus.targets)
    links = gmt.read_alignments(corpus.links)
    rules = extract_tree_rules(sources, targets, parse(sources), links, side="source")

    # The decoder calls a rule feature for just the rules that match.
    matched: dict[gmt.Rule, None] = {}
    settings = gmt.SearchSettings(search="tree", pop_limit=1)
    noting = {"Matched": lambda rule: matched.setdefault(rule) or 0}
    gmt.Decoder(rules, settings=settings, rule_features=noting).translate(lines, threads=1)
    return gmt.Grammar(
        gmt.Rule(rule.source, rule.target, {"Rule": _score(rule.features)}, rule.label)
        for rule in matched
        if "TreeRule" in rule.features
    )


def _score(features: Mapping[str, float]) -> float:
    return sum(WEIGHTS.get(name, 0) * value for name, value in features.items())


def _travatar(
    run: Runner, workload: Workload, trees: Path, grammar: Path, search: str
) -> tuple[Measurement, list[float]]:
    folder = trees.parent
    rules = [*gmt.Grammar.load(grammar), *set(_implied_rules(read_text(trees).split()))]
    write_lines(table := folder / "travatar.rules", sorted(map(_travatar_line, rules)))
    write_lines(penn := folder / "penn", (line.replace(" )", ")") for line in read_lines(trees)))
    weights = f"rule=1\nlm={WEIGHTS['LanguageModel']}\nlmunk={WEIGHTS['LanguageModel_OOV']}"
    sections = {
        "tm_file": table,
        "lm_file": kenlm_binary(run, workload.corpus),
        "weight_vals": weights,
        "pop_limit": gmt.SearchSettings().pop_limit,
        "search": search,
        "binarize": "none",
        "debug": 0,
        "nbest_out": (scores := folder / f"{search}.nbest"),
    }
    configuration = folder / f"{search}.ini"
    write_lines(configuration, (f"[{name}]\n{value}\n" for name, value in sections.items()))
    script = run.peer("travatar", "-config_file", configuration, stdin=penn)
    measured = run.measure(f"trees Travatar {search}", script)
    return measured, [float(line.split(" ||| ")[2]) for line in read_lines(scores)]


def _implied_rules(tokens: Sequence[str]) -> Iterator[gmt.Rule]:
    """The back-off and pass-through rules that our decoder adds, in the labels of each node."""
    open_nodes: list[tuple[int, list[str]]] = [(0, [])]
    for position, token in enumerate(tokens):
        if token.startswith("("):
            open_nodes[-1][1].append(token[1:])
            open_nodes.append((position, []))
        elif token == ")":
            start, labels = open_nodes.pop()
            node, gaps = tokens[start : position + 1], [*map(gmt.Gap, (1, 2), labels)]
            if len(words := [word for word in node if word[0] not in "()"]) == 1:
                yield gmt.Rule(node, words, {"PassThrough": 1})
            if gaps:
                yield gmt.Rule([node[0], *gaps, ")"], gaps, {"BackOff": 1})
            if len(gaps) == 2:
                yield gmt.Rule([node[0], *gaps, ")"], gaps[::-1], {"BackOff": 1, "BackOffSwap": 1})


def _travatar_line(rule: gmt.Rule) -> str:
    def source(symbol: str | gmt.Gap) -> str:
        if isinstance(symbol, gmt.Gap):
            return f"x{symbol.index - 1}:{symbol.label}"
        return f"{symbol[1:]} (" if symbol[0] == "(" else ")" if symbol == ")" else f'"{symbol}"'

    target = [f"x{s.index - 1}" if isinstance(s, gmt.Gap) else f'"{s}"' for s in rule.target]
    words = sum(isinstance(symbol, str) for symbol in rule.target)
    score = _score(rule.features | {"WordPenalty": -words / math.log(10)})
    return f"{' '.join(map(source, rule.source))} ||| {' '.join(target)} ||| rule={score:.7g}"
