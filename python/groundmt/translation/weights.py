"""Feature weights, and cdec's file format for them."""

from collections.abc import ItemsView, Iterator, Mapping
from typing import Self

from groundmt import _native
from groundmt.data.arguments import checked_kind
from groundmt.data.files import PathLike, read_text, write_lines
from groundmt.errors import InputError

# Scores are sums of 32-bit products, which must stay finite.
LARGEST_VALUE = 1e15


class Weights(Mapping[str, float]):
    """Weights by feature name. A feature that is not named has the weight 0."""

    def __init__(self, weights: Mapping[str, float] | None = None) -> None:
        self._values: dict[str, float]
        self.native: _native.hypergraph.Weights
        if isinstance(weights, Weights):
            self._values, self.native = weights._values.copy(), weights.native.copy()
        else:
            self._values, self.native = {}, _native.hypergraph.Weights()
            self.add({} if weights is None else checked_kind(weights, Mapping, "weights by name"))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read `name value` or `name=value` lines, but for empty ones and `#` comments."""
        weights: dict[str, float] = {}
        for number, line in enumerate(read_text(path).splitlines(), start=1):
            fields = line.split(maxsplit=3)
            if not fields or fields[0].startswith("#"):
                continue
            try:
                name, value = _read_weight(fields)
                if name in weights:
                    raise InputError(f"{name} already has a weight")
                weights[name] = checked_value(name, value)
            except InputError as error:
                raise InputError(f"{path}: line {number}: {error}") from None
        return cls(weights)

    def save(self, path: PathLike) -> None:
        write_lines(path, self.lines())

    def lines(self) -> Iterator[str]:
        """What `save` writes."""
        for name in sorted(self):
            if name.split() != [name] or name.startswith("#") or name.endswith("="):
                raise InputError(f"a weights file cannot hold the feature name {name!r}")
            yield f"{name} {self._values[name]!r}"

    def add(self, changes: Mapping[str, float], scale: float = 1.0) -> None:
        """Add `scale` times `changes` in place. Decoders and models keep copies of their own."""
        current = self._values.get
        changed = {
            name: checked_value(name, current(name, 0.0) + scale * change)
            for name, change in changes.items()
        }
        self.native.update(changed)
        self._values.update(changed)

    def dot(self, features: Mapping[str, float]) -> float:
        return sum(self._values.get(name, 0.0) * value for name, value in features.items())

    def items(self) -> ItemsView[str, float]:
        return self._values.items()

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Weights({self._values})" if len(self) <= 20 else f"<{len(self)} Weights>"

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, float]]]:
        return type(self), (self._values,)


def checked_value(name: str, value: float) -> float:
    if not abs(value) <= LARGEST_VALUE:
        raise InputError(f"{name} is {value}; expected a number within ±{LARGEST_VALUE:g}")
    return float(value)


def _read_weight(fields: list[str]) -> tuple[str, float]:
    try:
        match fields:
            case [name, "=", value] | [name, value]:
                return name.removesuffix("="), float(value)
        (joined,) = fields
        name, value = joined.rsplit("=", 1)
        return name, float(value)
    except ValueError:
        raise InputError(f"expected a name and a number, found {' '.join(fields)!r:.80}") from None
