"""Telling the files of a published data set apart by their headers, whatever they are called."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.names import name_key
from earspan.sources.reader import Batches
from earspan.sources.streams import UNICODE, first_bytes
from earspan.sources.tables.delimited import DelimitedFile

# A file's role to its header, with the names separated by spaces.
Signatures = Mapping[str, str]


class SignedFile:
    """A delimited file and which of `signatures` it has, if any."""

    def __init__(self, file: Path, encoding: str, signatures: Signatures) -> None:
        roles = {_keys(header.split()): role for role, header in signatures.items()}
        self._table = DelimitedFile.with_header(file, encoding, lambda names: _keys(names) in roles)
        self.file, self.role = file, roles.get(_keys(self._table.names))

    def batches(self, **columns: str) -> Batches:
        own = {name_key(name): name for name in self._table.names}
        return self._table.batches({plain: own[name_key(name)] for plain, name in columns.items()})


def roles_of(files: Sequence[Path], signatures: Signatures) -> dict[Path, str]:
    """The files that have one of the signatures."""
    # A data set may come as a million JSON files, and seeking a header in each takes hours.
    tables = (file for file in files if not first_bytes(file, 1).startswith((b"{", b"[")))
    return {file: role for file in tables if (role := SignedFile(file, UNICODE, signatures).role)}


def open_sources(
    files: Mapping[Path, Source], settings: Settings, signatures: Signatures
) -> list[tuple[SignedFile, Source]]:
    opened = []
    for file, source in files.items():
        signed = SignedFile(file, settings.reading_for(source).encoding, signatures)
        if signed.role is None:
            expected = "; ".join(signatures.values())
            raise EarspanError(f"{file} has none of the {source.format} headers: {expected}.")
        opened.append((signed, source))
    return opened


def _keys(names: Sequence[str]) -> frozenset[str]:
    return frozenset(map(name_key, names)) - {""}
