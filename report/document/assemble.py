"""Build the document tree from the rendered templates: parse them, then run each pass."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from report.citations import resolve_citations
from report.diagnostics import Diagnostic
from report.formatting.locale import Language
from report.math import load_macros, split_equations, typeset_formulas
from report.model import tree
from report.model.figures import Picture
from report.model.project import Memoize, Project
from report.model.results import AnalysisResult
from report.model.tree import Document, Node, Nodes, Section

from .figures import fit_figures
from .footnotes import number_footnotes, resolve_footnotes
from .limits import check_size
from .markdown.blocks import BlockParser
from .markdown.dialect import MarkdownTokenizer
from .numbering import number_document
from .placeholders import MarkdownSource, RenderedTemplates
from .provenance import build_provenance_section
from .references import TargetIndex, resolve_references
from .table_fonts import attach_table_fonts


def assemble_document(
    rendered: RenderedTemplates,
    project: Project,
    results: Mapping[str, AnalysisResult],
    language: Language,
    memoize: Memoize,
) -> tuple[Document, list[Diagnostic]]:
    """Return the finished document and the diagnostics of the templates and of all passes."""
    macros = load_macros(project)
    template_sources = {file: project.files.read_text(file) for file in rendered.templates}
    is_partial = len(rendered.sections) < len(project.document.sections)

    document = _parse_sections(rendered, project, language, memoize)
    check_size(document)
    if project.document.appendix:
        appendix = build_provenance_section(project, results, language, memoize)
        document = replace(document, sections=(*document.sections, appendix))
    document = resolve_footnotes(document, template_sources)
    document = split_equations(document, macros)
    document = number_document(document, language, project.document.chapters)
    targets = TargetIndex(document, language)
    document = resolve_references(document, targets, language, is_partial)
    document = resolve_citations(document, project, language, memoize)
    document = tree.transform_tree(document, _remove_empty_bibliography)
    document = number_footnotes(document)
    document = fit_figures(document, project, memoize)
    document = typeset_formulas(document, targets.numbers, language, macros)
    document = attach_table_fonts(document, project, memoize)

    errors = [*tree.find_nodes(document, tree.ErrorNode), *targets.errors]
    diagnostics = [
        *rendered.diagnostics,
        *(error.diagnostic for error in errors if error.diagnostic),
    ]
    return document, list(dict.fromkeys(diagnostics))


def _parse_sections(
    rendered: RenderedTemplates, project: Project, language: Language, memoize: Memoize
) -> Document:
    """Parse the rendered sections, and append an empty bibliography if they contain none."""
    placeholders, settings = rendered.placeholders, project.document
    tokenizer = MarkdownTokenizer(placeholders, language)

    def parse_section(
        kind: Literal["abstract", "summary", "body"], markdown: MarkdownSource
    ) -> Section:
        parser = BlockParser(
            tokenizer, placeholders, markdown, language, settings.geometry.text_width, memoize
        )
        return Section(markdown.locations[0], kind, parser.parse())

    location = project.get_location("document", "bibliography")
    title = tree.Heading(
        location, 1, (tree.Text(location, language.words["references"]),), is_numbered=False
    )
    sections = [
        *(parse_section("abstract", markdown) for markdown in rendered.abstract),
        *(parse_section("summary", markdown) for markdown in rendered.summaries),
        *(parse_section("body", markdown) for markdown in rendered.sections),
    ]
    if not any(tree.find_nodes(section, tree.Bibliography) for section in sections):
        sections.append(Section(location, "references", (title, tree.Bibliography(location))))
    logo: Nodes = ()
    if settings.style.logo:
        picture = Picture(settings.style.logo, "Logo")
        logo = (tree.Image(project.get_location("document", "style", "logo"), picture),)
    return Document(project.get_location("document"), tuple(sections), logo)


def _remove_empty_bibliography(node: Node) -> Node | Nodes:
    is_section = isinstance(node, Section) and node.kind == "references"
    is_references = is_section or isinstance(node, tree.Bibliography)
    return () if is_references and not tree.find_nodes(node, tree.BibliographyEntry) else node
