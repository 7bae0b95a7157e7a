"""Everything that the report says and draws, as the rows of its table."""

import json
from collections.abc import Iterator
from typing import Any

from earspan.report import (
    attributes,
    audiences,
    breadth,
    channels,
    data,
    experiments,
    headlines,
    listener,
    rankers,
    sections,
    space,
    stability,
)
from earspan.report.figures.catalogue import OF_MANY, OF_ONE
from earspan.report.wording import Sentence
from earspan.store.database import Connection, one_row, records

# The answers that open a section. Those on experiments are chosen by their module.
QUESTIONS = {
    sections.OWN_BREADTH: ["own_breadth"],
    sections.CHANNELS: ["programmed_breadth"],
    sections.ATTRIBUTES: ["programmed_share"],
    sections.ADOPTION: ["programmed_novelty", "programmed_adoption"],
    sections.OUTCOMES: ["churn", "conversion", "inactivity"],
    sections.CHANGE: ["taste_change"],
    sections.BREADTH: ["taste", "saturation"],
}
# What else a section says.
SUBJECTS = {
    sections.OWN_CAUSES: listener,
    sections.CHANNELS: channels,
    sections.EXPERIMENTS: experiments,
    sections.ATTRIBUTES: attributes,
    sections.CHANGE: stability,
    sections.RANKERS: rankers,
    sections.BREADTH: breadth,
    sections.SPACE: space,
    sections.TAGS: audiences,
}
ANSWERED = (
    f"SELECT sentence FROM ({headlines.ASKED}) WHERE list_contains($1::VARCHAR[], question) "
    "ORDER BY list_position($1::VARCHAR[], question), place"
)
LACKING = (
    "SELECT string_agg(analysis, ', ' ORDER BY analysis) AS title, reason AS text "
    "FROM analyses WHERE NOT available GROUP BY reason ORDER BY title"
)


def tables_read() -> tuple[str, ...]:
    by_sentences = {name for of in (data, headlines, *SUBJECTS.values()) for name in of.READS}
    figures = (figure for own in (OF_MANY, OF_ONE) for of in own.values() for figure in of)
    by_figures = {name for figure in figures for name in figure.reads}
    return tuple(sorted({"analyses", "answers", *by_sentences, *by_figures}))


def _said(db: Connection, section: str) -> Iterator[Sentence]:
    yield from (
        Sentence(row["sentence"]) for row in records(db, ANSWERED, QUESTIONS.get(section, []))
    )
    if section in SUBJECTS:
        yield from SUBJECTS[section].sentences(db)


def contents(db: Connection, min_group_size: int) -> Iterator[dict[str, Any]]:
    users, simulated = one_row(db, "SELECT users, simulated FROM dataset")
    # One person's page is about that person.
    floor = 1 if users == 1 else min_group_size
    yield from (row | {"withheld": False} for row in headlines.headlines(db))
    said = [("finding", section, own) for section in sections.ORDER for own in _said(db, section)]
    said += [("data", "", own) for own in data.sentences(db)]
    said += [("warning", "", own) for own in data.warnings(db)]
    for kind, section, (text, size, private) in said:
        withheld = private or (size is not None and size < floor)
        yield {"kind": kind, "section": section or None, "text": text, "withheld": withheld}
    for row in records(db, LACKING):
        yield {"kind": "lacking", **row, "withheld": False}
    for section, figures in (OF_ONE if users == 1 else OF_MANY).items():
        for figure in figures:
            if drawn := figure.drawn(db, floor, simulated):
                yield {
                    "kind": "figure",
                    "section": section,
                    "name": figure.name,
                    "title": figure.title,
                    "text": drawn.reading,
                    "note": drawn.note,
                    "query": drawn.query,
                    "spec": drawn.spec and json.dumps(drawn.spec, allow_nan=False),
                    "withheld": drawn.spec is None,
                }
