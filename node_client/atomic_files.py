"""Writes a file in one step, so that a crash or a full disk leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(
    path: Path, *, private: bool = False, overwrite: bool = True
) -> Iterator[BinaryIO]:
    """Gives a draft that becomes `path` if the block ends well.

    A `private` file is readable by its owner alone. Any other keeps the permissions it had.
    """
    draft = path.with_name(f".nodehub-{secrets.token_hex(8)}.tmp")
    mode = 0o600 if private or path.exists() else 0o666
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            path.touch(exist_ok=False)  # Of two writers at once, one fails here.
        elif not private:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_private(path: Path, data: bytes) -> None:
    """For keys and logins."""
    with atomic_write(path, private=True) as file:
        file.write(data)
