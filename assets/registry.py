"""Every step. A module of this package takes part by defining `GROUPS`: UI group to its steps."""

import importlib
import pkgutil
from dataclasses import replace
from graphlib import TopologicalSorter

from earspan import assets
from earspan.assets.step import Step

_USE_THE_REGISTRY = (__name__, f"{assets.__name__}.publishing")


def _discover() -> list[tuple[str, Step]]:
    names = (found.name for found in pkgutil.iter_modules(assets.__path__, f"{assets.__name__}."))
    modules = (importlib.import_module(name) for name in names if name not in _USE_THE_REGISTRY)
    return [
        (group, step if _is_one_query(step) else replace(step, module=module.__name__))
        for module in modules
        for group, steps in getattr(module, "GROUPS", {}).items()
        for step in steps
    ]


def _is_one_query(step: Step) -> bool:
    return step.write.__module__ == Step.__module__


def _upstream_first(steps: list[Step]) -> tuple[Step, ...]:
    writer = {table.name: step for step in steps for table in step.tables}
    needs = {step.name: [writer[name].name for name in step.upstream] for step in steps}
    return tuple(writer[name] for name in TopologicalSorter(needs).static_order())


def _without_needing_optional(step: Step) -> Step:
    needed = tuple(name for name in step.reads if name not in OPTIONAL_TABLES)
    if step.optional or needed == step.reads:
        return step
    return replace(step, reads=needed, may_read=_OPTIONAL)


_FOUND = _discover()
_OPTIONAL = tuple(step for _, step in _FOUND if step.optional)
OPTIONAL_TABLES = tuple(table.name for step in _OPTIONAL for table in step.tables)
GROUP_OF = {step.name: group for group, step in _FOUND}
STEPS = _upstream_first([_without_needing_optional(step) for _, step in _FOUND])
TABLES = {table.name: table for step in STEPS for table in step.tables}
