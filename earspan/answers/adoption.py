"""Does programmed listening bring more new songs, and do they stick?"""

from collections.abc import Iterator

from earspan.answers.verdict import Answer, Evidence, Question, estimate_in, in_points, percents
from earspan.store.database import Connection, records, scalar

READS = ("contexts", "periods", "discovery_gap")
NOVELTY = Question(
    "programmed_novelty",
    no_effect=0,
    replies={
        "lower": "Programmed listening brings fewer new songs than organic listening.",
        "higher": "Programmed listening brings more new songs than organic listening.",
        "no_clear_difference": "The channels do not clearly differ in their share of new songs.",
        "cannot_tell": "These data cannot tell which channel brings more new songs.",
    },
)
ADOPTION = Question(
    "programmed_adoption",
    no_effect=0,
    replies={
        "lower": "Songs found through programmed listening stick less than organic finds.",
        "higher": "Songs found through programmed listening stick more than organic finds.",
        "no_clear_difference": "Whether a new song sticks is not clearly tied to the channel.",
        "cannot_tell": "These data cannot tell whether songs from programmed listening stick.",
    },
)
FINDINGS = {
    "novelty": "{programmed_share:.1%} of its streams are first plays, against {organic_share:.1%}",
    "adoption": "{programmed_share:.1%} of them are played by choice within {days} days, against "
    "{organic_share:.1%}",
}
PLAINLY = {
    "novelty": "{} of recommended plays are new to the listener, against {} of chosen ones.",
    "adoption": "{} are played by choice within {days} days, against {} of people's own finds.",
}
LACKS = {
    "novelty": "too few users have enough streams in both channels in one month, from "
    "{settling} days after their first (diversity.repeat_days)",
    "adoption": "too few users find songs in both channels in one month, from {settling} days "
    "after their first stream and until {days} days before the log ends (diversity.adoption_days)",
}


def answers(db: Connection) -> Iterator[Answer]:
    known = "SELECT count(DISTINCT channel) FROM contexts WHERE channel <> 'unknown' AND plays > 0"
    if scalar(db, known) < 2 or not scalar(db, "SELECT count(*) FROM periods"):
        return
    (days,) = records(
        db,
        "SELECT getvariable('diversity_repeat_days') AS settling, "
        "getvariable('diversity_adoption_days') AS days",
    )
    for measure, question in (("novelty", NOVELTY), ("adoption", ADOPTION)):
        found = [Evidence(doubt=LACKS[measure].format(**days))]
        for row in records(
            db, "FROM discovery_gap WHERE (attribute, measure) = ('all', ?)", measure
        ):
            gap, sizes = estimate_in(row, "gap"), FINDINGS[measure].format(**row, **days)
            finding = f"{sizes}: {in_points(gap, row['users'])}"
            shares = percents(row["programmed_share"], row["organic_share"])
            found = [
                Evidence(
                    None, row["users"], gap, finding, size=PLAINLY[measure].format(*shares, **days)
                )
            ]
        yield question.answer(found)
