"""Bytes, text and JSON of a file, compressed or not, within limits, with errors that name it."""

import io
import json
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from earspan.errors import EarspanError
from earspan.sources import limits
from earspan.sources.numbers import StoredNumber

UNICODE = "unicode"
COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bz2",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x04\x22\x4d\x18": "lz4",
    b"\xfd7zXZ": "xz",
}
# Numbers stay as they were written, since they may be ids.
JSON = json.JSONDecoder(parse_int=str, parse_float=StoredNumber, parse_constant=str)


class _Limited(io.RawIOBase):
    def __init__(self, stream: IO[bytes], file: Path) -> None:
        self._stream, self._budget = stream, limits.UnpackingBudget(file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._budget.spend(len(data))
        buffer[: len(data)] = data
        return len(data)


class InShortBlocks(io.RawIOBase):
    """Arrow reads 32 blocks ahead, and a row must fit in one. These are only as long as needed."""

    def __init__(self, stream: IO[bytes], file: Path, mend: Callable[[bytes], bytes]) -> None:
        self._stream, self._file, self._mend = stream, file, mend
        self._in_line = 0

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        usual = size // 16
        block = self._stream.read(usual) + self._stream.readline(size - usual)
        ends = [at for end in b"\n\r" if (at := block.find(end)) >= 0]
        if self._in_line + min(ends, default=len(block)) >= limits.LINE_BYTES:
            raise limits.line_too_long(self._file)
        last_end = block.rfind(b"\n") if b"\n" in block else block.rfind(b"\r")
        self._in_line = len(block) - last_end - 1 + self._in_line * (not ends)
        return self._mend(block)


@contextmanager
def open_bytes(file: Path) -> Iterator[IO[bytes]]:
    try:
        with file.open("rb") as raw:
            start = raw.peek(8)
            kind = next((k for magic, k in COMPRESSIONS.items() if start.startswith(magic)), None)
            if kind is None:
                yield raw
            else:
                with (
                    lzma.LZMAFile(raw) if kind == "xz" else pa.input_stream(file, kind) as unpacked
                ):
                    yield io.BufferedReader(_Limited(unpacked, file), 1 << 16)
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise EarspanError(f"{file} cannot be read: {error}. Copy or download it again.") from None


def first_bytes(file: Path, count: int) -> bytes:
    with open_bytes(file) as stream:
        return stream.read(count)


def codec_of(file: Path, encoding: str) -> str:
    """`unicode` is UTF-8, or the UTF-16 or UTF-32 that a byte-order mark announces."""
    return json.detect_encoding(first_bytes(file, 4)) if encoding == UNICODE else encoding


def wrong_encoding(file: Path, encoding: str) -> EarspanError:
    return EarspanError(
        f"{file} is not {encoding} text. Set reading.encoding to the file's encoding: cp1252 for "
        "Excel's plain CSV in Western Europe and the Americas."
    )


@contextmanager
def open_text(file: Path, encoding: str = UNICODE) -> Iterator[IO[str]]:
    try:
        with open_bytes(file) as stream:
            yield io.TextIOWrapper(stream, encoding=codec_of(file, encoding))
    except UnicodeError:
        raise wrong_encoding(file, encoding) from None


def head(file: Path, encoding: str = UNICODE, size: int = 1 << 16) -> str:
    """The start of any file, for recognising it. Bytes that are not text are replaced."""
    text = first_bytes(file, size).decode(codec_of(file, encoding), errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def numbered_lines(file: Path, encoding: str = UNICODE) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without their ends. Only CR and LF end a line."""
    with open_text(file, encoding) as text:
        for number, line in enumerate(iter(lambda: text.readline(limits.LINE_BYTES), ""), 1):
            if len(line) == limits.LINE_BYTES:
                raise limits.line_too_long(file)
            if line.strip():
                yield number, line.rstrip("\n").removeprefix("\ufeff")


def json_object(line: str) -> dict[str, Any] | None:
    """None if the line is not one whole JSON object."""
    try:
        record = JSON.decode(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def read_json(file: Path, encoding: str = UNICODE) -> Any:
    """A whole JSON document, with its numbers as text."""
    with open_text(file, encoding) as stream:
        text = stream.read(limits.DOCUMENT_BYTES)
    if len(text) == limits.DOCUMENT_BYTES:
        raise limits.document_too_large(file)
    try:
        return JSON.decode(text)
    except RecursionError:
        raise limits.nested_too_deeply(file) from None
    except json.JSONDecodeError as error:
        raise EarspanError(
            f"{file} is incomplete JSON, or damaged, at line {error.lineno}. Copy or download it "
            "again."
        ) from None
