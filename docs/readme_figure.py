"""Draws docs/hetrec.png from a HetRec project: python docs/readme_figure.py DIR"""

import json
import sys
from pathlib import Path

from earspan import connect
from earspan.report.images import png

CREDIT = (
    "Data: HetRec 2011, 1,892 Last.fm listeners (Last.fm and its taggers; Cantador, Brusilovsky "
    "and Kuflik). Kinds of tag are model-labelled."
)

with connect(sys.argv[1]) as db:
    ((reading, text),) = db.sql(
        "SELECT text, spec FROM report WHERE name = 'tags_by_volume'"
    ).fetchall()
spec = json.loads(text)
spec["title"] |= {"subtitle": [reading, CREDIT], "subtitleColor": "#52606d"}
Path(__file__).with_name("hetrec.png").write_bytes(png(spec, scale=1.25))
