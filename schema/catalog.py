from pathlib import Path


def source(name: str) -> str:
    return (Path(__file__).parent / f"{name}.sql").read_text(encoding="utf-8")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def digest() -> str:
    return ""


def install(con: object) -> None:
    """Nothing is derived from the base tables yet."""
