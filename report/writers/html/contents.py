"""The table of contents, and the lists of figures and of tables."""

from html import escape

from report.model.tree import Document
from report.writers import front_matter
from report.writers.front_matter import ContentsEntry

from .writer import HtmlWriter


def render_contents(document: Document, writer: HtmlWriter) -> str:
    """Return the entries of the table of contents, or "" if the document has none."""
    entries = front_matter.build_table_of_contents(document, writer.settings)
    return "".join(_render_entry(f"depth-{entry.level}", entry, writer) for entry in entries)


def render_caption_lists(document: Document, writer: HtmlWriter) -> str:
    """Return each list named in `document.lists`, with its heading."""
    html = ""
    for name in dict.fromkeys(writer.settings.lists):
        entries = front_matter.build_caption_list(document, name)
        lines = "".join(_render_entry("listed", entry, writer) for entry in entries)
        title = escape(writer.language.words[f"list_of_{name}"])
        html += f'<nav class="list">\n<h2>{title}</h2>\n{lines}</nav>\n' if lines else ""
    return html


def _render_entry(css_class: str, entry: ContentsEntry, writer: HtmlWriter) -> str:
    number = f'<span class="number">{escape(entry.number)}</span>' if entry.number else ""
    label = f'<span class="entry">{number}{writer.render_nodes(entry.title)}</span>'
    return f'<p class="{css_class}"><a href="#{escape(entry.anchor)}">{label}</a></p>\n'
