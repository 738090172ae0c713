"""Loading of a project's templates. Parsing and compilation are cached by source text."""

import functools
from collections.abc import MutableMapping
from contextlib import suppress
from types import CodeType
from typing import Any

from jinja2 import BaseLoader, Environment, Template, TemplateNotFound, TemplateSyntaxError, nodes

from report.diagnostics import ContentError
from report.document.placeholders import PlaceholderTable
from report.formatting.locale import Language
from report.model.project import Project

from . import syntax
from .environment import ReportEnvironment
from .rewriting import rewrite_tree
from .value_conversion import ValueConverter

TEMPLATE_DIRECTORY = "templates/"

# Used for parsing, checking and compiling, never for rendering.
STATIC_ENVIRONMENT = ReportEnvironment(ValueConverter(PlaceholderTable(), Language("en", {})))


def get_section_path(section: str) -> str:
    """Return the path of the template for `section`."""
    return f"{TEMPLATE_DIRECTORY}{section}.md.j2"


def get_include_path(name: str) -> str:
    """Return the path of the include `name`, given relative to `templates/` or the project root."""
    return TEMPLATE_DIRECTORY + name.removeprefix(TEMPLATE_DIRECTORY)


@functools.lru_cache(maxsize=256)
def parse_template(source: str, file: str) -> nodes.Template:
    """Return the syntax tree of `source`. The tree is cached, so callers must not mutate it."""
    return syntax.parse_source(STATIC_ENVIRONMENT, source, file)


@functools.lru_cache(maxsize=256)
def compile_template(source: str, file: str) -> CodeType:
    """Return the code object for `source`, which any `ReportEnvironment` can run."""
    tree = rewrite_tree(parse_template(source, file), file)
    tree.set_environment(STATIC_ENVIRONMENT)
    return STATIC_ENVIRONMENT.compile(tree, file, file)


def precompile_sections(project: Project, sections: list[str]) -> None:
    """Compile `sections` in advance. Errors are ignored, because the static check reports them."""
    for file in map(get_section_path, sections):
        with suppress(ContentError, TemplateSyntaxError, RecursionError, SyntaxError):
            compile_template(project.files.read_text(file), file)


class ProjectLoader(BaseLoader):
    """A Jinja2 loader for the project's templates. `files` lists the paths that it has loaded."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.files: list[str] = []

    def load(
        self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> Template:
        file = get_include_path(name)
        try:
            source = self._project.files.read_text(file)
        except ContentError as error:
            if self._project.files.exists(file):
                raise
            raise TemplateNotFound(name, str(error)) from None  # `ignore missing` catches this type
        self.files.append(file)
        return Template.from_code(environment, compile_template(source, file), globals or {})
