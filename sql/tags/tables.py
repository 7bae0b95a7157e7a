"""The tag vocabulary, and the edges that the walks cross."""

from earspan.sql import glossary as g
from earspan.sql.schema import EveryRow, NoRows, Table, Within

KIND = g.text("kind", "What the tag describes.", "style", "generic", "mixed")

TAG_LABELS = Table(
    "tag_labels",
    "tag named in the settings",
    "Aliases, exclusions and kinds, from the settings under [tags].",
    (
        g.TAG_KEY,
        g.text("merged_key", "The key that it counts as, if it is in tags.aliases.").optional(),
        g.text("merged_tag", "The name that its group of aliases goes by.").optional(),
        KIND.optional(),
        g.flag("model_labelled", "Whether the kind is a default, given by a language model."),
        g.flag("left_out", "Whether tags.exclude or tags.styles_only keeps it out of the walks."),
        g.flag("unmatched", "Whether it is an alias or exclusion that no item has."),
    ),
    key=("tag_key",),
    rules=(
        Within(
            "spelling",
            "every alias and exclusion matches a tag",
            "SELECT count(*) FILTER (unmatched), 0, 0, 'Check the spelling under [tags].' "
            "FROM tag_labels",
            offenders="SELECT tag_key FROM tag_labels WHERE unmatched",
            warning="An alias or an excluded tag matches no tag, so the answers by tags do not "
            "reflect it.",
        ),
    ),
)

TAG_VOCABULARY = Table(
    "tag_vocabulary",
    "kept tag",
    "The tags.top tags on the most played items when the fit was made.",
    (g.TAG_KEY, g.TAG, g.count("items", "Played items with this tag at that time.", 1)),
    key=("tag_key",),
    rules=(
        NoRows(
            "orphans",
            "every tag_key is in source_tags or names a group of aliases",
            "FROM tag_vocabulary ANTI JOIN source_tags USING (tag_key) "
            "ANTI JOIN tag_labels ON tag_vocabulary.tag_key = merged_key",
        ),
    ),
)

ITEM_TAGS = Table(
    "item_tags",
    "played item and kept tag",
    "The edges that the random walks cross.",
    (g.ITEM_ID, g.TAG_KEY, g.number("weight", "Summed strength, or 1 (see tags.weighting).", 0)),
    key=("item_id", "tag_key"),
    references={"item_id": "interactions", "tag_key": "tag_vocabulary"},
    rules=(EveryRow("bounds", "weight is positive", "weight > 0"),),
    summary={"items": "count(DISTINCT item_id)", "tags": "count(DISTINCT tag_key)"},
)
