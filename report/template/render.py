"""Rendering of templates with analysis results to Markdown that contains placeholders."""

import traceback
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from jinja2 import Template, TemplateNotFound, TemplateSyntaxError, UndefinedError, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from report.api.table import Table
from report.diagnostics import BuildError, ContentError, Diagnostic, SourceLocation
from report.document.placeholders import (
    ErrorMarker,
    Listing,
    MarkdownSource,
    PlaceholderTable,
    Reference,
    RenderedTemplates,
    Showable,
    ShowBlock,
)
from report.formatting.locale import Language
from report.model.figures import Picture
from report.model.project import ANALYSES_PACKAGE, CONFIG_FILE, Project
from report.model.results import AnalysisResult, Record
from report.system import paths

from .environment import ReportEnvironment, ReportUndefined
from .excerpts import extract_definition
from .limits import LimitError
from .loading import TEMPLATE_DIRECTORY, ProjectLoader, compile_template, get_section_path
from .public_names import set_public_names
from .value_checks import (
    MISSING_VALUE_HINT,
    UNCALLED_FUNCTION_HINT,
    is_function,
    is_nan,
    reject_value,
)
from .value_conversion import ValueConverter

type RawLocation = tuple[str, int]  # a `SourceLocation` as a constant in compiled code

MAX_PANELS = 6
MAX_DIAGNOSTICS_PER_LINE = 5  # a loop can execute one line any number of times


def render_templates(
    project: Project,
    sections: list[str],
    results: Mapping[str, AnalysisResult],
    language: Language,
) -> RenderedTemplates:
    """Render `sections` with `results`. Raise BuildError if the templates exceed a limit."""
    renderer = Renderer(project, results, language)
    rendered_sections = [renderer.render_section(name) for name in sections]
    return RenderedTemplates(
        renderer.placeholders,
        rendered_sections,
        renderer.summaries,
        renderer.abstract,
        renderer.loader.files,
        renderer.diagnostics,
    )


def render_text(
    source: str,
    location: SourceLocation,
    project: Project,
    results: Mapping[str, AnalysisResult],
    language: Language,
) -> str:
    """Render the inline template `source` to text. Raise BuildError at `location` on error."""
    renderer = Renderer(project, results, language)
    try:
        text = renderer.render_plain_text(source)
    except Exception as error:
        raise BuildError(Diagnostic(location, _describe_error(error))) from None
    if renderer.diagnostics:
        raise BuildError(
            *(diagnostic._replace(location=location) for diagnostic in renderer.diagnostics)
        )
    return text


