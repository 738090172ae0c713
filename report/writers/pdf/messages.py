"""The messages exchanged with the PDF renderer process."""

from dataclasses import dataclass, field

from report.diagnostics import Diagnostic, SourceLocation
from report.model.figures import Drawing
from report.model.formula import Formula
from report.system.codec import serializable

from .page_plan import Bookmark, LayoutResult, PagePlan


@serializable
@dataclass(frozen=True)
class RenderJob:
    """An HTML document to render, and the objects that its attributes refer to by index."""

    html: str
    xobjects: tuple[Drawing | Formula, ...]  # indexed by N in an image's src="xobject:N"
    # Indexed by an element's data-location. Index 0 is the document as a whole.
    locations: tuple[SourceLocation, ...]
    character_locations: dict[str, SourceLocation]  # first use of each non-ASCII character
    project_files: dict[str, str] = field(default_factory=dict)  # style sheet and layout, by path
    font_location: SourceLocation | None = None  # of `document.style.font`
    layout_cache: bytes = b""  # from an earlier render; saves time and never changes the PDF
    # Set only in a job that one renderer delegates to another.
    second_segment_plan: PagePlan | None = None

    def find_line(self, text: str) -> SourceLocation | None:
        """Return the first line of the project's style sheet or layout that contains `text`."""
        for path, content in self.project_files.items():
            if text in content:
                return SourceLocation(path, content.count("\n", 0, content.index(text)) + 1)
        return None


@serializable
@dataclass(frozen=True)
class RenderedPdf:
    """A PDF, its diagnostics, and the layout cache for the next render of the same report."""

    pdf: bytes
    diagnostics: tuple[Diagnostic, ...]
    layout_cache: bytes = b""


@serializable
@dataclass(frozen=True)
class RenderedSegment(RenderedPdf):
    """One of a long document's two segments, with the data needed to verify and merge it."""

    layout_result: LayoutResult = field(default_factory=LayoutResult)
    bookmarks: tuple[Bookmark, ...] = ()


@serializable
@dataclass(frozen=True)
class RenderFailure:
    """The reason that rendering produced no PDF."""

    detail: str
    is_pango_missing: bool = False
