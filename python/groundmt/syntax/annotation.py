"""Splits a treebank's categories by their context, after Klein and Manning (2003).

The splits that name English words or Penn labels do nothing to other treebanks.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from groundmt.syntax.lexicon import Spelling, spellings
from groundmt.syntax.trees import ROOT, Tree

_BE = ("be", "am", "is", "are", "was", "were", "been", "being", "'m", "'re", "'s")
_AUXILIARIES = {
    **dict.fromkeys(_BE, "be"),
    **dict.fromkeys(("have", "has", "had", "having", "'ve"), "have"),
    **dict.fromkeys(("do", "does", "did"), "do"),
}
_OWN_TAGS = {"but": "but", "&": "&", "?": "?", "not": "not", "n't": "not"}
_VERB_FORMS = {
    **dict.fromkeys(("VBD", "VBP", "VBZ", "MD"), "finite"),
    **{tag: tag for tag in ("VB", "VBG", "VBN", "TO")},
}


class Tag(NamedTuple):
    label: str | None
    """None above a word that had no tag."""
    symbol: str
    spelling: Spelling


class Phrase(NamedTuple):
    label: str
    kind: str
    """The label, split by what is inside the phrase."""
    symbol: str
    """The kind, split by the parent's label."""
    children: Sequence["Phrase | Tag"]
    head: int
    head_tag: str | None
    has_verb: bool
    unary_height: int


def annotated(tree: Tree) -> Iterator[Phrase | Tag]:
    """The nodes of a tree whose root is `ROOT`, from the bottom up."""
    nodes, words = tree.nodes(), list(spellings(tree.words))
    labels = [label for label, *_ in tree.cleaned().nodes()]
    parents = {child: node for node, (_, children, *_) in enumerate(nodes) for child in children}
    done: dict[int, Phrase | Tag] = {}
    for node in reversed(range(len(nodes))):
        full_label, children, head, start, _ = nodes[node]
        label, parent = labels[node], parents.get(node, 0)
        is_only_child = len(nodes[parent][1]) == 1
        if head is None:
            done[node] = Tag(None, "untagged word", words[start])
            if parent and is_only_child:
                continue
        elif node and children == [head] and not nodes[head][1]:
            context = labels[parent], labels[parents.get(parent, 0)]
            marks = _tag_marks(label, words[start].form, *context, is_only_child)
            done[node] = Tag(label, " ".join([label, *marks, "in", context[0]]), words[start])
        else:
            below = [done[child] for child in children]
            phrase = _phrase(label, full_label.split("-")[1:], below, children.index(head))
            symbol = f"{phrase.kind} under {labels[parent]}" if node else ROOT
            done[node] = phrase._replace(symbol=symbol, kind=phrase.kind if node else "the root")
        yield done[node]


def _tag_marks(tag: str, form: str, parent: str, grandparent: str, is_only: bool) -> Iterator[str]:
    if form in _OWN_TAGS:
        yield _OWN_TAGS[form]
    if tag.startswith("VB") and form in _AUXILIARIES:
        yield _AUXILIARIES[form]
    if tag == "IN" and parent in ("PP", "SBAR"):
        yield grandparent
    if tag in ("DT", "RB") and is_only:
        yield "alone"


def _phrase(
    label: str, functions: Sequence[str], children: Sequence[Phrase | Tag], head: int
) -> Phrase:
    first, own = children[0], children[head]
    head_tag = own.head_tag if isinstance(own, Phrase) else own.label
    has_verb = any(
        c.has_verb if isinstance(c, Phrase) else c.label in _VERB_FORMS for c in children
    )
    # With its height in each symbol of a unary chain, the rules cannot form a cycle.
    height = first.unary_height + 1 if len(children) == 1 and isinstance(first, Phrase) else 0
    marks = {
        f"unary{height}": height > 0,
        "subject": "SBJ" in functions,
        "temporal": label == "NP" and "TMP" in functions,
        "possessive": label == "NP" and children[-1].label == "POS",
        "name": label == "NP" and head_tag in ("NNP", "NNPS"),
        _VERB_FORMS.get(head_tag or "", "verbless"): label in ("S", "VP"),
        "verb": has_verb and label not in ("S", "VP"),
        f"from{first.label}": label == "SBAR" and first.label in ("S", "IN", "WHNP"),
    }
    kind = " ".join([label, *(mark for mark, applies in marks.items() if applies)])
    return Phrase(label, kind, kind, children, head, head_tag, has_verb, height)
