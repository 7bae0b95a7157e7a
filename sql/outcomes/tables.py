"""Churn, conversion and inactivity, and how they go with breadth."""

from earspan.measures.habit import PERIODS
from earspan.sql import glossary as g
from earspan.sql.channels.tables import MEASURE
from earspan.sql.estimates import SEGMENT, SEGMENT_KEY, large_enough, with_interval
from earspan.sql.schema import Column, EveryRow, Table, Within

OUTCOME = g.text("outcome", "What may happen in the horizon.", "churn", "conversion", "inactivity")
# What each measure goes by, as the columns of user_outcomes name it.
BASES = {"gs_score": "vector", "herfindahl": "tag"}
CASES = g.count("cases", "Those of them to whom it happened.")

OUTCOME_WINDOW = Table(
    "outcome_window",
    "project with dated events",
    "The days that breadth and outcomes are measured on.",
    (
        Column("lookback_start", "DATE", "First day of the lookback."),
        Column("as_of", "DATE", "First day of the horizon. Breadth rests on nothing from it on."),
        Column("horizon_end", "DATE", "The day after the horizon."),
        g.flag("listening_known", "The events span the horizon, and none of its months is empty."),
        g.flag("plans_known", "The subscriptions span it too; see outcomes.plans_known_until."),
        Column("last_plan_change", "DATE", "The latest start, or past end, of a plan.").optional(),
        g.text("no_early_vectors", "Why no space could be trained before as_of.").optional(),
    ),
    rules=(
        Within(
            "usable_input",
            "subscriptions reach the last month of the horizon",
            "SELECT count(*), 0, 0, 'If the file is older than the events, churn and conversion "
            "are wrong: set outcomes.plans_known_until.' FROM outcome_window "
            "WHERE plans_known AND last_plan_change < greatest(as_of, horizon_end - 31) "
            "AND getvariable('outcomes_plans_known_until') = 'last_event'",
            warning="No plan changes in the last month, which may affect the answers on churn and "
            "conversion.",
        ),
    ),
    summary={"as of": "min(as_of)"},
)

USER_OUTCOMES = Table(
    "user_outcomes",
    "user and outcome that they are at risk of",
    "Each user's listening before as_of, and what happened in the horizon.",
    (
        g.USER_ID,
        OUTCOME,
        g.flag("happened", "NULL if the data do not tell.").optional(),
        g.PLAYS.meaning("Counted streams in the lookback."),
        g.count("active_days", "Days of the lookback with an event."),
        g.count("earlier_active_days", "Days before the lookback with an event."),
        g.count("earlier_odd_days", "Those of them an odd number of days before as_of."),
        g.count("tenure_days", "Days from the user's first event or subscription to as_of.", 1),
        g.number("gs_score", "In the lookback; NULL with too few streams.", -1, 1).optional(),
        g.number("herfindahl", "In the lookback; NULL with too few streams.", 1).optional(),
        *(
            g.number(
                f"{basis}_concentration",
                f"How alike two streams from different days of the lookback are, by {basis}s. Low "
                "is broad. NULL with too few streams, or with only one day.",
                -1,
                1,
            ).optional()
            for basis in BASES.values()
        ),
        *(
            g.share(f"{basis}_coverage", f"Share of lookback plays with a {basis}.").optional()
            for basis in BASES.values()
        ),
        *(
            g.count(f"{period}_{name}", meaning.format(f"the {period} third of the user's history"))
            for period in PERIODS
            for name, meaning in (
                (
                    "covered_days",
                    "Days in {}: covered days since arrival, up to 3 lookbacks.",
                ),
                ("listening_days", "Days with a counted stream in {}."),
                ("plays", "Counted streams in {}."),
            )
        ),
    ),
    key=("user_id", "outcome"),
    references={"user_id": "interactions"},
    summary={f"at risk of {name}": f"count_if(outcome = '{name}')" for name in OUTCOME.allowed},
)

_EFFECT = (
    OUTCOME,
    MEASURE,
    g.USERS.meaning("Users at risk with a concentration and a known outcome."),
    CASES,
    g.count("users_left_out", "Users at risk without one or the other."),
    *with_interval(
        g.number(
            "effect",
            "The adjusted rate at the 90th percentile of breadth minus that at the 10th. Its "
            "interval allows for the confounding that noise in activity may leave.",
            -1,
            1,
        )
    ),
    g.number("raw_effect", "The same difference, unadjusted.", -1, 1),
    g.text("adjusted_for", "What is held equal."),
    g.number("error", "The standard error of effect, from sampling alone.", 0),
    g.number("correction", "What allowing for noise in activity added to effect.", -2, 2),
    g.share("coverage", "Share of the lookback's plays, by all at risk, that the measure covers."),
)

OUTCOME_EFFECTS = Table(
    "outcome_effects",
    "outcome and measure",
    "How the outcome's rate differs between broad and narrow listeners. It is an association.",
    _EFFECT,
    key=("outcome", "measure"),
    rules=(large_enough(),),
    summary={
        f"{name} (gs_score)": f"min(effect) FILTER (outcome = '{name}' AND measure = 'gs_score')"
        for name in OUTCOME.allowed
    },
)

SEGMENT_OUTCOME_EFFECTS = Table(
    "segment_outcome_effects",
    "segment, outcome and measure",
    "The associations of outcome_effects, with users ranked and modelled within each segment.",
    (*SEGMENT, *_EFFECT),
    key=(*SEGMENT_KEY, "outcome", "measure"),
    rules=(large_enough(),),
)

OUTCOME_RATES = Table(
    "outcome_rates",
    "segment, outcome, measure, activity group and breadth group",
    "Unadjusted rates. Groups are quantiles within the segment; NULL is all groups together.",
    (
        *SEGMENT,
        OUTCOME,
        MEASURE,
        Column("activity_group", "INTEGER", "By plays: 1 plays least.", low=1).optional(),
        Column("breadth_group", "INTEGER", "By concentration: 1 is narrowest.", low=1).optional(),
        g.USERS,
        CASES,
        *with_interval(g.share("rate", "cases / users.")),
    ),
    key=(*SEGMENT_KEY, "outcome", "measure", "activity_group", "breadth_group"),
    rules=(
        large_enough(),
        EveryRow("bounds", "cases are among the users", "cases <= users"),
    ),
)
