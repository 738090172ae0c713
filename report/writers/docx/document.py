"""The entry point of the DOCX writer: document tree, pandoc, then postprocessing."""

from collections.abc import Collection

from report.diagnostics import Diagnostic, SourceLocation
from report.formatting.locale import Language
from report.model.project import PROJECT_LAYOUT, PROJECT_STYLESHEET, Project
from report.model.tree import Document

from .html_elements import UNSUPPORTED_CSS_MESSAGE
from .pandoc import ConversionResult, Pandoc
from .pictures import PictureWriter, Rasterizer
from .postprocessing import postprocess_docx
from .reference import load_reference_document
from .writer import DocumentWriter

_PDF_ONLY_FILE_MESSAGES = {
    PROJECT_STYLESHEET: UNSUPPORTED_CSS_MESSAGE,
    PROJECT_LAYOUT: "this layout is not applied to the Word file, which uses the default layout.",
}


def render_docx(
    document: Document, project: Project, language: Language, pandoc: Pandoc, rasterize: Rasterizer
) -> tuple[bytes, list[Diagnostic]]:
    """Return the bytes of the .docx file, and a notice for each difference from the PDF."""
    reference = load_reference_document(project, pandoc)

    def convert_document(
        unsupported_formulas: Collection[str],
    ) -> tuple[ConversionResult, list[Diagnostic]]:
        pictures = PictureWriter(rasterize)
        writer = DocumentWriter(
            project.document, language, reference, pictures, unsupported_formulas
        )
        blocks = writer.write_document(document)
        return pandoc.convert(blocks, reference.content, pictures.files), writer.notices

    result, notices = convert_document(())
    if result.unsupported_formulas:
        result, notices = convert_document(result.unsupported_formulas)
        assert not result.unsupported_formulas, "pandoc reported a formula not in its input"
    for path, message in _PDF_ONLY_FILE_MESSAGES.items():
        if project.files.exists(path):
            notices.append(Diagnostic(SourceLocation(path), message))
    return postprocess_docx(result.docx, project.document), list(dict.fromkeys(notices))
