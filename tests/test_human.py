import io
import signal
import sys

import pexpect
import pytest

import groundmt as gmt
from tiny_world import contents, examples_with, general_model

EXAMPLES = examples_with("erhebung", "elevation", ["groß", "alt"]) + examples_with(
    "gipfel", "summit", ["groß", "neu"]
)
COMMAND = "adapt model --source de --task human --epochs 2 --kbest 50 --threads 1 --out"
QUESTION = r"Source: +(.*?)\r\nTranslation: (.*?)\r\nIs it good\?[^:]*: "


def ask(typed, source="Quelle", translation="text"):
    screen = io.StringIO()
    verdict = gmt.HumanTask(io.StringIO(typed), screen)(gmt.Example(source), translation)
    return verdict, screen.getvalue()


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("y\n", True),
        (" YES \r\n", True),
        ("\nperhaps\nn\n", False),
        ("s\n", gmt.Skip()),
        ("c\nNo,  this\n", gmt.Correction("No, this")),
        ("c\nn\n", gmt.Correction("n")),
        ("c\n\ny\n", True),
        ("c\nab\x1b[Dc\nc\nacb\n", gmt.Correction("acb")),
    ],
)
def test_answers_as_people_type_them(typed, verdict):
    assert ask(typed)[0] == verdict


@pytest.mark.parametrize("typed", ["q\n", "", "c\n"])
def test_quitting_and_the_end_of_input_stop_the_questions(typed):
    with pytest.raises(gmt.StopAsking):
        ask(typed)


def test_text_stays_text():
    _, shown = ask("y\n", "a\x1b[2J\rb\nc", "[bold]{x} %s \x9b1m \u202eß")
    assert r"a\x1b[2J\rb\nc" in shown
    assert r"[bold]{x} %s \x9b1m \u202eß" in shown


@pytest.mark.parametrize(("key", "each"), [("n", 3), ("s", 1)])
def test_a_sentence_gets_few_questions(key, each):
    screen = io.StringIO()
    gmt.adapt(general_model(), EXAMPLES, gmt.HumanTask(io.StringIO(f"{key}\n" * 99), screen))
    assert [screen.getvalue().count(example.source) for example in EXAMPLES] == [each] * 4


def test_answers_outlast_a_change_of_references(tmp_path):
    for example in gmt.Example("a"), gmt.Example("a", reference="b"):
        task = gmt.HumanTask(io.StringIO("n\n" if example.reference else "y\n"), io.StringIO())
        assert gmt.Judge(task, cache=tmp_path / "c").verdicts(example, ["x"]) == [True]


def sitting(out, killed_after=None):
    """Answers at a terminal, and gives the questions that it answered."""
    right, answered = {example.source: example.answer for example in EXAMPLES}, []
    arguments = ["-m", "groundmt", *COMMAND.split(), out]
    with pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=120) as child:
        child.delaybeforesend, child.logfile_read = None, (screen := io.StringIO())
        while child.expect([QUESTION, pexpect.EOF]) == 0:
            if len(answered) == killed_after:
                child.kill(signal.SIGKILL)
                break
            source, translation = child.match.groups()
            answered.append((source, translation))
            if "gipfel" in source:
                child.sendline("c")
                child.expect("Correction")
                child.sendline(right[source])
            else:
                child.sendline("y" if translation == right[source] else "n")
        child.wait()
    assert child.exitstatus == (0 if killed_after is None else None), screen.getvalue()
    assert "\x1b" not in screen.getvalue()
    return answered


def test_at_a_terminal_a_killed_sitting_resumes_and_replays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    general_model().save("model")
    (tmp_path / "de").write_text("".join(f"{e.source}\n" for e in EXAMPLES), encoding="utf-8")
    whole = sitting("whole")
    before = sitting("out", killed_after=3)
    assert not (tmp_path / "out").exists()
    assert len(before) == 3 < len(whole)
    assert before + sitting("out") == whole
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
    assert sitting("out") == []
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
    assert gmt.load("out").translate("der gipfel ist alt") == "the summit is old"
