"""Organic against programmed listening."""

from collections.abc import Iterator

from earspan.report.wording import MEASURE_NAMES, Sentence
from earspan.sql.database import Connection, records

READS = ("channel_gap", "channel_contrasts", "collective_diversity")


def sentences(db: Connection) -> Iterator[Sentence]:
    for row in records(db, "FROM channel_gap ORDER BY measure"):
        text = (
            "By {name}, organic listening is broader than programmed for "
            "{share_organic_broader:.0%} of users at equal sample size (95% interval "
            "{share_low:.0%} to {share_high:.0%}; n = {users:,}; one half is no gap)."
        ).format(**row, name=MEASURE_NAMES[row["measure"]])
        yield Sentence(text, row["users"])
    total = (
        "FROM channel_contrasts WHERE attribute = 'all' AND level = 'total' "
        "ORDER BY measure LIMIT 1"
    )
    for row in records(db, total):
        text = (
            "By {name}, adding programmed listening narrows the total for {share:.0%} of users at "
            "equal sample size (95% interval {share_low:.0%} to {share_high:.0%}; n = {users:,}; "
            "{users_left_out:,} left out)."
        ).format(**row, name=MEASURE_NAMES[row["measure"]])
        yield Sentence(text, row["users"])
    by_channel = (
        "FROM collective_diversity WHERE grain = 'overall' AND hill_order = 2 "
        "AND gamma_ratio_low IS NOT NULL"
    )
    for row in records(db, by_channel):
        text = (
            "At equal sample size, programmed listening has {individual_ratio:.2f} times the tag "
            "diversity of organic for the typical user (95% interval {individual_ratio_low:.2f} to "
            "{individual_ratio_high:.2f}), and {gamma_ratio:.2f} times for all users together "
            "({gamma_ratio_low:.2f} to {gamma_ratio_high:.2f}; n = {matched_users:,})."
        ).format(**row)
        yield Sentence(text, row["matched_users"])
