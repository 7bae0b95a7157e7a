"""A simulated service as plain input files, with its planted truth beside them."""

import json
from pathlib import Path

from earspan.errors import EarspanError
from earspan.project import SETTINGS_FILE, Project
from earspan.sources.simulation.service import Service
from earspan.sources.simulation.simulator import simulate
from earspan.store.database import literal, new_session

TRUTH_FILE = "truth.json"


def write_simulation(folder: Path, service: Service) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EarspanError(f"{folder} is not an empty folder. Name a new one.")
    simulation = simulate(service)
    catalogue = simulation.catalogue
    folder.mkdir(parents=True, exist_ok=True)
    truth = {
        "simulated": True,
        "dials": service.model_dump(),
        "users": simulation.true_users.to_dict("records"),
        "items": catalogue.true_items.to_dict("records"),
    }
    (folder / TRUTH_FILE).write_text(json.dumps(truth, indent=1), encoding="utf-8")
    frames = {
        "items": catalogue.items,
        "item_tags": catalogue.item_tags,
        "playlists": catalogue.playlists,
        "events": simulation.events,
        "users": simulation.users,
        "subscriptions": simulation.subscriptions,
    }
    if service.attributes:
        frames["artists"] = simulation.artists
    if simulation.assignments is not None:
        frames["assignments"] = simulation.assignments
    with new_session() as db:
        for name, frame in frames.items():
            db.register("frame", frame)
            db.execute(f"COPY frame TO {literal(str(folder.resolve() / f'{name}.csv'))}")


def is_simulated(file: Path) -> bool:
    """Whether the simulator wrote this input file, or it is a simulated project's warehouse."""
    if file.suffix == ".duckdb" and file.with_name(SETTINGS_FILE).is_file():
        return Project.open(file.parent).settings.simulated
    truth = file.with_name(TRUTH_FILE)
    if not truth.is_file():
        return False
    with truth.open("rb") as stream:
        return b'"simulated": true' in stream.read(100)
