"""Which releases can use a database."""

from earspan.sql import glossary as g
from earspan.sql.schema import Table

EARSPAN_FORMAT = Table(
    "earspan_format",
    "database",
    "Earspan refuses a database in a later format than its own.",
    (g.count("format_version", "Raised when earlier releases would misread the tables.", 1),),
)
