"""Diversity over time."""

from earspan.sql import glossary as g
from earspan.sql.channels import tables as channels
from earspan.sql.estimates import SEGMENT, SEGMENT_KEY, large_enough, with_interval
from earspan.sql.schema import Column, Table, conserved

MEASURE = g.text(
    "measure", "The measure of breadth.", "gs_score", "herfindahl", "diversity_percentile"
)
EARLIER_YEAR = g.YEAR.meaning("The earlier of the two years.")
GRAIN = g.text("grain", "The kind of period.", "year", "month", "week")
FIRST_DAY = Column("first_day", "DATE", "First day of the earlier period.")
LAG = g.count("lag", "How many such periods later the other one is.", 1)
CEILING = (
    *with_interval(
        g.number(
            "reliability",
            "What spearman would be if nobody's breadth changed, at the same activity.",
            -1,
            1,
        ).optional()
    ),
    *with_interval(
        g.number("gap", "spearman less reliability: below 0 if breadth changed.").optional()
    ),
)
COMPLETE = g.flag("complete", "Whether the data cover both periods in full.")

PERIODS = Table(
    "periods",
    "year or month with events",
    "Which periods the data cover in full.",
    (
        g.text("grain", "The kind of period.", "year", "month"),
        Column("first_day", "DATE", "The period's first day."),
        g.EVENTS,
        g.USERS,
        g.flag("complete", "The data span the whole period, and none of its months is empty."),
    ),
    key=("grain", "first_day"),
    rules=(
        conserved(
            "every dated event is in one year and one month",
            "SELECT sum(events) FROM periods",
            "SELECT 2 * count(played_on) FROM events",
        ),
    ),
)

STABILITY = Table(
    "stability",
    "measure and pair of consecutive years",
    "How well users keep their rank in breadth from one year to the next.",
    (
        MEASURE,
        EARLIER_YEAR,
        g.USERS.meaning("Users with enough scorable streams in both years."),
        *with_interval(g.number("spearman", "Rank correlation between the two years.", -1, 1)),
        g.flag("complete", "Whether the data cover both years in full."),
        g.flag(
            "reported",
            "The pair that the report speaks of: the latest, preferring one with "
            "comparisons.min_group_size users, and then a complete one.",
        ),
    ),
    key=("measure", "year"),
    summary={
        f"median spearman ({measure})": f"median(spearman) FILTER (measure = '{measure}')"
        for measure in MEASURE.allowed
    },
)

STABILITY_TRANSITIONS = Table(
    "stability_transitions",
    "measure, pair of years and pair of deciles",
    "The transition matrix behind stability. An empty cell has no row.",
    (
        MEASURE,
        EARLIER_YEAR,
        g.decile("from_decile", "Breadth in the earlier year"),
        g.decile("to_decile", "Breadth in the later year"),
        g.USERS,
        g.share("share", "Of the users in from_decile."),
    ),
    key=("measure", "year", "from_decile", "to_decile"),
    rules=(
        conserved(
            "every user of stability is in one cell",
            "SELECT sum(users) FROM stability_transitions",
            "SELECT sum(users) FROM stability",
        ),
    ),
)

STABILITY_DETAILS = Table(
    "stability_details",
    "segment, measure and pair of periods",
    "Stability overall and at the extremes, beside the ceiling that noise sets. The periods are a "
    "year apart or, in a log without two years, consecutive months or weeks.",
    (
        *SEGMENT,
        MEASURE,
        GRAIN,
        FIRST_DAY,
        COMPLETE,
        g.USERS.meaning("Users with enough scorable streams in both periods."),
        *with_interval(g.number("spearman", "Rank correlation between the periods.", -1, 1)),
        *(
            column
            for end in ("narrowest", "broadest")
            for column in with_interval(
                g.share(
                    f"{end}_stay", f"Share of the {end} tenth that is still in it; 0.1 is chance."
                ).optional()
            )
        ),
        g.count("reliability_users", "Those users with four listening days in both periods."),
        *CEILING,
        g.share("coverage", "Scorable share of the users' streams, in the period with less."),
        LAG,
        g.flag("reported", "The pair that the answer taste_change speaks of."),
    ),
    key=(*SEGMENT_KEY, "measure", "grain", "first_day", "lag"),
    rules=(large_enough(),),
)

STABILITY_BY_LAG = Table(
    "stability_by_lag",
    "measure, kind of period and lag",
    "How well users keep their rank in breadth over so many weeks or months, beside the ceiling "
    "that noise sets.",
    (
        MEASURE,
        g.text("grain", "The kind of period.", "week", "month"),
        LAG,
        g.USERS.meaning("Users with enough scorable streams in both periods of some pair."),
        *with_interval(g.number("spearman", "Mean rank correlation over the pairs.", -1, 1)),
        *CEILING,
        g.count("pairs", "Pairs of periods in that mean, spread evenly over the log.", 1),
        g.flag("complete", "False if the log has no two complete periods, so others are used."),
    ),
    key=("measure", "grain", "lag"),
    rules=(large_enough(),),
)

CONTEXT_SHIFTS = Table(
    "context_shifts",
    "segment, measure, pair of consecutive periods and channel or context",
    "Where the listening of users who broaden moves, against that of users who narrow. The groups "
    "are chosen on half of each period's days and measured on the other, both ways round.",
    (
        *SEGMENT,
        channels.MEASURE,
        g.YEAR.meaning("The year of first_day."),
        COMPLETE,
        g.text("level", "What source names.", "channel", "context"),
        g.text("source", "The channel or context."),
        g.count("broadening_users", "The quarter of users whose percentile of breadth rose most."),
        g.count("narrowing_users", "The quarter whose percentile fell most."),
        *(
            g.share(f"{group}_{when}", f"Mean share of the {group} users' streams, {own} period.")
            for group in ("broadening", "narrowing")
            for when, own in (("before", "earlier"), ("after", "later"))
        ),
        *with_interval(
            g.number("log_odds_ratio", "Positive if the share grew more among those who broaden.")
        ),
        g.number(
            "raw_log_odds_ratio", "Chosen and measured on the same streams, so noise inflates it."
        ).optional(),
        GRAIN.meaning("The longest kind of period of which the log has two."),
        FIRST_DAY,
    ),
    key=(*SEGMENT_KEY, "measure", "first_day", "level", "source"),
    rules=(large_enough("least(broadening_users, narrowing_users)"),),
)
