"""Knowing that a run would do nothing, without loading Dagster or opening a database."""

from pathlib import Path

from earspan.fingerprint import code_fingerprint, file_fingerprint, fingerprint
from earspan.project import Project
from earspan.sources.arrivals import file_versions


def inputs_key(project: Project) -> str:
    """Changes with the code, the settings, a suite or any source file."""
    settings = project.settings.model_dump(exclude={"cluster", "memory_limit"})
    suites = {file.name: file_fingerprint(file) for file in project.suite_files()}
    return fingerprint(code_fingerprint(), settings, suites, file_versions(project))


def remember(project: Project, inputs: str) -> None:
    """After a run from these inputs has published, left nothing behind and closed its database."""
    project.keep(_stamp(project), f"{inputs} {_outputs_key(project)}".encode())


def forget(project: Project) -> None:
    _stamp(project).unlink(missing_ok=True)


def has_loaded(project: Project, inputs: str) -> bool:
    return _stamped(project)[:1] == [inputs]


def is_up_to_date(project: Project) -> bool:
    return _stamped(project) == [inputs_key(project), _outputs_key(project)] and not any(
        project.running.glob("*")
    )


def _stamp(project: Project) -> Path:
    return project.state / "up_to_date"


def _stamped(project: Project) -> list[str]:
    try:
        return _stamp(project).read_text(encoding="utf-8").split()
    except FileNotFoundError:
        return []


def _outputs_key(project: Project) -> str:
    """Changes if anyone else has written or removed what a run leaves."""
    state = [file for file in project.state.glob("*.*") if file.suffix != ".lock"]
    files = [*state, *project.root.glob(f"{project.warehouse.name}*"), project.report]
    stats = {file.name: file.stat() for file in files if file.is_file()}
    return fingerprint(
        {name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()},
        (project.state / "dagster").is_dir(),
    )
