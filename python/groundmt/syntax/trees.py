"""Phrase-structure trees."""

from typing import TypeAlias

from groundmt import _native

Tree: TypeAlias = _native.syntax.Tree

MAX_DEPTH = _native.syntax.MAX_DEPTH
ROOT = _native.syntax.ROOT
