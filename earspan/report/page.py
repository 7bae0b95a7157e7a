"""`report/index.html`: one file that asks the network for nothing."""

import base64
import hashlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from earspan.errors import EarspanError
from earspan.project import Project
from earspan.report import sections
from earspan.report.findings import failed_checks
from earspan.sources.paths import without_account_names
from earspan.sql import files
from earspan.store.database import Connection, records

TEMPLATES = Path(__file__).parent / "templates"
_BUNDLE = """import sys, vl_convert
sys.stdout.buffer.write(vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;").encode())"""


def publish_page(project: Project, db: Connection) -> None:
    """Call it once `table_status` says which tables are behind."""
    page = project.report
    try:
        page.parent.mkdir(exist_ok=True)
        project.keep(page, _render(project, db).encode())
    except OSError as error:
        raise EarspanError(
            f"The tables are published, but {page} cannot be written ({error.strerror}). "
            "Clear the way and run again."
        ) from None


def _render(project: Project, db: Connection) -> str:
    built = "SELECT table_name FROM table_status WHERE table_name = 'report'"
    if not records(db, built):
        return _environment().get_template("unbuilt.html").render(project=project.root.name)
    (facts,) = records(db, files.query("report/page"))
    rows = records(db, "FROM report ORDER BY position")
    scripts = [_template_text("report.js")]
    if any(row["spec"] for row in rows):
        scripts.insert(0, _vega(project))
    return (
        _environment()
        .get_template("report.html")
        .render(
            facts,
            project=project.root.name,
            version=version("earspan"),
            floor=project.settings.comparisons.min_group_size,
            rows=rows,
            sections=sections.ORDER,
            warnings=list(_warnings(db)),
            checks=records(db, files.query("report/checks")),
            ledger=records(db, files.query("report/ledger")),
            scripts=scripts,
            script_hashes=" ".join(map(_policy_hash, scripts)),
        )
    )


def _warnings(db: Connection) -> Iterator[str]:
    """Without the names of files, which often hold those of their owners."""
    inputs = dict(db.sql("SELECT file, min(input) FROM ingest_ledger GROUP BY file").fetchall())
    names = re.compile("|".join(map(re.escape, sorted(inputs, key=len, reverse=True))) or "(?!)")
    for warning in failed_checks(db):
        yield without_account_names(names.sub(lambda name: f"a file of {inputs[name[0]]}", warning))


def _anchor(heading: str) -> str:
    return "-".join(["section", *re.findall("[a-z]+", heading.lower())])


def _with_asides(sentence: str) -> list[str]:
    """Every second part is a bracket with an interval or a sample size, to be set in grey."""
    return re.split(
        r"(\([^()]*(?:n\xa0=|95% interval)[^()]*\))", sentence.replace("n = ", "n\xa0=\xa0")
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "anchor": _anchor,
        "from_json": json.loads,
        "with_asides": _with_asides,
        "thousands": "{:,}".format,
    }
    return environment


def _template_text(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def _vega(project: Project) -> str:
    if not _vega_file(project).exists():
        try:
            project.keep(_vega_file(project), _bundled_vega().result())
        except subprocess.CalledProcessError as error:
            _bundled_vega.cache_clear()
            raise EarspanError(
                "The tables are published, but the report is not: vl-convert, which draws its "
                f"figures, ended with status {error.returncode}. Run again, or reinstall it."
            ) from None
    return _vega_file(project).read_text(encoding="utf-8")


def expect_figures(project: Project) -> None:
    """Bundling Vega takes two seconds, so it starts early, and the project keeps the result."""
    if not _vega_file(project).exists():
        _bundled_vega()


def _vega_file(project: Project) -> Path:
    return project.state / f"vega-{version('vl-convert-python')}.js"


@cache
def _bundled_vega() -> Future[bytes]:
    """In another process, since the library holds Python's lock. Ctrl-C is for the run alone."""
    command = [sys.executable, "-P", "-c", _BUNDLE]
    return ThreadPoolExecutor(1).submit(subprocess.check_output, command, start_new_session=True)


def _policy_hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
