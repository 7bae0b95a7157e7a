"""How broad each channel is across days, and within sessions."""

from collections.abc import Iterator

from earspan.answers.verdict import LEAST_COVERAGE
from earspan.report.wording import Sentence
from earspan.store.database import Connection, records

READS = ("channel_gap",)
LEVELS = {
    "herfindahl": "Organic listening spreads over {organic_mean:.1f} effective tags across days "
    "and {organic_session_mean:.1f} within a session; programmed listening over "
    "{programmed_mean:.1f} and {programmed_session_mean:.1f}",
    "gs_score": "Organic listening has a GS-score of {organic_mean:.2f} across days and "
    "{organic_session_mean:.2f} within a session; programmed listening "
    "{programmed_mean:.2f} and {programmed_session_mean:.2f}",
}


def sentences(db: Connection) -> Iterator[Sentence]:
    query = (
        "FROM channel_gap WHERE COLUMNS('_mean$|^gap$') IS NOT NULL "
        "AND least(organic_coverage, programmed_coverage) >= ? ORDER BY measure DESC LIMIT 1"
    )
    for row in records(db, query, LEAST_COVERAGE):
        text = LEVELS[row["measure"]] + " (n = {users:,} and {session_users:,})."
        yield Sentence(text.format(**row), min(row["users"], row["session_users"]))
