"""Restores held-out references of `general-de-en` from their tokens, and counts the exact ones.

python -m benchmarks.restoration
"""

import random

import groundmt as gmt
from groundmt.data.general import load_general_part
from groundmt.training.style import learn_restorer

NEWS = "newstest2020"
# Development used newstest2019, and another seed's sample of the corpus.
SEED = 2
SAMPLE = 2000


def main() -> None:
    tokenize = gmt.Tokenizer()
    pairs = list(gmt.load_general_de_en(without=[NEWS]))
    random.Random(SEED).shuffle(pairs)
    sample, rest = pairs[:SAMPLE], pairs[SAMPLE:]
    print("| Into | Held out | Lines | Tokens | Simple | Restored | Hasty |")
    print("|---|---|---|---|---|---|---|")
    for language, order in ("English", 1), ("German", -1):
        tests = {"sample": sample, NEWS: list(load_general_part(NEWS))}
        held = {pair[::order][1] for test in tests.values() for pair in test}
        text = gmt.ParallelText.from_pairs(p[::order] for p in rest if p[::order][1] not in held)
        model = gmt.Model(gmt.Decoder([]), tokenize, restorer=learn_restorer(text, tokenize))
        for name, test in tests.items():
            print(f"| {language} | {name} | {_row(model, [pair[::order] for pair in test])} |")


def _row(model: gmt.Model, pairs: list[tuple[str, str]]) -> str:
    exact, questions = [0, 0, 0], []
    for source, target in pairs:
        tokens = model.tokenizer(target)
        simple = tokens.capitalize() + (source[-1] if source[-1] in ".?!" else "")
        restored = model.readable(source, tokens)
        for column, text in enumerate([tokens, simple, restored]):
            exact[column] += text == " ".join(target.split())
        if source.endswith("?"):
            questions.append(model.readable(source[:-1].upper(), tokens) == restored)
    shares = " | ".join(f"{100 * count / len(pairs):.1f}%" for count in exact)
    return f"{len(pairs)} | {shares} | {sum(questions)} of {len(questions)}"


if __name__ == "__main__":
    main()
