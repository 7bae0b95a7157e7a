"""Lists of recommendations, a user's own or Earspan's, set beside what people play."""

from collections.abc import Iterator
from dataclasses import replace

from earspan.sql import glossary as g
from earspan.sql.estimates import with_interval
from earspan.sql.files import query
from earspan.sql.ingest.tables import FEW_REJECTS
from earspan.sql.rankers.tables import RANK
from earspan.sql.schema import Column, Table, Within, to_mend

_RANKER = g.text("ranker", "The ranker's name.")
_ORIGIN = g.text(
    "origin", "input for the recommendations file, earspan for ranked_lists.", "input", "earspan"
)

RECOMMENDATIONS = Table(
    "recommendations",
    "ranker, user and rank",
    "The lists of the recommendations file. A song that is in a list twice keeps its first place.",
    (_RANKER, g.USER_ID, RANK.meaning("Place in the list, counted again from 1."), g.ITEM_ID),
    key=("ranker", "user_id", "rank"),
    rules=(
        FEW_REJECTS,
        to_mend(
            "usable_input",
            "no ranker is spelled in two ways",
            query("rankers/audit/near_names"),
            "Only case, spacing or a full stop differs in",
        ),
        Within(
            "usable_input",
            "no two songs share a rank in one list",
            "SELECT count(*), 0, 0, 'The recommendations file may hold several lists for one user "
            "and ranker: give each its own ranker name, or break the ties. The first is row ' || "
            "arg_min(position, (file, position)) || ' of ' || min(file) || '.' "
            f"FROM ({query('rankers/audit/shared_ranks')})",
            offenders=query("rankers/audit/shared_ranks"),
        ),
        Within(
            "usable_input",
            "no list holds a song twice",
            "SELECT count(*) - (SELECT count(*) FROM recommendations), 0, 0, "
            "'Each such song counts once, at its first place.' FROM staged_recommendations",
            warning="A list of recommendations holds a song twice. No answer is affected.",
        ),
    ),
    summary={"rankers": "count(DISTINCT ranker)", "users": "count(DISTINCT user_id)"},
)

_MEASURES = (
    g.number("gs_score", "GS-score", -1, 1),
    g.number("herfindahl", "Herfindahl diversity of tags", 1),
)
_OWN = "as many of the user's own songs"


def _renamed(column: Column, name: str, description: str) -> Column:
    return replace(column, name=name, description=description, nullable=True)


def _with_own(*columns: Column) -> Iterator[Column]:
    for column in columns:
        yield column.optional()
        yield _renamed(column, f"own_{column.name}", f"The same for {_OWN}.")


def _with_equal_and_own(*columns: Column) -> Iterator[Column]:
    for column in columns:
        whole, own = _with_own(column)
        cut = "The same, with a list cut short if its user has fewer songs."
        yield from (whole, _renamed(column, f"equal_{column.name}", cut), own)


def _of_a_list(measure: Column) -> Iterator[Column]:
    name, title = measure.name, measure.description
    yield from _with_equal_and_own(measure.meaning(f"{title} of the list, each song once."))
    yield g.number(
        f"{name}_change", "Change in the user's own, if rankers.played_share of it were the list."
    ).optional()


def _of_a_ranker(measure: Column) -> Iterator[Column]:
    name, title = measure.name, measure.description
    yield _renamed(measure, name, f"Mean {title} of a list.")
    yield g.count(f"{name}_users", "Users whose list and listening can be compared by it.")
    yield _renamed(measure, f"own_{name}", f"Its mean on {_OWN}.")
    for estimate in (
        g.number(f"{name}_gap", f"Mean of the list's {title} minus that of {_OWN}."),
        g.share(f"{name}_narrower", "Share of users whose list is the narrower; ties count half."),
        g.number(f"{name}_change", f"Mean of {name}_change in user_ranker_audit."),
    ):
        yield from with_interval(estimate.optional())


_TAIL = g.share("long_tail_share", "Share of songs outside the head of diversity.head_share.")

USER_RANKER_AUDIT = Table(
    "user_ranker_audit",
    "ranker and user",
    "Each list, to rankers.list_length, beside the user's own listening at equal size.",
    (
        _ORIGIN,
        _RANKER,
        g.USER_ID,
        g.count("items", "Songs in the list.", 1),
        g.count("unknown_items", "Those with no stream, tag or vector."),
        g.count("familiar_items", "Those that the user has played."),
        g.flag("known_user", "Whether the user has a counted stream."),
        *(column for measure in _MEASURES for column in _of_a_list(measure)),
        *_with_own(g.number("popularity", "Mean number of other users who play a song.", 0), _TAIL),
    ),
    key=("origin", "ranker", "user_id"),
)

_RANKER_COLUMNS = (
    _ORIGIN,
    _RANKER,
    g.USERS.meaning("Users with a list."),
    g.count("unknown_users", "Those with no counted stream, who are left out of comparisons."),
    g.count("items", "Entries in the lists.", 1),
    g.count("unknown_items", "Those with no stream, tag or vector."),
    g.share("familiar_share", "Share of entries that their user has played."),
    *(column for measure in _MEASURES for column in _of_a_ranker(measure)),
    *with_interval(
        g.number("popularity_bias", "Mean popularity over mean own_popularity, minus 1.").optional()
    ),
    *_with_own(_TAIL),
    *_with_equal_and_own(
        g.share("catalogue_coverage", "Share of all played songs that are in some list."),
        g.count("artists", "Artists in some list.", 1),
        g.number("effective_artists", "1 / the sum of artists' squared shares of entries.", 1),
    ),
)

RANKER_AUDIT = Table(
    "ranker_audit",
    "ranker",
    "How broad and how popular a ranker's lists are, and whom they expose, beside own listening.",
    _RANKER_COLUMNS,
    key=("origin", "ranker"),
    rules=tuple(
        Within(
            "usable_input",
            f"at most 5% of a given ranker's {noun} are unknown",
            f"SELECT count(*), 0, 0, 'Check that recommendations and events use the same ids. "
            f"ranker_audit has the counts.' FROM ranker_audit "
            f"WHERE origin = 'input' AND unknown_{noun} > 0.05 * {noun}",
            warning=f"Over 5% of a ranker's {noun} are unknown, which weakens its audit. No answer "
            "is affected.",
        )
        for noun in ("users", "items")
    ),
    summary={"rankers": "count(*)"},
)
