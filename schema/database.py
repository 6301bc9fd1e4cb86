"""Opening, creating and upgrading the file."""

import atexit
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from . import catalog
from .errors import DatabaseError, LockedError, first_paragraph
from .sources import literal, source

Location = str | os.PathLike[str]

DEFAULT_DB = "effort.duckdb"
CATALOG = "effortdb"  # the name that the file is attached under
FORMAT_VERSION = 2  # migrations/N.sql reaches format N from the one before
_open: list[Connection] = []


@contextmanager
def connect(
    path: Location = DEFAULT_DB,
    *,
    write: bool = False,
    create: bool = False,
    udfs: bool = False,
    wait: float = 10.0,
    external: bool = False,
) -> Iterator[Connection]:
    """Hold the file for the length of a `with` block, waiting up to `wait` seconds for its lock.

    `create` makes the file if there is none. `udfs` registers the Python functions. A reading
    connection touches no other file unless `external` is set, so that the views in someone
    else's database cannot either. A writer upgrades a file of an older format, and a reader sees
    an upgraded copy.
    """
    file = Path(path).expanduser()
    if not file.exists():
        if not create:
            raise DatabaseError(
                f"There is no database at {file}. Run a study first, or name another with --db."
            )
        _create(file)
    if write and _log(file).exists():
        # Closing a writer folds the log into the file, which must not happen to one we refuse.
        with private_instance() as con:
            _attach(con, file, write=False, wait=wait)
            _format(con, file)
    with private_instance(temp_directory=f"{file.absolute()}.tmp") as con, _interruptible(con):
        _attach(con, file, write=write, wait=wait)
        version, definitions = _format(con, file)
        if write and (version, definitions) != (FORMAT_VERSION, catalog.digest()):
            _upgrade(con, file, version)
        elif version < FORMAT_VERSION:
            copy = _upgraded_copy(file.resolve(), version, _last_change(file))
            reopen(con, copy, write=False, wait=wait)
        if udfs:
            from .udfs.functions import register

            register(con)
        if not write and not external:
            con.execute("set enable_external_access = false")
        yield con


def reopen(con: Connection, path: Location, *, write: bool, wait: float) -> None:
    """Let go of the file and take its other lock. Functions and temporary tables stay."""
    con.execute(f"use memory; detach {CATALOG}")
    _attach(con, Path(path).expanduser(), write=write, wait=wait)


def interrupt() -> None:
    """Stop every running statement, from any thread. DuckDB does not always see Ctrl-C."""
    for con in list(_open):
        with suppress(duckdb.Error):
            con.interrupt()


@contextmanager
def _interruptible(con: Connection) -> Iterator[None]:
    _open.append(con)
    try:
        yield
    except RuntimeError as error:
        if str(error) != "Query interrupted":  # how DuckDB passes on a Ctrl-C that it does see
            raise
        con.interrupt()
        raise KeyboardInterrupt from None
    finally:
        _open.remove(con)


def private_instance(**settings: str | int) -> Connection:
    """An in-memory DuckDB of our own: a shared one would share, and outlive, our UDFs."""
    con = duckdb.connect(config={"autoinstall_known_extensions": False, **settings})
    con.execute("set python_enable_replacements = false")
    # In Jupyter without ipywidgets the bar is off, and DuckDB refuses even to turn it off.
    with suppress(duckdb.InvalidInputException):
        con.execute("set enable_progress_bar = false")
    return con


@contextmanager
def transaction(con: Connection) -> Iterator[None]:
    """Commit the block's statements together, or none of them."""
    con.begin()
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):
            con.rollback()
        raise
    con.commit()


def waiting_folder(db: Location) -> Path:
    """Where a run keeps finished results while the file is locked."""
    return Path(f"{Path(db).expanduser()}.waiting")


def waiting_notice(db: Location) -> str | None:
    """What to tell a reader when some results are not in the file yet."""
    folder = waiting_folder(db)
    if not any(folder.glob("*.npz")):
        return None
    return (
        f"Some results are waiting in {folder} and are not shown here. "
        "The next command that writes to the database, such as run, loads them."
    )


def _log(file: Path) -> Path:
    return Path(f"{file.resolve()}.wal")


def _attach(con: Connection, file: Path, *, write: bool, wait: float) -> None:
    options = "type duckdb" if write else "type duckdb, read_only"
    deadline = time.monotonic() + wait
    while True:
        try:
            con.execute(f"attach {literal(str(file.resolve()))} as {CATALOG} ({options})")
            con.execute(f"use {CATALOG}")
            return
        except duckdb.Error as error:
            holder = _holder(str(error))
            if holder is None:
                raise _unreadable(file, str(error)) from None
            if time.monotonic() >= deadline:
                raise LockedError(
                    f"{file} is held by {holder}. Close that connection, or wait for it to end."
                ) from None
        time.sleep(0.05)


