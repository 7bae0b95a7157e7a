"""How broadly users listen."""

from collections.abc import Iterator
from typing import NamedTuple

from earspan.answers.verdict import LEAST_COVERAGE
from earspan.report import coverage
from earspan.report.wording import Sentence, median_of, sample
from earspan.store.database import Connection, one_row, scalar

READS = ("dataset", *coverage.READS)


def sentences(db: Connection) -> Iterator[Sentence]:
    """Over users with enough scorable streams, as one play is always as narrow as can be."""
    users = scalar(db, "SELECT users FROM dataset")
    fewest = scalar(db, "SELECT getvariable('comparisons_min_streams')")
    nobody = "This user does not have" if users == 1 else "No user has"
    too_few = f"{nobody} {fewest:,} {{}} (comparisons.min_streams), so {{}} is not given."
    if scalar(db, "SELECT coalesce(max(plays), 0) FROM user_diversity") < fewest:
        yield Sentence(too_few.format("plays", "breadth"), users)
        return
    for label, (measure, style, describe) in HEADLINES.items():
        reach = coverage.coverage_of(db, label)
        if not reach.of_all_plays or (label == "item" and _items_are_artists(db)):
            continue
        plays = "plays" if label == "item" else f"plays with a known {label}"
        covered = f"{label}s cover {_share(reach.of_all_plays)} of plays"
        source = f"({coverage.SCORED[label]}) WHERE scorable >= {fewest}"
        row = median_of(db, measure, source)
        if not reach.suffices:
            if reach.of_all_plays >= LEAST_COVERAGE:
                covered += f", but {_share(reach.of_median_user or 0)} of the median user's"
            text = f"Breadth by {label}s is not given: {covered}, too few to speak for the rest."
            yield Sentence(text, users)
        elif not row["users"]:
            yield Sentence(too_few.format(plays, f"breadth by {label}s"), users)
        else:
            size = f"{row['users']:,}"
            if users == 1:
                size = f"{scalar(db, f'SELECT scorable FROM {source}'):,.0f} plays"
            elif short := users - scalar(db, f"SELECT count(*) FROM {source}"):
                size += f", leaving out {short:,} with fewer than {fewest:,} {plays}"
            basis = sample(row, "median", style, size) + ("" if label == "item" else f"; {covered}")
            who = "This user" if users == 1 else "The median user"
            found = _Headline(who, label, f"{row['median']:{style}}", basis, source)
            yield Sentence(describe(db, found), row["users"])


def _share(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def _items_are_artists(db: Connection) -> bool:
    """As in some sources, though a few artists share a name."""
    total = "SELECT coalesce(sum(richness), 0) FROM user_level_diversity WHERE level = '{}'"
    return bool(scalar(db, total.format("artist")) > 0.99 * scalar(db, total.format("item")))


class _Headline(NamedTuple):
    who: str
    label: str
    median: str
    basis: str
    # The users that it describes, as what follows FROM.
    source: str


def _by_level(db: Connection, found: _Headline) -> str:
    different = scalar(db, f"SELECT median(richness) FROM {found.source}")
    return (
        f"{found.who} played {different:,.0f} different {found.label}s, as broadly as "
        f"{found.median} played equally often ({found.basis})."
    )


def _by_tags(_: Connection, found: _Headline) -> str:
    return f"{found.who}'s listening spreads over {found.median} effective tags ({found.basis})."


def _by_vectors(db: Connection, found: _Headline) -> str:
    tenths = f"SELECT count(gs_score), quantile_cont(gs_score, [0.1, 0.9]) FROM {found.source}"
    users, (low, high) = one_row(db, tenths)
    return f"{found.who}'s GS-score is {found.median}, where 1 is narrowest ({found.basis})." + (
        f" The middle 80% of users lie between {low:.2f} and {high:.2f}." if users >= 10 else ""
    )


HEADLINES = {
    "artist": ("herfindahl", ",.1f", _by_level),
    "item": ("herfindahl", ",.1f", _by_level),
    "tag": ("herfindahl", ".1f", _by_tags),
    "vector": ("gs_score", ".2f", _by_vectors),
}
