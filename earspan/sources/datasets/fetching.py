"""Fetching files so that an interrupted download can be restarted, and never passes as whole."""

import os
import re
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

import requests
import urllib3
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from earspan.errors import EarspanError
from earspan.project import Progress

CHUNK_BYTES = 1 << 16
SILENT_SECONDS = 60


class Receipt(BaseModel):
    """Where a file is from. `version` is the server's; `size` is set once the file is whole."""

    address: str
    version: str | None = None
    size: int | None = None


def fetch_all(addresses: Sequence[str], folder: Path, progress: Progress) -> dict[Path, bool]:
    """Each file, and whether it had to be fetched."""
    folder.mkdir(parents=True, exist_ok=True)
    transfers = [Transfer(address, folder) for address in addresses]
    try:
        with FileLock(folder / ".download.lock", blocking=False):
            wanted = [transfer for transfer in transfers if not transfer.is_finished()]
            for transfer in wanted:
                transfer.fetch(progress)
    except Timeout:
        raise EarspanError(f"Another download is writing to {folder}. Let it finish.") from None
    return {transfer.file: transfer in wanted for transfer in transfers}


class Transfer:
    """Its working files are hidden, so `init` never takes one for data."""

    def __init__(self, address: str, folder: Path) -> None:
        self._address = address
        self.file = folder / address.rpartition("/")[2]
        self._partial = folder / f".{self.file.name}.partial"
        self._receipt_file = folder / f".{self.file.name}.receipt"

    def is_finished(self) -> bool:
        if not self.file.exists():
            return False
        # Releases share file names, and a browser leaves a cut download under the full name.
        if self._receipt().size != self.file.stat().st_size:
            raise EarspanError(
                f"{self.file} is in the way: it is not a finished download of {self._address}. "
                "Move it, or name another folder."
            )
        return True

    def fetch(self, progress: Progress) -> None:
        progress(f"asking for {self.file.name}")
        try:
            with self._request() as response:
                self._refuse_unusable(response)
                self._save(response, progress)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise EarspanError(
                    f"The certificate of {self._address} cannot be verified. If a proxy of yours "
                    "signs it, set REQUESTS_CA_BUNDLE, or get the file from the publisher's page.",
                    private=str(error),
                ) from None
            raise self._interrupted(str(error)) from None
        self._write_receipt(size=self._partial.stat().st_size)
        self._partial.replace(self.file)

    def _request(self) -> requests.Response:
        """For the rest of the file, if the server can tell that it is still the same file."""
        version, held = self._receipt().version, self._bytes_held()
        if version and held:
            response = self._get({"Range": f"bytes={held}-", "If-Range": version})
            continues = response.headers.get("Content-Range", "").startswith(f"bytes {held}-")
            if response.status_code == HTTPStatus.PARTIAL_CONTENT:
                # Not every server heeds If-Range.
                if continues and _version(response) == version:
                    return response
            elif response.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return response
            response.close()
        return self._get({})

    def _get(self, headers: dict[str, str]) -> requests.Response:
        # Lengths and ranges must count the file's own bytes.
        headers = headers | {"Accept-Encoding": "identity"}
        return requests.get(self._address, headers=headers, stream=True, timeout=SILENT_SECONDS)

    def _refuse_unusable(self, response: requests.Response) -> None:
        is_chunked = "chunked" in response.headers.get("Transfer-Encoding", "").lower()
        if response.status_code not in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
            fault = f"answered with status {response.status_code}"
        elif response.headers.get("Content-Type", "").startswith("text/html"):
            fault = "gave a web page in place of the file"
        elif _whole_size(response) is None and not is_chunked:
            fault = "does not say how long the file is, so a cut could not be noticed"
        else:
            return
        raise EarspanError(
            f"{self._address} {fault}. Try again later, or get the file from the publisher's page."
        )

    def _save(self, response: requests.Response, progress: Progress) -> None:
        if response.status_code == HTTPStatus.OK:
            # In this order, so that old bytes never stand under a new version.
            self._partial.unlink(missing_ok=True)
            self._write_receipt(version=_version(response))
        size = _whole_size(response)
        of_size = "" if size is None else f" of {size / 1e6:,.1f}"
        with self._partial.open("ab") as partial:
            for chunk in response.raw.stream(CHUNK_BYTES, decode_content=False):
                partial.write(chunk)
                progress(f"fetching {self.file.name}: {partial.tell() / 1e6:,.1f}{of_size} MB")
            partial.flush()
            os.fsync(partial.fileno())
        if size not in (None, self._bytes_held()):
            raise self._interrupted(f"The file has {size:,} bytes.")

    def _interrupted(self, detail: str) -> EarspanError:
        return EarspanError(
            f"The connection to {self._address} failed or was cut, with {self._bytes_held():,} "
            "bytes fetched. Run the same command again to continue.",
            private=detail,
        )

    def _bytes_held(self) -> int:
        return self._partial.stat().st_size if self._partial.exists() else 0

    def _receipt(self) -> Receipt:
        blank = Receipt(address=self._address)
        try:
            receipt = Receipt.model_validate_json(self._receipt_file.read_bytes())
        except (FileNotFoundError, ValidationError):
            return blank
        return receipt if receipt.address == self._address else blank

    def _write_receipt(self, version: str | None = None, size: int | None = None) -> None:
        receipt = Receipt(address=self._address, version=version, size=size)
        self._receipt_file.write_text(receipt.model_dump_json(), encoding="utf-8")


def _version(response: requests.Response) -> str | None:
    """A weak ETag does not promise the same bytes."""
    tag = response.headers.get("ETag", "")
    return tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified")


def _whole_size(response: requests.Response) -> int | None:
    is_part = response.status_code == HTTPStatus.PARTIAL_CONTENT
    header = response.headers.get("Content-Range" if is_part else "Content-Length", "")
    return int(match[0]) if (match := re.search(r"\d+$", header)) else None
