"""Writes the workbooks and Parquet files under test/fixtures/formats with openpyxl and pyarrow.

The sentences are model-written.
"""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

OUT = Path(__file__).parent.parent / "fixtures" / "formats"


def workbook(name, sheets, adjust=lambda book: None):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    adjust(book)
    book.save(OUT / name)


def merge_and_hide(book):
    book["Data"].merge_cells("A4:A7")
    book["Old"].sheet_state = "hidden"


header = ["Language", "Segment", "Solution", "Source", "Translation", "MetricX"]
bold = CellRichText("Gute ", TextBlock(InlineFont(b=True), "Nacht"))
rows = [
    ["de", 1, "Alpha", "Good night", bold, 1.5],
    [None, 1, "Beta", "Good night", "Schöne\nNacht", 2.25],
    [None, 2, "Alpha", "The end", "Das Ende", None],
    [None, 2, "Beta", "The end", None, 25],
]
workbook(
    "long.xlsx",
    {"About": [["Engine trial"], ["Spring"]], "Data": [["Engine trial"], [], header, *rows], "Old": [header, rows[0]]},
    merge_and_hide,
)
workbook(
    "sheet-per-language.xlsx",
    {
        "German": [["Source", "Alpha", "Beta"], ["Good night", "Gute Nacht", "Schöne Nacht"]],
        "fr-CA": [["Source", "Beta", "Alpha", "Comment"], ["Good night", "Belle nuit", "Bonne nuit", "fine"]],
    },
)
workbook("formula.xlsx", {"Data": [header, ["de", 1, "Alpha", "Good night", "Gute Nacht", "=1+1"]]})

english = ["Good night", "The end", "Thank you"]
for pair, sides, codec in [
    ("de-en", [["Gute Nacht", "Das Ende", "Danke"], english], "snappy"),
    ("en-zh", [english[::-1], ["谢谢", "结束", "晚安"]], "zstd"),
    ("de-fr", [["Danke"], ["Merci"]], "gzip"),
]:
    structs = [dict(zip(pair.split("-"), texts)) for texts in zip(*sides)]
    pq.write_table(pa.table({"translation": structs}), OUT / f"{pair}.parquet", compression=codec, row_group_size=2)

scores = pa.table({"solution": ["Alpha", "Beta"] * 6, "labse": [0.25, None, 0.5] * 4})
for version in ["1.0", "2.0"]:
    pq.write_table(scores, OUT / f"pages-{version[0]}.parquet", data_page_version=version, store_schema=False)
