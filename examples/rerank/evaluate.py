"""Cross-validate rerankers on n-best lists for GeoQuery's German training questions.

`evaluate.py` prints the questions. `evaluate.py LISTS` takes lists for them, or for the first few.
"""

import sys

import groundmt as gmt

FOLDS = 5
METHODS = {
    "exec, answers": ({"learner": "exec"}, True),
    "rebol, answers and references": ({"learner": "rebol"}, True),
    "rampion, references": ({"learner": "rampion"}, False),
    "pro, answers": ({"optimizer": "pro"}, True),
    "xbleu, answers": ({"optimizer": "xbleu"}, True),
}


def held_out_choices(lists, examples, feedback, options):
    """A question that occurs twice has both copies in one fold."""
    sources = [" ".join(example.source.split()) for example in examples]
    folds = [sources.index(source) % FOLDS for source in sources]
    rerankers = []
    for fold in range(FOLDS):
        rest = [at for at in range(len(examples)) if folds[at] != fold]
        training = [lists[at] for at in rest], [examples[at] for at in rest]
        rerankers.append(gmt.train_reranker(*training, feedback, **options))
    return [
        rerankers[fold].best([source], [hypotheses])[0]
        for fold, source, hypotheses in zip(folds, sources, lists, strict=True)
    ]


def evaluate(questions, lists):
    english = [questions.references[i] for i in questions.train_ids]
    queries = [questions.queries[i] for i in questions.train_ids]
    parser = gmt.train_parser(english, queries, entities=questions.entities)
    task = gmt.QueryTask(parser, gmt.Database.load(questions.database))
    examples = [
        gmt.Example(questions.sources[i], task.gold(questions.queries[i]), questions.references[i])
        for i in questions.train_ids[: len(lists)]
    ]
    verdicts = [
        task.approve_all(example, [hypothesis.text for hypothesis in hypotheses])
        for example, hypotheses in zip(examples, lists, strict=True)
    ]
    first = [row[0] for row in verdicts]
    print(f"{len(lists)} questions. Right answers by the first hypothesis: {sum(first)}")
    print(f"by any hypothesis: {sum(map(any, verdicts))}")
    for name, (options, uses_task) in METHODS.items():
        choices = held_out_choices(lists, examples, task if uses_task else None, options)
        right = list(map(task, examples, choices))
        won = sum(new > old for new, old in zip(right, first, strict=True))
        print(f"{name}: {sum(right)} (won {won}, lost {sum(first) + won - sum(right)})")


if __name__ == "__main__":
    geoquery = gmt.load_geoquery()
    if sys.argv[1:]:
        evaluate(geoquery, gmt.read_nbest(sys.argv[1]))
    else:
        print(*(geoquery.sources[i] for i in geoquery.train_ids), sep="\n")
