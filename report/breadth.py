"""How broadly users listen."""

from collections.abc import Iterator
from typing import Any

from earspan.report import audiences, narrowness
from earspan.report.wording import Sentence, median_of, sample
from earspan.sql.database import Connection, one_row, scalar

READS = ("dataset", "user_diversity", "user_level_diversity", *narrowness.READS, *audiences.READS)


def sentences(db: Connection) -> Iterator[Sentence]:
    yield from _by_level(db)
    yield from _by_tags(db)
    yield from _by_vectors(db)
    yield from narrowness.sentences(db)
    yield from audiences.sentences(db)


def _sample(db: Connection, median: dict[str, Any], style: str) -> str:
    """On one person's page, what counts is their plays."""
    users, plays = one_row(db, "SELECT users, plays FROM dataset")
    return sample(median, "median", style, f"{plays:,} plays" if users == 1 else None)


def _by_level(db: Connection) -> Iterator[Sentence]:
    said = None
    for level in ("artist", "item"):
        source = f"user_level_diversity WHERE level = '{level}'"
        row = median_of(db, "herfindahl", source)
        different = scalar(db, f"SELECT median(richness) FROM {source}")
        # In some sources, an item is an artist.
        figures = (row["users"], different, round(row["median"] or 0, 1))
        if (users := row["users"]) and figures != said:
            said = figures
            yield Sentence(
                f"{'This' if users == 1 else 'The median'} user played {different:,.0f} different "
                f"{level}s, as broadly as {row['median']:,.1f} played equally often "
                f"({_sample(db, row, ',.1f')}).",
                users,
            )


def _by_tags(db: Connection) -> Iterator[Sentence]:
    tags = median_of(db, "herfindahl", "user_diversity")
    if users := tags["users"]:
        coverage = scalar(db, "SELECT tag_coverage FROM dataset")
        yield Sentence(
            f"{'This' if users == 1 else 'The median'} user's listening spreads over "
            f"{tags['median']:.1f} effective tags ({_sample(db, tags, '.1f')}; tags cover "
            f"{coverage:.0%} of plays).",
            users,
        )
    # One user's links, rewired, are their own again.
    ratio = median_of(db, "herfindahl_calibrated", "user_diversity")
    if ratio["users"] > 1:
        yield Sentence(
            f"The median user has {ratio['median']:.2f} times the tag diversity that the same "
            f"play counts would give on items dealt at random ({sample(ratio, 'median', '.2f')}).",
            ratio["users"],
        )


def _by_vectors(db: Connection) -> Iterator[Sentence]:
    score = median_of(db, "gs_score", "user_diversity")
    if users := score["users"]:
        coverage = scalar(db, "SELECT vector_coverage FROM dataset")
        tenths = "SELECT quantile_cont(gs_score, [0.1, 0.9]) FROM user_diversity"
        ((low, high),) = one_row(db, tenths)
        spread = f" The middle 80% of users lie between {low:.2f} and {high:.2f}."
        yield Sentence(
            ("This user's" if users == 1 else "The median")
            + f" GS-score is {score['median']:.2f}, where 1 is narrowest "
            f"({_sample(db, score, '.2f')}; vectors cover {coverage:.0%} of plays)."
            + (spread if users >= 10 else ""),
            users,
        )
