"""HTML for a table in a notebook: the document's text and colors, in the notebook's own style."""

from html import escape
from itertools import groupby, islice

from .sheets import Entry, Sheet

MAX_ROWS = 100


def render_html(sheets: list[Sheet], notes: list[str]) -> str:
    """Return the HTML for a table's `sheets` and `notes`."""
    paragraphs = (f"<p><small>{escape(note)}</small></p>" for note in notes)
    return "".join([*map(_render_sheet, sheets), *paragraphs])


def _render_sheet(sheet: Sheet) -> str:
    header = ""
    header_rows = sheet.get_header_rows()
    for row in header_rows[:-1]:
        spans = (_render_cell("th", entry, len(list(run))) for entry, run in groupby(row))
        header += f"<tr>{''.join(spans)}</tr>"
    for row in header_rows[-1:]:
        header += f"<tr>{''.join(_render_cell('th', entry) for entry in row)}</tr>"

    columns = sheet.get_body_columns()
    tags = ["th"] * len(sheet.labels) + ["td"] * len(sheet.cells)
    rows = islice(zip(*columns, strict=True), MAX_ROWS)
    body = "".join(f"<tr>{''.join(map(_render_cell, tags, row, strict=True))}</tr>" for row in rows)
    if columns and (omitted_count := len(columns[0]) - MAX_ROWS) > 0:
        body += f'<tr><td colspan="{len(columns)}">… and {omitted_count:,} more</td></tr>'
    caption = f"<caption>{escape(sheet.title)}</caption>" if sheet.title else ""
    return f"<table>{caption}<thead>{header}</thead><tbody>{body}</tbody></table>"


def _render_cell(tag: str, entry: Entry, span: int = 1) -> str:
    text = escape(entry.text)
    # A notebook typesets text between dollar signs as math, unless they are in separate tags.
    text = f"${text}$" if entry.kind == "math" else text.replace("$", "<span>$</span>")
    attributes = f' colspan="{span}"' if span > 1 else ""
    if entry.style:
        attributes += f' style="{escape(entry.style.to_css())}"'
    return f"<{tag}{attributes}>{f'<b>{text}</b>' if entry.is_best else text}</{tag}>"
