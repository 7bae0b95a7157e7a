"""Diversity over time."""

from earspan.sql import glossary as g
from earspan.sql.channels import tables as channels
from earspan.sql.estimates import SEGMENT, SEGMENT_KEY, large_enough, with_interval
from earspan.sql.schema import Column, Table, conserved

MEASURE = g.text(
    "measure", "The measure of breadth.", "gs_score", "herfindahl", "diversity_percentile"
)
EARLIER_YEAR = g.YEAR.meaning("The earlier of the two years.")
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
            "The pair that answers and the report speak of: the latest, preferring one with "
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
    "segment, measure and pair of periods a year apart",
    "Stability overall and at the extremes, beside the ceiling that noise sets.",
    (
        *SEGMENT,
        MEASURE,
        g.text("grain", "The kind of period.", "year", "month"),
        Column("first_day", "DATE", "First day of the earlier period."),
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
        g.share("coverage", "Scorable share of the users' streams, in the period with less."),
    ),
    key=(*SEGMENT_KEY, "measure", "grain", "first_day"),
    rules=(large_enough(),),
)

CONTEXT_SHIFTS = Table(
    "context_shifts",
    "segment, measure, pair of consecutive years and channel or context",
    "Where the listening of users who broaden moves, against that of users who narrow. The groups "
    "are chosen on half of each year's days and measured on the other, both ways round.",
    (
        *SEGMENT,
        channels.MEASURE,
        EARLIER_YEAR,
        COMPLETE,
        g.text("level", "What source names.", "channel", "context"),
        g.text("source", "The channel or context."),
        g.count("broadening_users", "The quarter of users whose percentile of breadth rose most."),
        g.count("narrowing_users", "The quarter whose percentile fell most."),
        *(
            g.share(f"{group}_{when}", f"Mean share of the {group} users' streams, {year} year.")
            for group in ("broadening", "narrowing")
            for when, year in (("before", "earlier"), ("after", "later"))
        ),
        *with_interval(
            g.number("log_odds_ratio", "Positive if the share grew more among those who broaden.")
        ),
        g.number(
            "raw_log_odds_ratio", "Chosen and measured on the same streams, so noise inflates it."
        ).optional(),
    ),
    key=(*SEGMENT_KEY, "measure", "year", "level", "source"),
    rules=(large_enough("least(broadening_users, narrowing_users)"),),
)
