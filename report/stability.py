"""Breadth from one year to the next."""

from collections.abc import Iterator

from earspan.report.wording import MEASURE_NAMES, Sentence
from earspan.sql.database import Connection, records

READS = ("stability", "stability_details", "context_shifts")


def sentences(db: Connection) -> Iterator[Sentence]:
    largest = (
        "SELECT DISTINCT ON (measure) * FROM stability LEFT JOIN (SELECT measure, "
        "year(first_day) AS year, reliability FROM stability_details "
        "WHERE attribute = 'all' AND grain = 'year') USING (measure, year) "
        "ORDER BY measure, users DESC, year DESC"
    )
    for row in records(db, largest):
        notes = [f"n = {row['users']:,}"] + ([] if row["complete"] else ["a year is incomplete"])
        if row["spearman_low"] is not None:
            notes.insert(0, "95% interval {spearman_low:.2f} to {spearman_high:.2f}".format(**row))
        ceiling = row["reliability"]
        noise = "" if ceiling is None else f" If nobody changed, it would be about {ceiling:.2f}."
        yield Sentence(
            f"From {row['year']} to {row['year'] + 1}, users' {MEASURE_NAMES[row['measure']]} has "
            f"a rank correlation of {row['spearman']:.2f} ({'; '.join(notes)}).{noise}",
            row["users"],
        )
    organic = (
        "FROM context_shifts WHERE attribute = 'all' AND level = 'channel' AND source = 'organic' "
        "AND log_odds_ratio_low IS NOT NULL ORDER BY measure, complete DESC, year DESC LIMIT 1"
    )
    for row in records(db, organic):
        text = (
            "From {year} to {later}, the organic share went from {broadening_before:.0%} to "
            "{broadening_after:.0%} among users who broadened, and from {narrowing_before:.0%} to "
            "{narrowing_after:.0%} among those who narrowed (log odds ratio {log_odds_ratio:.2f}, "
            "95% interval {log_odds_ratio_low:.2f} to {log_odds_ratio_high:.2f}; "
            "n = {broadening_users:,} and {narrowing_users:,}{note})."
        ).format(
            **row, later=row["year"] + 1, note="" if row["complete"] else "; a year is incomplete"
        )
        yield Sentence(text, min(row["broadening_users"], row["narrowing_users"]))
