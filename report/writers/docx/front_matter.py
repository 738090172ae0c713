"""The front matter: title block, abstract, summary, table of contents and caption lists."""

from report.model import tree
from report.model.tree import Document
from report.writers.front_matter import (
    MAX_CONTENTS_LEVEL,
    Byline,
    ContentsEntry,
    build_bylines,
    build_caption_list,
    build_course_notes,
    build_table_of_contents,
)

from . import elements
from .context import Context, NodeWriter
from .elements import Block, Inline, make_paragraph, make_text
from .properties import ParagraphProperties

_LOGO_HEIGHT = 3.2  # in em
_COVER_TITLE_SPACE_BEFORE = 8  # in em
_CAPTION_STYLES = {"figures": "Image Caption", "tables": "Table Caption"}


def write_front_matter(document: Document, context: Context, writer: NodeWriter) -> list[Block]:
    """Return all blocks that precede the first body section of `document`."""
    settings, words = writer.settings, writer.language.words

    def write_titled_section(kind: str, title_style: str, style: str) -> list[Block]:
        nodes = tuple(
            node
            for section in document.sections
            if section.kind == kind
            for node in section.children
        )
        title = [make_paragraph([make_text(words[kind])], title_style)] if nodes else []
        return title + writer.write_blocks(nodes, context.with_style(style))

    summaries = write_titled_section("abstract", "Abstract Title", "Abstract")
    if settings.keywords:
        label = elements.make_styled_inline("Strong", [make_text(f"{words['keywords']}: ")])
        summaries.append(
            make_paragraph([label, make_text(", ".join(settings.keywords))], "Abstract")
        )
    summaries += write_titled_section("summary", "Summary Title", "")
    listings = _write_table_of_contents(document, context, writer)
    listings += _write_caption_lists(document, context, writer)
    title_block = _write_logo(document, context, writer) + _write_title_block(writer)
    page_break = [elements.make_page_break()] if settings.cover else []
    return title_block + page_break + summaries + listings + (page_break if listings else [])


def _write_logo(document: Document, context: Context, writer: NodeWriter) -> list[Block]:
    height = _LOGO_HEIGHT * writer.settings.style.size
    properties = ParagraphProperties(alignment="center" if writer.settings.cover else "right")
    return [
        make_paragraph(
            [writer.pictures.write_image(logo, context.available_width, height)],
            "Figure",
            properties,
        )
        for logo in document.logo
        if isinstance(logo, tree.Image)
    ]


def _write_title_block(writer: NodeWriter) -> list[Block]:
    settings = writer.settings

    def make_paragraphs(style: str, *texts: str) -> list[Block]:
        return [make_paragraph([make_text(line)], style) for line in texts if line]

    title_properties = (
        ParagraphProperties(space_before=_COVER_TITLE_SPACE_BEFORE * settings.style.size)
        if settings.cover
        else None
    )
    return [
        make_paragraph([make_text(settings.title)], "Title", title_properties),
        *make_paragraphs("Subtitle", settings.subtitle),
        *_write_authors(*build_bylines(settings)),
        *make_paragraphs(
            "Date", settings.assignment, writer.language.format_title_date(settings.date)
        ),
        *make_paragraphs("Affiliation", *build_course_notes(settings, writer.language)),
    ]


def _write_authors(authors: list[Byline], affiliations: list[str]) -> list[Block]:
    """Return paragraphs for the names of `authors`, their `affiliations` and their emails.

    The affiliations are numbered unless all authors share one.
    """

    def make_superscript(numbers: list[int]) -> list[Inline]:
        text = make_text(",".join(map(str, numbers)))
        return [elements.make_styled_inline("Superscript", [text])] if numbers else []

    names: list[Inline] = []
    for author in authors:
        names += [
            make_text(f", {author.name}" if names else author.name),
            *make_superscript(author.marks),
        ]
    blocks = [make_paragraph(names, "Author")] if names else []
    are_numbered = any(author.marks for author in authors)
    for number, name in enumerate(affiliations, 1):
        inlines = [
            *make_superscript([number] if are_numbered else []),
            elements.make_styled_inline("Emph", [make_text(name)]),
        ]
        blocks.append(make_paragraph(inlines, "Affiliation"))
    if emails := ", ".join(author.email for author in authors if author.email):
        blocks.append(make_paragraph([make_text(emails)], "Affiliation"))
    return blocks


def _write_table_of_contents(
    document: Document, context: Context, writer: NodeWriter
) -> list[Block]:
    entries = build_table_of_contents(document, writer.settings)
    styled_links = [
        (f"toc {entry.level}", _write_toc_entry(entry, context, writer)) for entry in entries
    ]
    return _make_toc_field(
        writer.language.words["contents"], rf'TOC \o "1-{MAX_CONTENTS_LEVEL}" \h', styled_links
    )


def _write_caption_lists(document: Document, context: Context, writer: NodeWriter) -> list[Block]:
    """Return each list of figures or tables that the setting `document.lists` requests."""
    blocks = []
    for name in dict.fromkeys(writer.settings.lists):
        styled_links = [
            ("table of figures", _write_toc_entry(entry, context, writer))
            for entry in build_caption_list(document, name)
        ]
        title = writer.language.words[f"list_of_{name}"]
        blocks += _make_toc_field(title, rf'TOC \h \t "{_CAPTION_STYLES[name]}" \c', styled_links)
    return blocks


def _make_toc_field(
    title: str, instruction: str, styled_links: list[tuple[str, Inline]]
) -> list[Block]:
    """Return `title` and a TOC field with one paragraph for each (style, link) pair.

    Word adds the page numbers when the user updates the field.
    """
    opening, closing = elements.make_field_delimiters(instruction)
    blocks = [make_paragraph([make_text(title)], "TOC Heading")] if styled_links else []
    for number, (style, link) in enumerate(styled_links, 1):
        prefix = [opening] if number == 1 else []
        suffix = [closing] if number == len(styled_links) else []
        blocks.append(make_paragraph([*prefix, link, *suffix], style))
    return blocks


def _write_toc_entry(entry: ContentsEntry, context: Context, writer: NodeWriter) -> Inline:
    number = [make_text(f"{entry.number}\u2002")] if entry.number else []
    return elements.make_link(
        f"#{entry.anchor}", number + writer.write_inlines(entry.title, context)
    )
