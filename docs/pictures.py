"""Makes the manual's pictures from two projects: python docs/pictures.py HETREC DEMO"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from earspan import connect
from earspan.report.images import png

HERE = Path(__file__).parent
CREDIT = (
    "Data: HetRec 2011, 1,892 Last.fm listeners (Last.fm and its taggers; Cantador, Brusilovsky "
    "and Kuflik). Kinds of tag are model-labelled."
)
hetrec, demo = map(Path, sys.argv[1:])

with connect(hetrec) as db:
    ((text,),) = db.sql("SELECT spec FROM report WHERE name = 'tags_by_volume'").fetchall()
spec = json.loads(text)
spec["title"]["subtitle"].append(CREDIT)
(HERE / "hetrec.png").write_bytes(png(spec, scale=1.25))

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 920, "height": 900})
    page.goto((demo / "report/index.html").resolve().as_uri())
    below = page.locator(".answer").nth(3).bounding_box()["y"]
    page.screenshot(path=HERE / "report.png", clip={"x": 0, "y": 0, "width": 920, "height": below})

    command = [sys.executable, "-m", "earspan", "ui", demo]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = browser.new_page(viewport={"width": 1600, "height": 1400})
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            page.get_by_text("Materialize all").wait_for(timeout=120_000)
            page.wait_for_timeout(5_000)  # until the graph has moved into place
            page.screenshot(path=HERE / "ui.png")
        finally:
            server.terminate()
