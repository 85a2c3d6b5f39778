"""A rule feature in Python: a penalty where linked words differ in their part of speech.

    python examples/part_of_speech.py

The tags below are model-written and cover only a few words. For real use, fill the two tables with
each word's commonest tag in a tagged corpus.
"""

import groundmt as gmt

GERMAN = {"essen": "noun", "ist": "verb", "gut": "adjective", "das": "determiner"}
ENGLISH = {"eat": "verb", "food": "noun", "is": "verb", "good": "adjective", "the": "determiner"}


def tag_mismatches(rule):
    """The number of the rule's links that join two different tags."""
    tags = ((GERMAN.get(rule.source[i]), ENGLISH.get(rule.target[j])) for i, j in rule.links)
    return sum(None not in pair and pair[0] != pair[1] for pair in tags)


def main():
    rules = gmt.Grammar(
        [
            "[X] ||| das ||| the ||| Count=1 ||| 0-0",
            "[X] ||| essen ||| eat ||| Count=2 ||| 0-0",
            "[X] ||| essen ||| food ||| Count=1 ||| 0-0",
            "[X] ||| ist gut ||| is good ||| Count=1 ||| 0-0 1-1",
        ]
    )
    plain = gmt.Model(gmt.Decoder(rules, weights={"Count": 1, "PassThrough": -1}))
    tagged = plain.with_rule_features({"TagMismatch": tag_mismatches})
    tuned = gmt.tune(tagged, [gmt.Example("Das Essen ist gut", reference="The food is good")])
    print("Without it:", plain.translate("Das Essen"))
    print("With it, tuned:", tuned.translate("Das Essen"))
    return tuned


if __name__ == "__main__":
    main()
