"""The pass that attaches the character widths of the document font to each table."""

import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from report.config.assets import read_asset
from report.diagnostics import ContentError
from report.model import tree
from report.model.font_metrics import ESTIMATED_METRICS, FontMetrics
from report.model.project import PROJECT_LAYOUT, PROJECT_STYLESHEET, Memoize, Project
from report.model.tree import Document, Grid, Node
from report.system.fonts import read_character_widths, read_font_face
from report.system.paths import ENGINE_DIRECTORY

_THEME_FONTS = ("STIXGeneral.woff2", "STIXGeneralBol.woff2")
_REGULAR_WEIGHT, _BOLD_WEIGHT = 400, 700
_FIRST_CJK_CODE_POINT = 0x2E80  # characters from this code point on are estimated at 1 em


@dataclass(frozen=True)
class _MeasuredFace:
    """The character widths of one font file, and the properties used to select it."""

    weight: int
    is_italic: bool
    is_variable: bool
    widths: dict[str, float]


def attach_table_fonts(document: Document, project: Project, memoize: Memoize) -> Document:
    """Return `document` with the font metrics of each grid set."""
    font = _load_font_metrics(project, memoize)
    if tree.find_nodes(document, tree.StyleSheet) or any(
        map(project.files.exists, (PROJECT_STYLESHEET, PROJECT_LAYOUT))
    ):
        font = replace(font, is_exact=False)

    def attach_font(node: Node) -> Node:
        return replace(node, font=font) if isinstance(node, Grid) else node

    return tree.transform_tree(document, attach_font)


def _load_font_metrics(project: Project, memoize: Memoize) -> FontMetrics:
    """Return the metrics of the upright faces whose weights are closest to regular and bold."""

    def load_face(content: bytes) -> _MeasuredFace | None:
        fields = memoize("font widths", content, compute=lambda: _measure_face(content))
        return _MeasuredFace(*fields) if fields else None

    faces = [face for content in _read_font_files(project) if (face := load_face(content))]
    if not faces:  # the stage that loads the font reports the error
        return ESTIMATED_METRICS

    def select_face(weight: int) -> _MeasuredFace:
        return min(faces, key=lambda face: (face.is_italic, abs(face.weight - weight)))

    regular, bold = select_face(_REGULAR_WEIGHT), select_face(_BOLD_WEIGHT)
    return FontMetrics(regular.widths, bold.widths, is_exact=not regular.is_variable)


def _read_font_files(project: Project) -> list[bytes]:
    style = project.document.style
    if style.font_name:
        return [path.read_bytes() for path in _find_installed_fonts(style.font_name)]
    if not style.font_files:
        return [(ENGINE_DIRECTORY / "theme" / "fonts" / name).read_bytes() for name in _THEME_FONTS]
    try:
        return [read_asset(project.files, path) for path in style.font_files]
    except ContentError:
        return []


def _find_installed_fonts(family: str) -> list[Path]:
    """Return the regular and bold files that fontconfig selects for `family`."""
    program = shutil.which("fc-match")
    if program is None:
        return []
    escaped_family = "".join(f"\\{char}" if char in "\\-:," else char for char in family)
    commands = [[program, "--format=%{file}", escaped_family + weight] for weight in ("", ":bold")]
    outputs = [
        subprocess.run(command, capture_output=True, text=True).stdout for command in commands
    ]
    return [Path(output) for output in outputs if Path(output).is_file()]


def _measure_face(content: bytes) -> tuple[int, bool, bool, dict[str, float]] | None:
    """Return the fields of a `_MeasuredFace`, or None if `content` is not a readable font."""
    try:
        face = read_font_face(content)
        widths = read_character_widths(content, code_point_limit=_FIRST_CJK_CODE_POINT)
    except ContentError:
        return None
    return face.weight, face.slant == "italic", face.is_variable, widths
