"""Jinja, set up so that every value is escaped for the file that it lands in."""

import math
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from ...messages import counted
from ..errors import ReportError
from . import escaping, layout, model, numbers, plain

BUNDLED = Path(__file__).parents[1] / "templates"
PAGE_PARTS = ("report.css", "report.js", "tables.js", "panel.js")
SUFFIXES = {"latex": "tex", "html": "html", "markdown": "md"}
ESCAPES: dict[str, Callable[[str], str]] = {
    "latex": escaping.latex,
    "html": Markup.escape,
    "markdown": escaping.markdown,
    "table": str,
}
STATEMENTS = (
    "(?:end)?(?:if|for|set|macro|call|filter|block|with|raw|autoescape)"
    "|elif|else|include|import|from|extends"
)


class LatexBraces(Extension):
    r"""Leaves `{{figures/}}`, `{#1}` and `{%` at a line's end to LaTeX.

    `{{` is Jinja's before a space or a name that the template knows, `{%` before one of Jinja's
    keywords, and `{#` before a space. Other pairs are parted by a mark that `Templates` removes.
    """

    MARK = "\ufdd0"

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        defined = re.findall(r"\{%[-+]?\s*(?:set|for|macro|with)\s+([\w, ]+)", source)
        known = {*self.environment.globals, "loop", *re.findall(r"\w+", " ".join(defined))}
        tags = (
            rf"\{{\{{(?:-?\s+(?![\s\\%])|(?=\(*(?:{'|'.join(known)})\b)).*?\}}\}}"
            rf"|\{{%[-+]?[ \t]*(?:{STATEMENTS})\b(?:(?!\{{%).)*?%\}}"
            r"|\{#-?\s.*?#\}"
        )
        pattern = re.compile(rf"({tags})|\{{(?=[{{%#])", re.DOTALL)
        return pattern.sub(lambda match: match[1] or "{" + self.MARK, source)


class Sandbox(SandboxedEnvironment):
    """Jinja's sandbox, which also closes the ways to files that it leaves open."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return not isinstance(value, Templates) and super().is_safe_attribute(obj, attr, value)

    def join_path(self, template: str, parent: str) -> str:
        if not template.endswith((".jinja", ".j2")) and template not in PAGE_PARTS:
            raise ReportError(f'only templates can be included; name it "{template}.jinja"')
        return template


def _number_filter(write: Callable[..., str]) -> Callable[..., str]:
    def apply(value: Any, *args: int, **options: int) -> str:
        value = getattr(value, "value", value)  # a query that gave one number
        if value is None:
            return "–"
        if not numbers.is_number(value):
            raise ReportError(f"a number filter was given {str(value)!r}, which is not a number")
        return write(value, *args, **options)

    return apply


def _num(value: float, decimals: int | None = None) -> str:
    return numbers.significant(value) if decimals is None else numbers.fixed(value, decimals)


def _series(items: Any, last: str = "and") -> str:
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def _named(names: Iterable[str], shown: Callable[[str], str], most: int, last: str = "and") -> str:
    """The first few of the distinct names, as in "a, b and 3 others"."""
    words = list(dict.fromkeys(map(shown, names)))
    if words[most:]:
        words[most:] = [counted(len(words) - most, "other")]
    return _series(words, last)


FILTERS = {
    "num": _number_filter(_num),
    "sig": _number_filter(numbers.significant),
    "percent": _number_filter(numbers.percent),
    "pvalue": _number_filter(numbers.p_value),
    "thousands": _number_filter(lambda value: f"{value:z,.0f}"),
    "counted": counted,
    "series": _series,
    "named": _named,
    "literal": escaping.literal,
    "sentence": lambda text: text.rstrip().removesuffix(".") + ".",
    "slug": escaping.slug,
    "breakable": lambda text: Markup(escaping.breakable_latex(text)),
    "spans": model.spans,
    "width": layout.natural_width,
    "floats": layout.floats,
    "heading": plain.heading,
    "text_bar": plain.text_bar,
}


class Templates:
    """The bundled templates, behind those of the same name in the user's folder."""

    def __init__(self, folder: str | Path | None = None, **functions: Any) -> None:
        if folder is not None and not Path(folder).is_dir():
            raise ReportError(f'The templates folder "{folder}" does not exist.')
        self.own = None if folder is None else Path(folder)
        self.folders = [self.own, BUNDLED] if self.own else [BUNDLED]
        self.loader = jinja2.FileSystemLoader(self.folders, encoding="utf-8-sig")
        self.functions = functions
        self._names_read: dict[str, set[str]] = {}
        self._environments: dict[str, jinja2.Environment] = {}

    def environment(self, format: str) -> jinja2.Environment:
        if format not in self._environments:
            escape = lru_cache(2**14)(lambda text: Markup(ESCAPES[format](text)))

            # Taking the context stops Jinja from HTML-escaping constants as it compiles.
            @jinja2.pass_context
            def finalize(_: Any, value: Any) -> Markup:
                if isinstance(value, Markup):
                    return value
                return escape("–" if value is None else str(value))

            environment = Sandbox(
                loader=self.loader,
                undefined=jinja2.StrictUndefined,
                autoescape=format != "table",
                finalize=finalize if format in ("latex", "markdown") else None,
                extensions=[LatexBraces] if format == "latex" else [],
                trim_blocks=True,
                lstrip_blocks=True,
                keep_trailing_newline=True,
                auto_reload=False,
                optimized=False,  # it costs more than it saves
            )
            environment.filters.update(FILTERS)
            environment.globals.update(self.functions, zip=zip, infinity=math.inf)
            self._environments[format] = environment
        return self._environments[format]

    def render(self, name: str | list[Any], format: str, /, **values: Any) -> str:
        with self.explained():
            template = self.environment(format).get_or_select_template(name)
            return template.render(values).replace(LatexBraces.MARK, "")

    def variables(self, name: str, /, **values: Any) -> dict[str, Any]:
        """What a template sets at its top level."""
        with self.explained():
            module = self.environment("table").get_template(name).make_module(values)
        return {key: value for key, value in vars(module).items() if not key.startswith("_")}

    def names_read(self, name: str) -> set[str]:
        """The variables that a template uses, and the macros that it defines."""
        if name not in self._names_read:
            environment = self.environment("table")
            with self.explained():
                tree = environment.parse(self.loader.get_source(environment, name)[0])
            self._names_read[name] = {node.name for node in tree.find_all(nodes.Macro)} | {
                node.name for node in tree.find_all(nodes.Name) if node.ctx == "load"
            }
        return self._names_read[name]

    def table(self, table: model.Table, format: str, *, in_page: bool = False) -> str:
        if format == "table":
            return plain.aligned_text(table)
        names = [f"{name}.{SUFFIXES[format]}.jinja" for name in (f"tables/{table.name}", "table")]
        return self.render(names, format, table=table, in_page=in_page)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a fault in a user's template into a message that names the file and line."""
        try:
            yield
        except jinja2.TemplateSyntaxError as error:
            raise ReportError(f"{error.filename}, line {error.lineno}: {error.message}") from error
        except Exception as error:
            own = [
                frame
                for frame in traceback.extract_tb(error.__traceback__)
                if not frame.filename.endswith(".py")
                and self.own
                and Path(frame.filename).resolve().is_relative_to(self.own.resolve())
            ]
            if isinstance(error, UnicodeDecodeError):
                raise ReportError("A template is not UTF-8 text; save it as UTF-8.") from error
            if not own:
                raise
            raise ReportError(f"{own[-1].filename}, line {own[-1].lineno}: {error}") from error
