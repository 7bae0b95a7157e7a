"""Everything that the report says and draws, as the rows of its table."""

import json
from collections.abc import Iterator
from typing import Any

from earspan.report import breadth, channels, data, experiments, listener, rankers, stability
from earspan.report.figures.catalogue import OF_MANY, OF_ONE
from earspan.report.wording import Sentence
from earspan.store.database import Connection, one_row, records

# None where the answers say it all.
SUBJECTS = {
    "Breadth": breadth,
    "What shapes this listening": listener,
    "Organic against programmed listening": channels,
    "Change over time": stability,
    "Churn, conversion and inactivity": None,
    "Experiments": experiments,
    "Rankers": rankers,
}
# The answers that open a section. Those on experiments are chosen by their module.
QUESTIONS = {
    "Breadth": ["taste", "saturation"],
    "Organic against programmed listening": ["programmed_breadth"],
    "Change over time": ["taste_change"],
    "Churn, conversion and inactivity": ["churn", "conversion", "inactivity"],
}
ANSWERED = (
    "SELECT sentence FROM answers WHERE list_contains($1::VARCHAR[], question) "
    "ORDER BY list_position($1::VARCHAR[], question)"
)
LACKING = (
    "SELECT string_agg(analysis, ', ' ORDER BY analysis) AS title, reason AS text "
    "FROM analyses WHERE NOT available GROUP BY reason ORDER BY title"
)


def tables_read() -> tuple[str, ...]:
    by_sentences = {name for of in (data, *SUBJECTS.values()) if of for name in of.READS}
    figures = (
        figure for sections in (OF_MANY, OF_ONE) for of in sections.values() for figure in of
    )
    by_figures = {name for figure in figures for name in figure.reads}
    return tuple(sorted({"analyses", "answers", *by_sentences, *by_figures}))


def contents(db: Connection, min_group_size: int) -> Iterator[dict[str, Any]]:
    users, simulated = one_row(db, "SELECT users, simulated FROM dataset")
    # One person's page is about that person.
    floor = 1 if users == 1 else min_group_size
    for kind, subjects in (("finding", SUBJECTS), ("data", {None: data})):
        for section, subject in subjects.items():
            answered = records(db, ANSWERED, QUESTIONS.get(section or "", []))
            answers = (Sentence(row["sentence"]) for row in answered)
            for text, size, private in (*answers, *(subject.sentences(db) if subject else ())):
                withheld = private or (size is not None and size < floor)
                yield {"kind": kind, "section": section, "text": text, "withheld": withheld}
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
