"""The page's address. Any user of this machine can reach its port, so it holds a secret token too."""

import os
import re
import secrets
import socket
from contextlib import suppress
from pathlib import Path

from optreport.paths import CACHE

_TOKEN_FILE = CACHE / "watch-token"  # so that an open tab outlives a restart


class Address:
    def __init__(self, port: int) -> None:
        """Takes any free port if this one is busy."""
        try:
            self.listener = socket.create_server(("127.0.0.1", port))
        except OSError:
            self.listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.token = self.listener.getsockname()[1], _kept_token() or secrets.token_hex(16)
        self.url = f"http://127.0.0.1:{self.port}/{self.token}/"
        self.keep(Path())

    def keep(self, folder: Path) -> None:
        (path := folder / _TOKEN_FILE).parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(self.token)


def _kept_token() -> str:
    """A token that someone else could have read or written is no secret."""
    with suppress(OSError, ValueError), _TOKEN_FILE.open() as file:
        status, token = os.fstat(file.fileno()), file.read()
        if (
            status.st_uid == os.getuid()
            and not status.st_mode & 0o077
            and re.fullmatch("[0-9a-f]{32}", token)
        ):
            return token
    return ""
