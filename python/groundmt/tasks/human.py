"""A person at the terminal judges the translations."""

import re
import sys
from typing import TextIO

from groundmt.learning.feedback import Correction, Example, Skip, StopAsking, Verdict

_PROMPT = "Is it good? [y]es [n]o [c]orrect it [s]kip the sentence [q]uit and learn: "
_VERDICTS: dict[str, Verdict] = {"yes": True, "no": False, "skip": Skip()}
_COMMANDS = {
    spelling: word for word in (*_VERDICTS, "correct", "quit") for spelling in (word, word[0])
}
# What a terminal would act on: controls, line breaks and changes of direction; and broken text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class HumanTask:
    """Feedback from a person. Wrap it in a `Judge` with a `cache`, which keeps the answers."""

    calls_per_example = 3
    task_name = "human"
    reads_source_only = True

    def __init__(self, keyboard: TextIO | None = None, screen: TextIO | None = None) -> None:
        """By default these are standard input and standard error."""
        self._keyboard, self._screen = keyboard or sys.stdin, screen or sys.stderr

    def __call__(self, example: Example, translation: str) -> Verdict:
        self._show(f"\nSource:      {_inert(example.source)}\nTranslation: {_inert(translation)}\n")
        while True:
            command = _COMMANDS.get(self._read(_PROMPT).casefold())
            if command in _VERDICTS:
                return _VERDICTS[command]
            if command == "quit":
                raise StopAsking
            if command is None:
                self._show("Type y, n, c, s or q, and then Enter.\n")
            elif _CONTROLS.search(text := self._read("Correction (nothing to go back): ")):
                self._show("That has a control key in it, such as an arrow. Please try again.\n")
            elif text:
                return Correction(text)

    def _read(self, prompt: str) -> str:
        self._show(prompt)
        if not (line := self._keyboard.readline()):
            self._show("\n")
            raise StopAsking
        return " ".join(line.lstrip("\ufeff").split())

    def _show(self, text: str) -> None:
        self._screen.write(text)
        self._screen.flush()


def _inert(text: str) -> str:
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