class Renderer:
    """A section renderer. It continues after an error where possible, so one build reports many."""

    def __init__(
        self, project: Project, results: Mapping[str, AnalysisResult], language: Language
    ) -> None:
        self.placeholders = PlaceholderTable()
        self.diagnostics: list[Diagnostic] = []
        self.summaries: list[MarkdownSource] = []
        self.abstract: list[MarkdownSource] = []
        self.loader = ProjectLoader(project)
        self._project = project
        self._converter = ValueConverter(self.placeholders, language)
        self._evidence: list[str] = []
        self._diagnostic_counts: Counter[SourceLocation] = Counter()
        self._environment = ReportEnvironment(self._converter, self.loader)
        self._environment.filters.update(
            _print=self._print_value,
            _show=self._render_show_block,
            _claim=self._render_claim,
            _evidence=self._record_evidence,
            _summary=partial(self._capture_block, self.summaries),
            _abstract=partial(self._capture_block, self.abstract),
        )
        functions: dict[str, Callable[..., Any]] = {
            "ref": self._make_reference,
            "image": self._make_picture,
            "source": self._make_listing,
        }
        set_public_names(functions)
        self._environment.globals.update(
            functions, vars=_copy_containers(project.vars), document=project.document
        )
        for name, result in results.items():
            values = _copy_containers({**result.results._values, "params": result.params})
            self._environment.globals[name] = Record(name, values, result.results._fields)

    def render_section(self, name: str) -> MarkdownSource:
        """Return the Markdown of the section `name`, up to the first unrecoverable error."""
        file = get_section_path(name)
        output: list[str] = []
        try:
            for fragment in self._environment.get_template(file).generate():
                output.append(fragment)  # noqa: PERF402 (a draft keeps the output before an error)
        except TemplateSyntaxError as error:
            location = SourceLocation(error.filename or file, error.lineno)
            output.append(self._report_error(Diagnostic(location, _describe_error(error))))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            locations = [
                SourceLocation(frame.filename, frame.lineno or 0)
                for frame in frames
                if _is_template_file(frame.filename)
            ]
            call_stack = "\n".join(
                f"called from {location}" for location in dict.fromkeys(locations[-2::-1])
            )
            diagnostic = Diagnostic(
                locations[-1] if locations else SourceLocation(file),
                _describe_error(error),
                call_stack,
            )
            if isinstance(error, LimitError):  # the output is too large for a draft
                raise BuildError(*self.diagnostics, diagnostic) from None
            output.append(self._report_error(diagnostic))
        return self.placeholders.to_markdown("".join(output), SourceLocation(file, 1))

    def render_plain_text(self, source: str) -> str:
        """Render the inline template `source` to text without Markdown or placeholders."""
        environment = self._environment
        code = compile_template(source, CONFIG_FILE)
        output = Template.from_code(environment, code, environment.make_globals(None)).render()
        if self.diagnostics:
            return ""
        for inserted in self.placeholders.values:
            if is_nan(inserted) or not isinstance(inserted, str):
                reject_value(inserted, "a title takes only text and numbers")
        return " ".join(self.placeholders.to_plain_text(output).split())

    @pass_context
    def _print_value(self, _: Context, value: Any, raw_location: RawLocation) -> Markup:
        try:
            return self._converter.to_output(value)
        except LimitError:
            raise
        except (ContentError, UndefinedError) as error:
            return self._report_error(Diagnostic(SourceLocation(*raw_location), str(error)))

    def _report_error(self, diagnostic: Diagnostic, label: str = "") -> Markup:
        """Record `diagnostic`, and return the placeholder for its error marker in a draft."""
        self._diagnostic_counts[diagnostic.location] += 1
        if self._diagnostic_counts[diagnostic.location] <= MAX_DIAGNOSTICS_PER_LINE:
            self.diagnostics.append(diagnostic)
        return self._converter.add_placeholder(ErrorMarker(label or diagnostic.message))

    def _make_reference(self, target: Any) -> Markup:
        if not isinstance(target, Showable | str):
            reject_value(target, "ref takes a Table, a Figure, an image or an id in quotes")
        if isinstance(target, str):
            target = self.placeholders.to_literal_text(target).removeprefix("#")
        return self._converter.add_placeholder(Reference(target))

    def _make_picture(self, path: Any, alt: Any = "", width: float | None = None) -> Picture:
        description = self._converter.unwrap_for_editing(self._converter.to_text(alt))
        if not description.strip():
            raise ContentError('image needs a description: image("path", "what it shows").')
        if width is not None and not (isinstance(width, int | float) and 0 < width <= 1):
            raise ContentError(
                f"image width must be a fraction of the text width, such as 0.5, not {width!r}."
            )
        file = paths.to_project_path(
            self._project.root, self.placeholders.to_literal_text(str(path))
        )
        return Picture(file, str(description), width)

    def _make_listing(self, path: Any, *names: str) -> Markup | ReportUndefined:
        path = self.placeholders.to_literal_text(str(path))
        if path.startswith(f"{ANALYSES_PACKAGE}/"):
            path = self._project.document.code + path.removeprefix(ANALYSES_PACKAGE)
        try:
            definitions = [extract_definition(self._project, path, name) for name in names]
            code = "\n\n".join(definitions) or self._project.files.read_text(path)
        except ContentError as error:
            return ReportUndefined(str(error))  # reported where the value is printed
        return self._converter.add_placeholder(Listing(code, path))

    def _render_show_block(self, caption: Markup, _: RawLocation, content: Any) -> Markup:
        items = list(content) if isinstance(content, list | tuple) else [content]
        for item in items:
            if not isinstance(item, Showable):
                reject_value(item, "show takes a Table, a Figure or an image")
        max_count = 1 if any(isinstance(item, Table) for item in items) else MAX_PANELS
        if not 0 < len(items) <= max_count:
            raise ContentError("show takes one table, or up to six figures.")
        return self._converter.add_placeholder(ShowBlock(items, caption))

    def _record_evidence(self, value: Any, source_text: str) -> Any:
        """Record an operand of a claim's condition for the error message, and return `value`."""
        unwrapped = self._converter.unwrap_value(value)
        if is_nan(unwrapped):
            raise ContentError(
                f"{source_text} is nan, so nothing can be claimed. {MISSING_VALUE_HINT}"
            )
        if is_function(unwrapped):
            raise ContentError(f"{source_text} is a function. {UNCALLED_FUNCTION_HINT}")
        if isinstance(unwrapped, list | tuple):
            unwrapped = unwrapped[:100]
        displayed = f"{unwrapped:.10g}" if isinstance(unwrapped, float) else f"{unwrapped!s:.200}"
        self._evidence.append(f"{source_text} = {displayed}")
        return value

    def _render_claim(self, sentence: Markup, raw_location: RawLocation, is_true: Any) -> str:
        evidence, self._evidence = list(dict.fromkeys(self._evidence)), []
        if is_true:
            return sentence
        quoted = " ".join(self.placeholders.to_plain_text(sentence).split())
        hint = "Reword the sentence, or use {% if %} to cover each outcome."
        detail = "\n".join([*evidence, hint])
        diagnostic = Diagnostic(
            SourceLocation(*raw_location), f'this claim is false: "{quoted}"', detail
        )
        return sentence + self._report_error(diagnostic, f"false: {', '.join(evidence)}")

    def _capture_block(
        self, destination: list[MarkdownSource], body: Markup, raw_location: RawLocation
    ) -> str:
        """Append `body` to `destination` instead of rendering it in the section."""
        destination.append(self.placeholders.to_markdown(body, SourceLocation(*raw_location)))
        return ""


def _copy_containers(value: Any) -> Any:
    """Return a copy of `value` that a template can mutate without affecting `results.json`."""
    if type(value) in (list, tuple):
        return type(value)(map(_copy_containers, value))
    if type(value) is dict:
        return {key: _copy_containers(item) for key, item in value.items()}
    if isinstance(value, Record):
        return Record(value._name, _copy_containers(value._values), value._fields)
    return value


def _is_template_file(filename: str) -> bool:
    return filename.startswith(TEMPLATE_DIRECTORY)


def _describe_error(error: Exception) -> str:
    """Return the message that the template's author sees for `error`."""
    match error:
        case TemplateSyntaxError() | TemplateNotFound():
            return str(error.message)
        case ContentError() | UndefinedError():
            return str(error)
        case RecursionError():
            return "this nests too deeply. Does a macro or a template call itself recursively?"
        case TypeError() if "NoneType" in str(error):
            return f"a value here is None. {MISSING_VALUE_HINT} ({error})"
    return f"{type(error).__name__}: {error}"
