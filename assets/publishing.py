"""What a finished run hands to its users."""

from earspan.assets.registry import OPTIONAL_TABLES, TABLES
from earspan.project import Project
from earspan.report.page import publish_page
from earspan.sql.database import Connection
from earspan.sql.publish import publish_tables


def publish_results(project: Project, working: Connection) -> None:
    publish_tables(project, working, TABLES.keys() - OPTIONAL_TABLES)
    publish_page(project, working)
