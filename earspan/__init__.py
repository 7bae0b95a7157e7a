"""Earspan measures how broadly people listen, and whether recommendations narrow them."""

from importlib import import_module
from typing import TYPE_CHECKING

from earspan.errors import EarspanError

if TYPE_CHECKING:
    from earspan.api import WalkDiversity, gs_score, walk_diversity
    from earspan.orchestration.definitions import definitions
    from earspan.warehouse import connect

__all__ = ["EarspanError", "WalkDiversity", "connect", "definitions", "gs_score", "walk_diversity"]

# Loaded on first use, since every command imports this package.
_MODULE_OF = {
    "WalkDiversity": "api",
    "connect": "warehouse",
    "definitions": "orchestration.definitions",
    "gs_score": "api",
    "walk_diversity": "api",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'earspan' has no attribute {name!r}")
        return getattr(import_module(f"earspan.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
