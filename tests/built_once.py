"""Projects that several files of tests read."""

import shutil

from filelock import FileLock

from tests.support import build


def built_once(tmp_path_factory, worker_id, name, make):
    """The project that `make` sets up in a folder, run by the first worker to ask for it."""
    own = tmp_path_factory.getbasetemp()
    place = (own if worker_id == "master" else own.parent) / "built_once"
    place.mkdir(exist_ok=True)
    folder, done = place / name, place / f"{name}.done"
    with FileLock(place / f"{name}.lock"):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(make(folder))
            done.touch()
    return folder
