"""What calamine does not tell of a sheet, from the XML of .xlsx and .ods files."""

from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile

Place = tuple[int, int]  # a row and a column, counted from 0
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Markup:
    hidden: list[range] = field(default_factory=list)  # rows
    # A program that writes formulas may not work them out, and they would pass for blanks.
    formulas_without_result: dict[Place, str] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # calamine has those of .xlsx


def xlsx_markup(archive: ZipFile, sheet: str) -> Markup:
    sheets = parse(archive.open("xl/workbook.xml")).iterfind("*/{*}sheet")
    attributes = next(one.attrib for one in sheets if one.get("name") == sheet)
    link = next(value for key, value in attributes.items() if key.endswith("}id"))
    links = parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    part = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    markup, row = Markup(), -1
    for _, element in iterparse(archive.open(part[1:] if part[0] == "/" else f"xl/{part}")):
        if not element.tag.endswith("}row"):
            continue
        row = int(element.get("r", row + 2)) - 1
        if element.get("hidden") in ("1", "true"):
            markup.hidden.append(range(row, row + 1))
        prefix = element.tag.removesuffix("row")
        for position, cell in enumerate(element):
            formula = cell.findtext(f"{prefix}f")
            if formula is not None and not cell.findtext(f"{prefix}v") and cell.get("t") != "str":
                letters = cell.get("r", "").rstrip("0123456789")[::-1][:3]
                number = sum((ord(letter) - 64) * 26**i for i, letter in enumerate(letters))
                markup.formulas_without_result[row, (number or position + 1) - 1] = f"={formula}"
        element.clear()
    return markup


def ods_markup(archive: ZipFile, sheet: str) -> Markup:
    def count(element: Element, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    markup, row = Markup(), 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == sheet:
                break
            markup, row = Markup(), 0
        elif element.tag == f"{_TABLE}table-row":
            column = 0
            for cell in element:
                if (height := count(cell, "rows-spanned")) > 1:
                    markup.merged.append(((row, column), (row + height - 1, column)))
                if cell.get(f"{_TABLE}formula") and any(v == "error" for v in cell.attrib.values()):
                    markup.formulas_without_result[row, column] = "#VALUE!"
                column += count(cell, "columns-repeated")
            rows = range(row, row + count(element, "rows-repeated"))
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                markup.hidden.append(rows)
            row = rows.stop
            element.clear()
    return markup
