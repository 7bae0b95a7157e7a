"""What one person's own history shows. It is all of their listening, so nothing has an interval."""

from collections.abc import Iterator

from earspan.report import coverage
from earspan.report.figures.listener import YEARS
from earspan.report.wording import Sentence
from earspan.sql import files
from earspan.store.database import Connection, records, scalar

READS = (
    *("dataset", "exposure", "interactions", "items", "periods", "user_year_level_diversity"),
    *coverage.READS,
)


def sentences(db: Connection) -> Iterator[Sentence]:
    if scalar(db, "SELECT users FROM dataset") == 1:
        for text in (*_over_the_years(db), *_discovery(db), *_top_artist(db)):
            yield Sentence(text, 1)


def _over_the_years(db: Connection) -> Iterator[str]:
    rows = records(db, YEARS.standalone_query(db))
    years = [row for row in rows if row["level"] == rows[0]["level"]]
    whole = [row for row in years if row["complete"]]
    # Part of a year holds less change of taste, so it looks narrower even at equal sample size.
    years = whole if len(whole) > 1 else years
    if len(years) > 1:
        least, *_, most = sorted(years, key=lambda row: row["effective"])
        size = scalar(db, "SELECT getvariable('diversity_sample_size')")
        yield (
            f"At equal sample size ({size:,} streams), the effective number of {most['level']}s "
            f"was lowest in {least['year']}, at {least['effective']:.1f}, and highest in "
            f"{most['year']}, at {most['effective']:.1f} (of {len(years)} "
            f"{'complete years' if years is whole else 'years, not all complete'}; "
            f"n = {least['plays']:,} and {most['plays']:,} plays)."
        )


def _discovery(db: Connection) -> Iterator[str]:
    days = scalar(db, "SELECT getvariable('diversity_repeat_days')")
    overall = """FROM exposure WHERE grain = 'overall' AND channel = 'all'
        AND settled_plays >= getvariable('diversity_sample_size')"""
    for row in records(db, overall):
        yield (
            "{discovery_rate:.0%} of plays were a first listen, and {repeat_rate:.0%} repeated an "
            "item of the last {days} days (n = {settled_plays:,} plays, after the first {days} "
            "days)."
        ).format(**row, days=days)


def _top_artist(db: Connection) -> Iterator[str]:
    if not coverage.coverage_of(db, "artist").suffices:
        return
    artists = files.query("report/listener_artists")
    top = f"FROM ({artists}) WHERE year IS NULL AND share < 1 ORDER BY plays DESC, artist LIMIT 1"
    for row in records(db, top):
        yield (
            "The most played artist, {artist}, has {share:.0%} of plays with a known artist. "
            "Without them, the effective number of artists would be {effective_without:,.1f} in "
            "place of {effective:,.1f} (n = {all_plays:,} plays)."
        ).format(**row)
