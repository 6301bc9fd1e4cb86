"""Keeps text as text in LaTeX, Markdown, CSV, SQL and a terminal."""

import re
import unicodedata

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")

GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
MATH = {chr(0x3B1 + at): name for at, name in enumerate(GREEK.split()) if name != "-"} | {
    **{letter: unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΥΦΨΩ"},
    **{"Λ": "Lambda", "∞": "infty", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx"},
    **{"×": "times", "±": "pm", "→": "rightarrow", "√": "surd"},
}
LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    # After \\ or a rule, LaTeX would read these as an option.
    **{sign: "{" + sign + "}" for sign in "[]*"},
    **{sign: f"$\\{name}$" for sign, name in MATH.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    '"': r"{\char34}",
    "−": "$-$",
    "–": "--",
    "—": "---",
}
# The rest of what pdflatex can set with T1 fonts.
TYPESET = re.compile(r"[ -~\xa0-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165"
                     r"\u0168-\u017e\u0218-\u021b‘’“”„†‡•…€™]")  # fmt: skip
LATEX_SPECIAL = re.compile(
    r"(?P<minus>(?<![^ (\[])-(?=[\d∞]))|(?P<ligature>([-,'])(?=\3))|[^\w ()+,./:;=-]|[^ -~]|_"
)
MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~^$#{}&<>]|(?<![^\W_])_|_(?![^\W_])")
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that a terminal would obey."""
    return CONTROL.sub(" ", text)


def latex(text: str) -> str:
    return LATEX_SPECIAL.sub(_latex_sign, unicodedata.normalize("NFC", one_line(text)))


def breakable_latex(text: str) -> str:
    """LaTeX in which a line may end inside a word that is too long for a column."""
    pieces = re.split(r"(\S{25,})", text)
    for at, piece in enumerate(pieces):
        parts = re.findall(r"[^+,/_(]{0,15}.", piece) if at % 2 else [piece]
        pieces[at] = r"\nobreak\hfil\penalty50\hfilneg{}".join(map(latex, parts))
    return "".join(pieces)


def _latex_sign(match: re.Match[str]) -> str:
    sign = match[0]
    if match["minus"]:
        return "$-$"
    if match["ligature"]:
        return sign + r"\kern0pt{}"
    if sign in LATEX or TYPESET.match(sign):
        return LATEX.get(sign, sign)
    # pdflatex stops at a letter it has no font for; XeLaTeX and LuaLaTeX do not.
    return rf"{{\ifdefined\Umathchar {sign}\else[U+{ord(sign):04X}]\fi}}\hskip0pt{{}}"


def markdown(text: str) -> str:
    return MARKDOWN_SPECIAL.sub(lambda sign: ENTITIES.get(sign[0], "\\" + sign[0]), one_line(text))


def spreadsheet(text: str) -> str:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + text if risky and not NUMBER.fullmatch(text) else text


def literal(text: str) -> str:
    """An SQL string."""
    return "'" + text.replace("'", "''") + "'"


def slug(text: str) -> str:
    """A part of a file name or a LaTeX label."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9_]+", "-", letters.lower()).strip("-")[:60] or "x"


def slugs(texts: list[str], reserved: tuple[str, ...] = ()) -> dict[str, str]:
    """A different slug for each text."""
    found: dict[str, str] = {}
    for text in texts:
        name, number = slug(text), 1
        while name in reserved or name in found.values():
            number += 1
            name = f"{slug(text)}-{number}"
        found[text] = name
    return found
