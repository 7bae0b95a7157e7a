"""Limits far above any real file, so that a broken or hostile one is refused quickly."""

from pathlib import Path

from earspan.errors import EarspanError

LINE_BYTES = 16 << 20
DOCUMENT_BYTES = 1 << 30
ARCHIVE_DEPTH = 3
ARCHIVE_MEMBERS = 2_000_000
# Listening logs shrink to a tenth or a twentieth.
UNPACKED_BYTES_FREE, UNPACKED_RATIO = 256 << 20, 200


class UnpackingBudget:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._left = UNPACKED_BYTES_FREE + UNPACKED_RATIO * file.stat().st_size

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise EarspanError(
                f"{self._file} unpacks to over {UNPACKED_RATIO} times its size, which no real data "
                "do. If you trust it, unpack it yourself."
            )


def line_too_long(file: Path) -> EarspanError:
    return EarspanError(
        f"{file} has a row longer than {LINE_BYTES >> 20} MB. Look for a quote that is never "
        "closed, or for missing line ends."
    )


def document_too_large(file: Path) -> EarspanError:
    return EarspanError(f"{file} is a document of over {DOCUMENT_BYTES >> 30} GB. Split it.")


def nested_too_deeply(file: Path) -> EarspanError:
    return EarspanError(f"{file} is nested far more deeply than any real data. Export it again.")
