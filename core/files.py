"""Reading users' files, and writing files so that a crash never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from assim.core.errors import InputError

MAX_BYTES = 50_000_000
# Left to choose among all encodings, a detector misreads short files.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


class Decoded(NamedTuple):
    text: str  # with every line ending as "\n"
    encoding: str


def is_unicode(encoding: str) -> bool:
    """Any other encoding that `read_text` finds is a guess, which the user should hear of."""
    return encoding.lower().startswith(("utf", "ascii"))


def read_bytes(path: str | Path, limit: int = MAX_BYTES) -> bytes:
    """A user's file, or an `InputError` that says why it cannot be had."""
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    if len(data) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {limit / 1e6:g} MB.")
    return data


def read_text(path: str | Path, encoding: str | None = None, limit: int = MAX_BYTES) -> Decoded:
    """A user's text file. Without `encoding` it may be UTF-8, UTF-16 or Windows-1252."""
    import chardet

    data = read_bytes(path, limit)
    if not data:
        raise InputError(f"{path}: the file is empty.")
    if not encoding:
        encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data))[
            "encoding"
        ]
    try:
        text = data.decode(encoding) if encoding else "\0"
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try cp1250 or koi8-r.') from None
    except UnicodeError:
        raise InputError(
            f"{path}: this is not {encoding} text. Save it as UTF-8, or give its --encoding."
        ) from None
    if "\0" in text:
        raise InputError(f"{path}: this is a binary file, not text. Save it as plain text.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, str(encoding))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file beside `path`, and rename it to `path` once all of it is on the disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def saving(path: str | Path) -> Iterator[BinaryIO]:
    """`replacing` for a file that the user named, who is told if it cannot be written."""
    try:
        with replacing(Path(path).expanduser().resolve()) as file:
            yield file
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None
