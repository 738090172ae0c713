"""The options of a build and its output paths."""

from dataclasses import dataclass
from pathlib import Path

from report.system import paths
from report.system.secrets import mask_override

from .project import Override


@dataclass(frozen=True)
class Variant:
    """One of the reports that `--each` builds."""

    name: str  # as the user wrote it
    file_name: str  # `name` sanitized for use as a file name, without a suffix
    overrides: tuple[Override, ...]


@dataclass(frozen=True)
class BuildRequest:
    """The command-line options of one build, and the output paths that follow from them."""

    root: Path
    jobs: int
    overrides: tuple[str, ...] = ()
    force: bool = False
    output: Path | None = None
    html_only: bool = False
    only: tuple[str, ...] = ()
    draft: bool = False
    cluster: str | None = None
    variant: Variant | None = None

    @property
    def is_final(self) -> bool:
        """True for a complete build: no `--draft`, no `--only`, and not HTML only."""
        return not (self.html_only or self.only or self.draft)

    @property
    def final_directory(self) -> Path:
        """The directory of the final outputs. Only a final build writes them."""
        return self.output or self.root / ("build/each" if self.variant else "build")

    @property
    def output_directory(self) -> Path:
        """The directory that this build writes its outputs to."""
        return self.final_directory if self.is_final else self.final_directory / "draft"

    @property
    def pdf_path(self) -> Path:
        return self.output_directory / (
            f"{self.variant.file_name}.pdf" if self.variant else paths.PDF_NAME
        )

    @property
    def html_path(self) -> Path:
        return self.pdf_path.with_suffix(".html")

    @property
    def results_path(self) -> Path | None:
        """The path of `results.json`. None for a variant: it could expose other variants' data."""
        return None if self.variant else self.output_directory / paths.RESULTS_NAME

    @property
    def output_paths(self) -> list[Path]:
        return [path for path in (self.pdf_path, self.html_path, self.results_path) if path]

    @property
    def masked_overrides(self) -> tuple[str, ...]:
        """The overrides with secrets masked, safe to display or store."""
        return tuple(map(mask_override, self.overrides))

    @property
    def overrides_digest(self) -> str:
        """A digest of the values that the overrides set, secrets included."""
        pairs = (override.partition("=") for override in self.overrides)
        variant_overrides = self.variant.overrides if self.variant else ()
        variant_values = [(override.path, override.value) for override in variant_overrides]
        return paths.compute_digest({key.strip(): value for key, _, value in pairs}, variant_values)

    def to_display_path(self, path: Path) -> str:
        """Return `path` relative to the working directory, for use in messages."""
        return paths.to_project_path(Path.cwd(), path)
