"""`earspan exclude`: editing the lists in earspan.toml, and nothing else in it."""

from collections.abc import Mapping, Sequence

import tomlkit

from earspan.errors import EarspanError
from earspan.project import Project


def change_exclusions(project: Project, names: Mapping[str, Sequence[str]], undo: bool) -> None:
    names = {kind: changes for kind, changes in names.items() if changes}
    if not names:
        return
    with project.editing_settings(*(f"exclude.{kind}" for kind in names)) as document:
        section = document.setdefault("exclude", tomlkit.table())
        for kind, changes in names.items():
            listed: list[str] = list(section.get(kind, ()))
            if undo and (absent := [name for name in changes if name not in listed]):
                raise EarspanError(
                    f"{absent[0]} is not in exclude.{kind}: {', '.join(listed) or 'empty'}."
                )
            kept = [name for name in listed if name not in changes]
            section[kind] = kept if undo else [*kept, *dict.fromkeys(changes)]
