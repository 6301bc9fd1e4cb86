"""Texts' vectors, each computed once and kept on disk by the text's hash and the model's digest."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

from ..folds import Floats
from .encoder import Encoder

SAVED_TOGETHER = 64  # an interrupted run loses at most this many vectors


def cache_file(encoder: Encoder) -> Path:
    from platformdirs import user_cache_path

    folder = user_cache_path("effortdb", appauthor=False, opinion=False) / "embeddings"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # a vector says much about its text
    return folder / f"{encoder.digest}.sqlite"


def embeddings(encoder: Encoder, texts: Sequence[str], progress: bool = False) -> Floats:
    """[texts, the model's width]."""
    keys = [hashlib.sha256(text.encode(errors="replace")).digest() for text in texts]
    # SQLite, unlike DuckDB, lets several workers write to one file.
    with closing(sqlite3.connect(cache_file(encoder), timeout=600)) as cache:
        cache.execute("create table if not exists vectors (hash blob primary key, vector blob)")

        def saved(key: bytes) -> bytes:
            row = cache.execute("select vector from vectors where hash = ?", [key]).fetchone()
            return row[0] if row else b""

        if new := {key: text for key, text in zip(keys, texts, strict=True) if not saved(key)}:
            _encode(encoder, [*new.items()], cache, progress)
        return np.array([np.frombuffer(saved(key), "<f4") for key in keys], np.float64)


def _encode(
    encoder: Encoder, texts: list[tuple[bytes, str]], cache: sqlite3.Connection, progress: bool
) -> None:
    from rich.console import Console
    from rich.progress import Progress

    _ = encoder.loaded  # before the threads start, so that they share one model
    bar = Progress(console=Console(stderr=True), disable=not progress)
    with bar, ThreadPoolExecutor(os.cpu_count()) as threads:
        task = bar.add_task(f"Encoding {len(texts):,} texts", total=len(texts))
        for start in range(0, len(texts), SAVED_TOGETHER):
            keys, strings = zip(*texts[start : start + SAVED_TOGETHER], strict=True)
            vectors = [vector.tobytes() for vector in threads.map(encoder.vector, strings)]
            with cache:
                rows = zip(keys, vectors, strict=True)
                cache.executemany("insert or ignore into vectors values (?, ?)", rows)
            bar.advance(task, len(keys))
