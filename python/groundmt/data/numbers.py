"""Numbers as people and spreadsheets write them."""

import math
import re

_GROUP_MARKS = "'’ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_OTHER_MARK = {".": ",", ",": "."}
# A leading zero marks a code, such as the postcode 01067.
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{other}{_GROUP_MARKS}][0-9]{{3}})+"
        rf"|(?=[.][0-9]))(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]{{1,3}})?"
    )
    for mark, other in _OTHER_MARK.items()
}
_MAX_CHARACTERS = 40
# Japanese and Chinese keyboards type full-width digits.
_ASCII = str.maketrans("０１２３４５６７８９．，－\N{MINUS SIGN}", "0123456789.,--")


def readings(text: str) -> dict[str, int | float]:
    """The number that a text is under each decimal mark: `1,5` has one reading, `1,500` two."""
    text = text.strip().translate(_ASCII)
    found: dict[str, int | float] = {}
    for mark, pattern in _NUMBER.items():
        if len(text) <= _MAX_CHARACTERS and pattern.fullmatch(text):
            plain = re.sub(f"[{_OTHER_MARK[mark]}{_GROUP_MARKS}]", "", text).replace(mark, ".")
            number = int(plain) if plain.lstrip("-+").isdigit() else float(plain)
            if math.isfinite(number):
                found[mark] = number
    return found
