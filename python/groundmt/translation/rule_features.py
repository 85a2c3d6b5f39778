"""Users' own features of rules, written as Python functions."""

import marshal
from collections.abc import Callable, Sequence
from threading import RLock
from typing import Self

from groundmt._native import grammar as _native
from groundmt.errors import InputError
from groundmt.translation.grammar import Rule
from groundmt.translation.weights import LARGEST_VALUE

RuleFunction = Callable[[Rule], float]


class RuleFeature:
    """Calls the function once for each rule, and on one thread at a time."""

    def __init__(self, name: str, function: RuleFunction) -> None:
        if not isinstance(name, str) or name.split() != [name] or "=" in name:
            raise InputError(f"a feature's name is one word without `=`, not {name!r}")
        if not callable(function):
            raise InputError(f"the rule feature {name} is {function!r:.40}, not a function")
        self.name, self.function = name, function
        self._known: dict[int, float] = {}
        self._lock = RLock()

    def __call__(self, rules: Sequence["_native.PlainRule"]) -> list[float]:
        with self._lock:
            return list(map(self._value, rules))

    def __reduce__(self) -> tuple[type[Self], tuple[str, RuleFunction]]:
        return type(self), (self.name, self.function)

    def _value(self, plain: "_native.PlainRule") -> float:
        # A 64-bit hash takes a tenth of the rule's memory. From version 3 on, marshal's bytes
        # would also depend on which objects are shared.
        key = hash(marshal.dumps(plain, 2))  # type: ignore[arg-type]
        if key not in self._known:
            self._known[key] = self._checked(Rule.from_plain(plain))
        return self._known[key]

    def _checked(self, rule: Rule) -> float:
        try:
            value = self.function(rule)
        except Exception as error:
            problem = f"raised {type(error).__name__}: {error}"
            raise InputError(f"the rule feature {self.name} {problem}, on {rule}") from error
        # numpy's booleans are no `numbers.Real`.
        if not hasattr(value, "__float__") or not abs(value) <= LARGEST_VALUE:
            problem = f"gave {value!r:.40}, not a finite number within ±{LARGEST_VALUE:g}"
            raise InputError(f"the rule feature {self.name} {problem}, on {rule}")
        return float(value)
