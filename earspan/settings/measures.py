"""How diversity is measured."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from earspan.settings import tag_kinds
from earspan.settings.section import Section

FEWEST_SHUFFLES = 10


def _computable_order(order: float) -> float:
    if 0 < abs(order - 1) < 0.0005:
        raise ValueError("an order this near 1 is lost to rounding; order 1 is always given")
    return order


def _enough_shuffles(shuffles: int) -> int:
    if 0 < shuffles < FEWEST_SHUFFLES:
        raise ValueError(f"too few for an interval; use 0 or at least {FEWEST_SHUFFLES}")
    return shuffles


class Tags(Section):
    top: int = Field(1000, ge=1, description="How many tags to keep: those on the most items.")
    weighting: Literal["strength", "equal"] = Field(
        "strength",
        description="Weigh an item's tags by strength, or equal as Poulain and Tarissan do.",
    )
    aliases: tuple[Annotated[tuple[str, ...], Field(min_length=2)], ...] = Field(
        (), description='Groups of tags that count as their first, such as [["hip-hop", "rap"]].'
    )
    exclude: tuple[str, ...] = Field((), description="Tags left out, with their aliases.")
    styles_only: bool = Field(False, description="Walk only over the tags listed under style.")
    style: tuple[str, ...] = Field(
        tag_kinds.STYLE, description="Tags that name a style. The defaults are model-labelled."
    )
    generic: tuple[str, ...] = Field(
        tag_kinds.GENERIC,
        description="Tags for an opinion, era, place or occasion. The defaults are model-labelled.",
    )
    mixed: tuple[str, ...] = Field(
        tag_kinds.MIXED, description="Tags used both ways. The defaults are model-labelled."
    )


class Embeddings(Section):
    method: Literal["word2vec", "svd"] = Field(
        "word2vec", description="Train by skip-gram word2vec, or by PPMI and SVD, which is quicker."
    )
    dimensions: int = Field(40, ge=2, le=1024, description="Length of a trained vector.")
    window: int = Field(3, ge=1, description="How many items on each side count as neighbours.")
    min_count: int = Field(5, ge=1, description="An item seen fewer times gets no vector.")
    min_listeners: int = Field(
        3, ge=1, description="An item with fewer listeners, or in fewer playlists, gets no vector."
    )
    epochs: int = Field(0, ge=0, description="Passes of word2vec; 0 scales them to the corpus.")
    all_cores: bool = Field(
        False, description="Train on every core. It is quicker, but no two fits then agree exactly."
    )


class Diversity(Section):
    sample_size: int = Field(
        100, ge=2, description="Streams drawn for the columns that end in _at_size."
    )
    orders: tuple[Annotated[float, Field(ge=0), AfterValidator(_computable_order)], ...] = Field(
        (0.5, 3.0), description="Hill orders of the profiles, besides 0, 1, 2 and infinity."
    )
    shuffles: Annotated[int, AfterValidator(_enough_shuffles)] = Field(
        0, ge=0, description="Rewirings that calibrate the profiles. Each costs two walks."
    )
    head_share: float = Field(
        0.2, gt=0, lt=1, description="The long tail is all but this share of the most played items."
    )
    repeat_days: int = Field(
        30,
        ge=1,
        le=36_500,
        description="Playing an item again within so many days is a repeat. For as long after a "
        "user's first stream, nothing counts as new.",
    )
    adoption_days: int = Field(
        28,
        ge=1,
        le=36_500,
        description="A new song is adopted if chosen again within so many days.",
    )
    weeks: Literal["auto"] | bool = Field(
        "auto", description="Measure each week too. With auto, in a log of under half a year."
    )
    item_attributes: Literal["auto"] | tuple[str, ...] = Field(
        "auto",
        description="Columns of the items and artists files to measure. With auto, those with 2 "
        "to 300 values that are no numbers, dates, names or ids.",
    )
