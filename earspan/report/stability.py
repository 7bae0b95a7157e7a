"""Breadth from one year to the next, in what its answer leaves unsaid."""

from collections.abc import Iterator

from earspan.report.wording import MEASURE_NAMES, Sentence, sample
from earspan.store.database import Connection, records

READS = ("answers", "stability", "stability_details", "context_shifts")
ANSWER = "(SELECT verdict FROM answers WHERE question = 'taste_change')"


def sentences(db: Connection) -> Iterator[Sentence]:
    unsaid = f"measure = 'diversity_percentile' OR {ANSWER} = 'cannot_tell'"
    for row in records(db, f"FROM stability WHERE reported AND ({unsaid}) ORDER BY measure"):
        yield Sentence(
            f"From {row['year']} to {row['year'] + 1}, users' {MEASURE_NAMES[row['measure']]} has "
            f"a rank correlation of {row['spearman']:.2f} ({sample(row, 'spearman', '.2f')}), "
            "noise included.",
            row["users"],
        )
    # Unless breadth changed, those who seem to broaden are only the lucky.
    organic = (
        "FROM context_shifts WHERE attribute = 'all' AND level = 'channel' AND source = 'organic' "
        f"AND {ANSWER} = 'lower' "
        "AND first_day IN (SELECT first_day FROM stability_details WHERE reported) "
        "AND log_odds_ratio_low IS NOT NULL ORDER BY measure LIMIT 1"
    )
    for row in records(db, organic):
        text = (
            "The organic share went from {broadening_before:.0%} to {broadening_after:.0%} among "
            "users who broadened, and from {narrowing_before:.0%} to {narrowing_after:.0%} among "
            "those who narrowed (log odds ratio {log_odds_ratio:.2f}, 95% interval "
            "{log_odds_ratio_low:.2f} to {log_odds_ratio_high:.2f}; n = {broadening_users:,} and "
            "{narrowing_users:,})."
        ).format(**row)
        yield Sentence(text, min(row["broadening_users"], row["narrowing_users"]))
