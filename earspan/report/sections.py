"""The headings of the report, in its order."""

ORDER = (
    OWN_BREADTH := "Breadth over time",
    OWN_DISCOVERY := "Discovery and repeats",
    OWN_CAUSES := "What shapes this listening",
    CHANNELS := "Recommended against chosen music",
    EXPERIMENTS := "Experiments",
    ATTRIBUTES := "Whose music gets heard",
    ADOPTION := "New songs, and what sticks",
    OUTCOMES := "Cancelling, subscribing and stopping",
    CHANGE := "Change over time",
    RANKERS := "Rankers",
    BREADTH := "How broad the listening is",
    SPACE := "Generalists and specialists",
    TAGS := "Tags and their audiences",
    SHAPE := "The shape of the data",
)
