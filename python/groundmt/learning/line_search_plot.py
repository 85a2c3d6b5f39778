"""A line search as a picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from groundmt.errors import InputError

if TYPE_CHECKING:
    from groundmt.learning.line_search import LineSearch


def plot(
    search: "LineSearch", sentences: Sequence[int], steps: tuple[float, float] | None
) -> Figure:
    if missing := [n for n in sentences if not 0 <= n < len(search.lines)]:
        raise InputError(f"the sentences are 0 to {len(search.lines) - 1}, without {missing[0]}")
    left, right = steps or _interesting_steps(search)
    if not -np.inf < left < right < np.inf:
        raise InputError(f"steps must be two finite numbers, the lower first, not {steps}")
    figure = Figure(figsize=(7, 2.2 * (len(sentences) + 1)), layout="constrained")
    *panels, bottom = figure.subplots(len(sentences) + 1, sharex=True, squeeze=False)[:, 0]
    for panel, sentence in zip(panels, sentences, strict=True):
        _draw_envelope(panel, search, sentence, left, right)

    shown = [part for part in search.surface if part.start < right and part.end > left]
    edges = [left, *(part.start for part in shown[1:]), right]
    bottom.stairs([part.score for part in shown], edges, baseline=None, color="black", linewidth=2)
    label = f"step {search.step:.4g}, score {search.score:.4g}"
    bottom.plot(search.step, search.score, "o", color="crimson", label=label)
    bottom.set(xlabel="Step", ylabel="Score", xlim=(left, right))
    bottom.set_title("Error surface", loc="left")
    bottom.legend()
    for panel in figure.axes:
        panel.axvline(search.step, color="crimson", linestyle=":")
    return figure


def _draw_envelope(
    panel: Axes, search: "LineSearch", sentence: int, left: float, right: float
) -> None:
    intercepts, slopes = search.lines[sentence].T
    panel.plot([left, right], intercepts + np.outer([left, right], slopes), color="0.8")
    for start, end, candidate, intercept, slope in search.envelopes[sentence]:
        if start < right and end > left:
            ends = np.clip([start, end], left, right)
            (line,) = panel.plot(ends, intercept + ends * slope, linewidth=2.5)
            middle = ends.mean(), intercept + ends.mean() * slope
            panel.annotate(
                str(candidate), middle, (0, 8), textcoords="offset points", color=line.get_color()
            )
    panel.margins(y=0.15)
    panel.set_ylabel("Model score")
    panel.set_title(f"Sentence {sentence}: the best candidate", loc="left")


def _interesting_steps(search: "LineSearch") -> tuple[float, float]:
    """Step 0, the best step and most corners: a few of those lie very far out."""
    corners = sorted(part.start for envelope in search.envelopes for part in envelope[1:])
    outliers = len(corners) // 10
    steps = [0, search.step, *corners[outliers : len(corners) - outliers]]
    margin = (max(steps) - min(steps)) / 4 or 1
    return min(steps) - margin, max(steps) + margin
