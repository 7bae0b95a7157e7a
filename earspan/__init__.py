"""Earspan measures how broadly people listen, and whether recommendations narrow them."""

from importlib import import_module
from typing import TYPE_CHECKING

from earspan.errors import EarspanError

if TYPE_CHECKING:
    from earspan.api import (
        WalkDiversity,
        channel_gap,
        gs_score,
        stability,
        train_vectors,
        walk_diversity,
    )
    from earspan.orchestration.definitions import definitions
    from earspan.warehouse import connect

__all__ = [
    "EarspanError",
    "WalkDiversity",
    "channel_gap",
    "connect",
    "definitions",
    "gs_score",
    "stability",
    "train_vectors",
    "walk_diversity",
]

# Loaded on first use, since every command imports this package.
_MODULE_OF = {"connect": "warehouse", "definitions": "orchestration.definitions"}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'earspan' has no attribute {name!r}")
        return getattr(import_module(f"earspan.{_MODULE_OF.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
