"""Names a task and an example by everything that a verdict can be seen to depend on.

Where in doubt a name changes, or is refused: a cache that misses costs calls, but one that serves
another task's verdicts spoils a model without a sign.
"""

from functools import partial

from groundmt.errors import InputError
from groundmt.learning.deep_digest import deep_digest, short_hash
from groundmt.learning.feedback import Example, batched


def task_name(feedback: object, name: str | None = None) -> str:
    """The feedback's own `task_name`, or else its name and a digest of what it refers to."""
    if own := getattr(feedback, "task_name", None):
        return str(own)
    function = feedback.approve_all if isinstance(feedback, batched) else feedback
    function = function.func if isinstance(function, partial) else function
    name = name or getattr(function, "__qualname__", type(function).__qualname__)
    try:
        return f"{name}@{deep_digest(feedback, getattr(function, '__module__', None))}"
    except InputError as error:
        raise InputError(
            f"{name} {error}, so a cache cannot tell when the task changes. Name the task "
            "(`name=`, or --task-name), and choose a new name whenever its verdicts may change"
        ) from None


def example_key(example: Example) -> str:
    try:
        answer = deep_digest(example.answer)
    except InputError as error:
        raise InputError(
            f"cannot cache verdicts on {example.source!r}: its answer {error}"
        ) from None
    return short_hash(example.source, answer, example.references())
