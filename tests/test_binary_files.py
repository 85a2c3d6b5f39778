"""What holds for every binary file: language models, grammars and rule indexes."""

import pickle
import random
from contextlib import suppress

import pytest
from xxhash import xxh3_64_intdigest

import groundmt as gmt

MAKERS = {
    "lm": lambda: gmt.LanguageModel.train(["the river is long", "the lake is deep"], 3),
    "grammar": lambda: gmt.Grammar(["[X] ||| a [X,1] b ||| [1] c ||| f=1 g=2 ||| 0-1"]),
    "index": lambda: gmt.Extractor(["a b"], ["c d"], [[(0, 1), (1, 0)]], features="standard"),
}


@pytest.fixture(params=MAKERS)
def stored(request, tmp_path):
    part = MAKERS[request.param]()
    part.save(tmp_path / "part.bin")
    return type(part), (tmp_path / "part.bin").read_bytes()


def load(kind, content, folder):
    (folder / "other.bin").unlink(missing_ok=True)
    (folder / "other.bin").write_bytes(content)
    return kind.load(folder / "other.bin")


def test_a_flipped_bit_or_a_cut_is_refused_wherever_it_is(stored, tmp_path):
    kind, content = stored
    for at in [*range(8, len(content), 13), len(content) - 1]:
        flipped = content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :]
        for damaged in flipped, content[:at], content + bytes(at):
            with pytest.raises(gmt.ModelError, match=r"other\.bin: "):
                load(kind, damaged, tmp_path)


def translate(rules, lm):
    for search in "chart", "stacks":
        decoder = gmt.Decoder(rules, lm, {"LanguageModel": 1}, gmt.SearchSettings(search=search))
        decoder.kbest("a b z a a b", 5).cdec_lines(0)


USES = {
    gmt.LanguageModel: [
        lambda lm: lm.score("the river is not long"),
        lambda lm: list(lm.native.arpa(1)),
        lambda lm: translate(gmt.Grammar([gmt.Rule("a", "the river"), gmt.Rule("b", "is")]), lm),
    ],
    gmt.Grammar: [list, str, lambda grammar: translate(grammar, MAKERS["lm"]())],
    gmt.Extractor: [
        lambda index: list(index.rules_for("a b a")),
        lambda index: list(index.stream_all_rules()),
        lambda index: translate(index, MAKERS["lm"]()),
    ],
}


def test_an_altered_file_with_a_new_checksum_gives_no_panic(stored, tmp_path, capfd):
    kind, content = stored
    generator, opened = random.Random(0), 0
    for at in range(24, len(content) - 11, 4):
        if not any(content[at - 4 : at + 8]):
            continue
        number = generator.choice([0, 1, 2, 7, 2**31 - 1, 2**32 - 1])
        altered = content[:at] + number.to_bytes(4, "little") + content[at + 4 : -8]
        with suppress(gmt.ModelError):
            part = load(kind, altered + xxh3_64_intdigest(altered).to_bytes(8, "little"), tmp_path)
            opened += 1
            for use in USES[kind]:
                with suppress(gmt.GroundmtError):
                    use(part)
    assert opened
    assert capfd.readouterr().err == ""


def test_damage_far_into_a_file_is_found(tmp_path):
    gmt.LanguageModel.train(map(str, range(100_000)), 2).save(tmp_path / "lm")
    content = bytearray((tmp_path / "lm").read_bytes())
    assert "99999" in load(gmt.LanguageModel, content, tmp_path)
    content[-100_000] ^= 1
    with pytest.raises(gmt.ModelError, match="checksum"):
        load(gmt.LanguageModel, content, tmp_path)


def test_a_later_format_is_told_from_damage(stored, tmp_path):
    kind, content = stored
    with pytest.raises(gmt.ModelError, match="format version 99"):
        load(kind, content[:16] + bytes([99]) + content[17:], tmp_path)


def test_pickling_keeps_every_byte(stored, tmp_path):
    kind, content = stored
    pickle.loads(pickle.dumps(load(kind, content, tmp_path))).save(tmp_path / "again.bin")
    assert (tmp_path / "again.bin").read_bytes() == content


def test_a_file_is_known_by_its_content_whatever_its_name(stored, tmp_path):
    kind, content = stored
    (tmp_path / "renamed").write_bytes(content)
    kind.load(tmp_path / "renamed").save(tmp_path / "AGAIN.BIN")
    assert (tmp_path / "AGAIN.BIN").read_bytes() == content
