"""Finding a catalogue file on this machine, or fetching it once."""

import hashlib
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..dataset import DataError

_RETRIES = 2


def cache_folder() -> Path:
    usual = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA")}
    base = os.environ.get("XDG_CACHE_HOME") or usual.get(sys.platform) or "~/.cache"
    return Path(base).expanduser() / "effortdb" / "datasets"


@dataclass(frozen=True)
class PublicFile:
    name: str
    url: str
    sha256: str
    encoding: str = "utf-8-sig"

    def local(self) -> Path | None:
        given = os.environ.get("EFFORTDB_DATA")
        folders = [Path(given).expanduser(), cache_folder()] if given else [cache_folder()]
        return next((path for folder in folders if (path := folder / self.name).is_file()), None)

    def fetch(self) -> Path:
        """The path of a verified copy. A damaged copy in the cache is fetched again."""
        path = self.local()
        try:
            if path and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256:
                return path
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from None
        if path and path.parent != cache_folder():
            raise DataError(
                f"{path} is not the catalogue's {self.name}: its SHA-256 checksum differs. Replace "
                f"it with {self.url}, or give it as `path` to use it as a file of your own."
            )
        return self._download()

    def _download(self) -> Path:
        import pooch

        folder = cache_folder()
        downloader: Any = pooch.HTTPDownloader(timeout=20)
        registry, urls = {self.name: f"sha256:{self.sha256}"}, {self.name: self.url}
        store = pooch.Pooch(folder, "", registry, urls, retry_if_failed=_RETRIES)
        try:
            return Path(store.fetch(self.name, downloader=downloader))
        except OSError as error:
            cause = _cause(error)
        except ValueError:
            cause = "what arrived has the wrong SHA-256 checksum"
        raise DataError(
            f"Cannot download {self.name}: {cause}. Get it from {self.url} and put it in {folder}, "
            "or in a folder that the environment variable EFFORTDB_DATA names."
        )


def _cause(error: OSError) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, exceptions.SSLError):
        reason = re.search(r"certificate verify failed: ([^(]+) \(", str(error))
        if reason:
            return f"the server's certificate is not trusted ({reason[1]}; see REQUESTS_CA_BUNDLE)"
        return "no secure connection could be agreed on"
    if isinstance(error, exceptions.ProxyError):
        return "the proxy cannot be reached, or refuses"
    if isinstance(error, exceptions.ChunkedEncodingError) or "aborted" in str(error):
        return "the connection was cut before the whole file had arrived"
    if isinstance(error, exceptions.Timeout) or "timed out" in str(error):
        return "the server did not answer in time"
    if isinstance(error, exceptions.ConnectionError):
        return "no connection"
    return error.strerror or str(error)
