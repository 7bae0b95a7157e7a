"""Diversity expected under the four null models, and the causes of narrowness."""

from earspan.measures.narrowness import CAUSES
from earspan.measures.null_models import MODELS
from earspan.sql import glossary as g
from earspan.sql.estimates import with_interval
from earspan.sql.schema import EveryRow, NoRows, Rule, Table, conserved

TIE_CHANCE = g.share(
    "tie_chance", "Chance that two objects are tied to one place, fitted on the other half of rows."
).optional()


def _rules(side: str) -> tuple[Rule, ...]:
    return (
        EveryRow(
            "orders",
            "song_uniform >= tag_related >= user_dependent",
            "greatest(tag_related / song_uniform, user_dependent / tag_related) <= 1 + 1e-9",
        ),
        conserved(
            f"every {side} in the walk has its models",
            f"SELECT count(baseline) FROM {side}_null_models",
            f"SELECT count(herfindahl) FROM {side}_diversity",
        ),
    )


USER_NULL_MODELS = Table(
    "user_null_models",
    "user",
    "Herfindahl diversity under each null model. NULL for a user with no tagged play.",
    (
        g.USER_ID,
        g.number("baseline", "Each unit of volume falls on any tag alike.", 1).optional(),
        g.number(
            "song_uniform", "Each item's share of a tag falls on any tag alike.", 1
        ).optional(),
        g.number(
            "tag_related", "Those shares fall on tags by their number of items.", 1
        ).optional(),
        g.number("user_dependent", "As tag_related, with ties between shares.", 1).optional(),
        TIE_CHANCE,
        g.share(
            "own_overlap", "The chance that two items from different days of a month share a tag."
        ).optional(),
        g.number("without_taste", "Their days are as alike as two users are.", 1).optional(),
    ),
    key=("user_id",),
    references={"user_id": "user_diversity"},
    rules=_rules("user"),
    summary={f"median {model}": f"median({model})" for model in MODELS},
)

TAG_NULL_MODELS = Table(
    "tag_null_models",
    "tag with an audience",
    "Herfindahl diversity under each null model, and the tag's calibration by it.",
    (
        g.TAG_KEY,
        g.number("baseline", "Each play falls on any user alike.", 1),
        g.number("song_uniform", "Each user-item link falls on any user alike.", 1),
        g.number("tag_related", "Links fall on users by their number of links.", 1),
        g.number("user_dependent", "As tag_related, with ties between links.", 1).optional(),
        TIE_CHANCE,
        *(g.number(f"{name}_calibrated", f"herfindahl / {name}.", 0).optional() for name in MODELS),
    ),
    key=("tag_key",),
    references={"tag_key": "tag_diversity"},
    rules=_rules("tag"),
)

NARROWNESS = Table(
    "narrowness",
    "cause",
    "The fall from all tags to users' observed diversity, in four steps.",
    (
        g.count("step", "The order in which causes are added; the shares depend on it.", 1),
        g.text("cause", "What this step adds to the model.", *CAUSES),
        g.USERS,
        g.number("diversity_before", "Users' harmonic mean diversity without this cause.", 0),
        g.number("diversity_after", "The same with it.", 0),
        *with_interval(
            g.number("factor", "diversity_after / diversity_before; 1 is no effect.", 0)
        ),
        *with_interval(
            g.number(
                "size_fair_factor",
                "For taste: the factor that more and more listening tends to.",
                0,
            ).optional()
        ),
        g.number(
            "share", "Its part of the whole fall in logs; negative if it broadens."
        ).optional(),
    ),
    key=("cause",),
    rules=(
        NoRows(
            "conservation",
            "the shares sum to 1",
            "SELECT sum(share) FROM narrowness HAVING abs(sum(share) - 1) > 1e-6",
        ),
    ),
    summary={"share due to taste": "min(share) FILTER (cause = 'taste')"},
)
