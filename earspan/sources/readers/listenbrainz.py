"""One listener's ListenBrainz listens: the export, old or new, or pages saved from the API."""

import re
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

from earspan.errors import EarspanError
from earspan.sources.exports.listens import NO_CHANNEL, is_dump, listen_cells
from earspan.sources.exports.plays import CELLS, History
from earspan.sources.exports.service import Service
from earspan.sources.reader import batched
from earspan.sources.streams import head
from earspan.sources.tables.nested_json import is_blank_json, keys_in, member, records

OLD_EXPORT_NAME = re.compile(r"_lb-\d{4}-\d\d-\d\d.*\.json")
ACCOUNT = re.compile(r'"user_name"\s*:\s*"([^"]+)"')


def _is_history(file: Path, encoding: str) -> bool:
    start = head(file, encoding)
    keys = keys_in(start)
    # Feedback and pins describe tracks in the same way, but have no time of listening.
    has_listens = "listened_at" in keys and bool({"track_metadata", "inserted_at"} & keys)
    is_named = bool(OLD_EXPORT_NAME.search(file.name)) and is_blank_json(start)
    return is_named or {"payload", "listens"} <= keys or (has_listens and not is_dump(start))


def _export_of(file: Path, encoding: str) -> Hashable:
    if re.fullmatch(r"\d{4}", file.parent.name) and re.match(r"\d\d?\.jsonl", file.name):
        return file.parent.parent
    account = ACCOUNT.search(head(file, encoding))
    return account[1] if account else file


def _read(file: Path, encoding: str) -> History:
    return History(batched(_rows(file, encoding), CELLS), to_the_second=True)


def _rows(file: Path, encoding: str) -> Iterator[dict[str, Any]]:
    accounts = set()
    for number, listen in records(file, encoding, ("payload", "listens")):
        if account := member(listen, "user_name") or member(listen, "user_id"):
            accounts.add(str(account))
        if len(accounts) > 1:
            raise EarspanError(
                f"{file} has a second account's listens at row {number}. Give each person a file "
                "of their own, or use a dump that has user_id."
            )
        yield {"row_number": number} | listen_cells(listen)


_SERVICE = Service("listenbrainz", _is_history, _export_of, _read, lambda _: NO_CHANNEL)
recognise, parts = _SERVICE.recognise, _SERVICE.parts
