"""Spelling normalisation with the `characters` tokenizer.

    python examples/old_spelling.py [TRAINING_LINES]

The modern text is the English side of `small-enja` (Yusuke Oda, from the Tanaka Corpus). The old
spelling is generated from it by the model-written rules below, each applied at random. It imitates
print of about 1600, and is more regular than real text of that time.
"""

import random
import re
import sys

import groundmt as gmt
from groundmt.data import sets
from groundmt.data.files import read_lines

HABITS = [
    (r"\bu", "v", 0.9),
    (r"(?<=\w)v", "u", 0.9),
    (r"j", "i", 0.9),
    (r"(?<=[^aeiou ])y\b", "ie", 0.6),
    (r"(?<=\w)i(?=[lnm])", "y", 0.3),
    (r"(?<=[aeiou][aeiou][dklmnprt])\b", "e", 0.5),
    (r"(?<=ss)\b", "e", 0.7),
    (r"(?<=\w[au]l)\b", "l", 0.6),
    (r"(?<=\b[hwmb]e)\b", "e", 0.4),
    (r"(?<=\w\w[^e ])ed\b", "'d", 0.4),
    (r"s(?=\w)", "ſ", 0.9),
]


def old_spelling(line, chance):
    for pattern, old, share in HABITS:
        line = re.sub(pattern, lambda m, o=old, s=share: o if chance.random() < s else m[0], line)
    return line


def accuracy(lines, references):
    """The percentages of words and of lines that are right."""
    pairs = list(zip(lines, references, strict=True))
    words = sum(a == b for pair in pairs for a, b in zip(*map(str.split, pair), strict=False))
    total = sum(len(reference.split()) for reference in references)
    return 100 * words / total, 100 * sum(a == b for a, b in pairs) / len(pairs)


def main(training_lines=3000):
    folder, chance = sets.get("small-enja"), random.Random(0)
    modern = read_lines(folder / "train.en")[:training_lines]
    pairs = [(old_spelling(line, chance), line) for line in modern]
    model = gmt.train(pairs, tokenizer="characters")

    seen = set(modern)
    references = [line for line in read_lines(folder / "dev.en") if line not in seen]
    old = [old_spelling(line, chance) for line in references]
    normalised = model.translate(old)
    print(f"{old[0]}\n{normalised[0]}\n")
    scores = {"copying": accuracy(old, references), "model": accuracy(normalised, references)}
    for name, (words, lines) in scores.items():
        print(f"{name}: {words:.1f}% of words and {lines:.1f}% of lines are right")
    return scores


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