def _holder(message: str) -> str | None:
    """Who has the file, if that is what DuckDB's message is about."""
    if "Unique file handle conflict" in message:
        return f"another connection in this same process (PID {os.getpid()})"
    if named := re.search(r"(?:lock is held|already open) in\s+(.*?\(?PID \d+\)?)", message, re.S):
        return named[1]
    unnamed = "could not set lock|sharing violation|used by another process"
    return "another program" if re.search(unnamed, message, re.I) else None


def _unreadable(file: Path, message: str) -> DatabaseError:
    if "not a valid DuckDB database" in message or file.is_dir():
        return _foreign(file)
    return DatabaseError(f"Cannot open {file}: {message.splitlines()[0]}")


def _foreign(file: Path) -> DatabaseError:
    return DatabaseError(
        f"{file} is not an effortdb database, and was left as it is. Name another with --db."
    )


def _format(con: Connection, file: Path) -> tuple[int, str]:
    """The file's format version, and the digest of the views that it holds."""
    try:
        [(version,)] = con.execute("select version::integer from effortdb_format").fetchall()
        if version > FORMAT_VERSION:
            raise DatabaseError(
                f"{file} has format {version}, from a newer effortdb; this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade effortdb. The file was left as it is."
            )
        return version, con.execute("select definitions from effortdb_format").fetchall()[0][0]
    except DatabaseError:
        raise
    except (duckdb.ProgrammingError, duckdb.DataError, TypeError, ValueError):
        raise _foreign(file) from None


def migrate(con: Connection, version: int) -> None:
    """Bring base tables of that format to the present one."""
    for step in range(version + 1, FORMAT_VERSION + 1):
        con.execute(source(f"migrations/{step}"))


def _last_change(file: Path) -> tuple[tuple[int, int], ...]:
    facts = [path.stat() for path in (file, _log(file)) if path.exists()]
    return tuple((one.st_mtime_ns, one.st_size) for one in facts)


@cache  # a report connects many times
def _upgraded_copy(file: Path, version: int, _change: object) -> Path:
    """A temporary copy of the file in the present format, since readers never alter a file."""
    from .stored.refresh import refresh
    from .udfs.functions import register

    copy = Path(tempfile.mkdtemp(prefix="effortdb-"), file.name)
    atexit.register(shutil.rmtree, copy.parent, ignore_errors=True)
    # The log goes first, because closing the file after copying it gives up this process's lock.
    if _log(file).exists():
        shutil.copyfile(_log(file), _log(copy))
    shutil.copyfile(file, copy)
    with private_instance() as con:
        _attach(con, copy, write=True, wait=0)
        con.execute("set enable_external_access = false")
        _upgrade(con, file, version)
        register(con)
        refresh(con, "")  # a broken measure is for its own run to report
    return copy


def _upgrade(con: Connection, file: Path, version: int) -> None:
    try:
        with transaction(con):
            migrate(con, version)
            catalog.install(con)
            con.execute("update effortdb_format set version = ?", [FORMAT_VERSION])
    except duckdb.Error as error:
        raise DatabaseError(
            f"Cannot upgrade {file}, which was left as it is: {first_paragraph(error)}"
        ) from None


def _create(file: Path) -> None:
    """Build the file under another name, so that it appears whole or not at all."""
    target = file.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(6).hex()}.new")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if _log(target).exists() and not target.exists():
            _log(target).unlink(missing_ok=True)  # a deleted database's log must not be replayed
        with private_instance() as con:
            # Every table takes at least a block; with smaller ones DuckDB stops packing integers.
            con.execute(
                f"attach {literal(str(draft))} as {CATALOG} "
                f"(type duckdb, storage_version 'v1.4.0', block_size 65536); use {CATALOG}"
            )
            with transaction(con):
                con.execute(source("tables"))
                con.execute("insert into effortdb_format values (?, '')", [FORMAT_VERSION])
                catalog.install(con)
            con.execute("checkpoint")
        try:
            os.link(draft, target)  # unlike a rename, this never replaces a rival's file
        except OSError:
            if not target.exists():  # a file system without hard links
                draft.rename(target)
    except (OSError, duckdb.OperationalError) as error:
        raise DatabaseError(f"Cannot create {file}: {error}") from None
    finally:
        for leftover in (draft, _log(draft)):
            with suppress(OSError):
                leftover.unlink()
