"""What the fit was made on, and its vectors."""

from earspan.sql import glossary as g
from earspan.sql.estimates import with_interval
from earspan.sql.ingest.tables import one_vector_length
from earspan.sql.schema import Column, NoRows, Table, Within, conserved

FIT = Table(
    "fit",
    "project",
    "What the current vocabulary and vectors were fitted on.",
    (
        g.EVENTS.meaning("Rows of interactions when the fit was made."),
        g.text("events_digest", "Identifies those rows."),
        g.text("sources_digest", "Identifies the tags, playlists, vectors and settings used."),
    ),
    rules=(conserved("there is one fit", "SELECT count(*) FROM fit", "SELECT 1"),),
    summary={"events": "sum(events)"},
)

FIT_ITEMS = Table(
    "fit_items",
    "item heard when the fit was made",
    "The items that the tag vocabulary was chosen on.",
    (g.ITEM_ID, g.EVENTS, g.PLAYS),
    key=("item_id",),
    rules=(
        conserved(
            "events match the fit", "SELECT sum(events) FROM fit_items", "SELECT events FROM fit"
        ),
    ),
)

FIT_SAMPLE = Table(
    "fit_sample",
    "sampled event of the fit",
    "Up to 1,000 events that the fit was made on. How many remain shows when to renew it.",
    (
        g.USER_ID,
        g.ITEM_ID,
        Column("played_at", "TIMESTAMPTZ", "When it was played.").optional(),
        g.CHANNEL,
        g.text("artist_key", "The item's artist at that time, in lower case.").optional(),
    ),
)

ITEM_EMBEDDINGS = Table(
    "item_embeddings",
    "item with a vector",
    "The one space that every GS-score is measured in. Empty if it is not usable.",
    (g.ITEM_ID, g.VECTOR),
    key=("item_id",),
    rules=(
        one_vector_length("item_embeddings"),
        NoRows(
            "bounds",
            "vectors are finite",
            "SELECT item_id FROM item_embeddings "
            "WHERE NOT isfinite(list_sum([x * x FOR x IN vector]))",
        ),
        Within(
            "usable_space",
            "the embedding space is usable",
            "SELECT (NOT usable)::INTEGER, 0, 0, reason FROM embedding_space",
            warning="There are no usable song vectors, so no answer rests on them.",
        ),
    ),
    summary={"dimensions": "max(len(vector))"},
)

EMBEDDING_SPACE = Table(
    "embedding_space",
    "project",
    "Where the vectors came from, and whether they can be trusted.",
    (
        g.text(
            "origin",
            "What the vectors come from.",
            *("given", "borrowed", "playlists", "sessions", "user_items"),
        ).optional(),
        g.count("items", "Items that got a vector."),
        g.text("method", "How they were trained.", "word2vec", "svd").optional(),
        g.text(
            "level", "At artist, every song has its artist's trained vector.", "item", "artist"
        ).optional(),
        g.count("tokens", "Length of the training corpus.").optional(),
        g.count("epochs", "Passes over the corpus.").optional(),
        g.number("mean_cosine", "Mean cosine between two items.", -1, 1).optional(),
        g.share(
            "neighbour_accuracy",
            "In sequences kept out of training, how often an item is nearer to the next one than "
            "to a random one. 0.5 is chance.",
        ).optional(),
        g.number(
            "channel_separation",
            "For vectors from sessions: 0 if both channels play the same items, 1 if they share "
            "none. From 0.5, the space sets the channels apart and cannot compare them.",
            -1,
            1,
        ).optional(),
        g.flag("usable", "If false, the measures that need vectors are NULL."),
        g.text("reason", "Why the space is not usable.").optional(),
    ),
    summary={"origin": "min(origin)", "mean cosine": "min(mean_cosine)"},
)

SPACE_AGREEMENT = Table(
    "space_agreement",
    "yardstick",
    "What the GS-score followed when the fit was made, among users of ten items or more.",
    (
        g.text(
            "compared_with",
            "Tag concentration (1 / herfindahl), the mean log listeners of a user's streams, or "
            "the GS-score in a space that is trained another way.",
            *("tags", "popularity", "other_space"),
        ),
        g.text(
            "held_equal",
            "What a partial correlation allows for: tag concentration and the number of items.",
            *("tags and items", "items"),
        ).optional(),
        g.text("other_method", "How the other space is trained.", "word2vec", "svd").optional(),
        g.USERS.meaning("Users compared: a seeded sample, if there are over 30,000."),
        *with_interval(g.number("spearman", "Rank correlation with the GS-score.", -1, 1)),
    ),
    key=("compared_with",),
)
