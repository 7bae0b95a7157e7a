"""Each day and month beside the ones before it."""

from earspan.sql import glossary as g
from earspan.sql.schema import Column, Table, Within

RULES = {
    "listeners": "no day or month is missing",
    "events_per_day": "volume is in line with earlier periods",
    "tag_coverage": "tag coverage has not fallen",
    "vector_coverage": "vector coverage has not fallen",
    "unknown_contexts": "the share of unknown contexts has not risen",
}


def _warning(measure: str, rule: str) -> Within:
    drifted = f"FROM partition_drift WHERE drifted AND measure = '{measure}'"
    latest = """
        arg_max(
            format('The latest is the {} {}: {} is {:,.2f}, against {:,.2f}. See partition_drift.',
                grain, left(first_day::VARCHAR, if(grain = 'day', 10, 7)),
                measure, observed, expected),
            (first_day, grain))"""
    return Within(
        "drift",
        rule,
        f"SELECT count(*), 0, 0, {latest} {drifted}",
        offenders=f"{drifted} ORDER BY first_day DESC, grain",
        blocking=False,
    )


PARTITION_DRIFT = Table(
    "partition_drift",
    "day or month, and measure",
    "Each period beside earlier ones. There is no row where too little went before to judge it.",
    (
        g.text("grain", "The kind of period.", "day", "month"),
        Column("first_day", "DATE", "The period's first day."),
        g.text("measure", "Listeners or events per day, or a share of plays.", *RULES),
        g.number("observed", "Its value in this period.", 0),
        g.number("expected", "What earlier periods suggest.", 0),
        g.flag("drifted", "Whether it is out of line; for listeners, whether there are none."),
    ),
    key=("grain", "first_day", "measure"),
    rules=tuple(_warning(measure, rule) for measure, rule in RULES.items()),
    summary={"drifted": "count(*) FILTER (drifted)"},
)
