"""NLmaps (Haas and Riezler 2016): questions about OpenStreetMap."""

from groundmt.data import sets
from groundmt.data.files import read_lines
from groundmt.data.questions import QuestionSet, join_splits


def load_nlmaps() -> QuestionSet:
    """1,500 training and 880 test questions in German and English. There is no database."""
    folder = sets.get("nlmaps")
    train, test = (
        [read_lines(folder / f"nlmaps.{split}.{side}") for side in ("de", "en", "mrl")]
        for split in ("train", "test")
    )
    return join_splits(train, test, "nlmaps")
