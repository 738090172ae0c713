"""Static checks of templates against the analyses' types, without running either."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from jinja2 import TemplateSyntaxError, nodes

from report.diagnostics import ContentError, Diagnostic, SourceLocation
from report.model.project import CONFIG_FILE, Project
from report.model.settings import DocumentSettings
from report.model.type_info import ANY, DictType, RecordType, TypeInfo, make_union
from report.validation.type_inspection import describe_annotation, describe_toml_value

from . import inference
from .expressions import ExpressionChecker, Scope, TemplateSource
from .inference import TEXT
from .loading import (
    STATIC_ENVIRONMENT,
    TEMPLATE_DIRECTORY,
    get_include_path,
    get_section_path,
    parse_template,
)
from .syntax import TAG_FUNCTIONS, unparse_expression

_RENDERER_FUNCTIONS = ("ref", "image", "source", "self", *TAG_FUNCTIONS)
_LOOP_ATTRIBUTES = (
    "index index0 revindex revindex0 first last length cycle depth depth0 changed".split()
)


def check_templates(
    project: Project, sections: list[str], analysis_types: Mapping[str, TypeInfo]
) -> list[Diagnostic]:
    """Return the diagnostics for the templates of `sections`, given `analysis_types`."""
    checker = _TemplateChecker(project, analysis_types)
    checker.check_sections(sections)
    return list(dict.fromkeys(checker.diagnostics))


class AnalysisUsage(NamedTuple):
    """The analyses that some templates use. `names` may be incomplete if `has_errors` is true."""

    names: list[str]
    has_errors: bool


def find_used_analyses(project: Project, sections: list[str]) -> AnalysisUsage:
    """Return the analyses that the templates of `sections` reference."""
    checker = _TemplateChecker(project, {})
    checker.check_sections(sections)
    return AnalysisUsage(checker.used_analyses, has_errors=bool(checker.diagnostics))


def find_analyses_in_inline_template(source: str, project: Project) -> list[str]:
    """Return the analyses that the inline template `source`, such as a title, references."""
    checker = _TemplateChecker(project, {})
    checker.check_inline_template(source)
    return checker.used_analyses


def check_inline_template(
    source: str, location: SourceLocation, project: Project, analysis_types: Mapping[str, TypeInfo]
) -> list[Diagnostic]:
    """Return the diagnostics for the inline template `source`, all reported at `location`."""
    checker = _TemplateChecker(project, analysis_types)
    checker.check_inline_template(source)
    return [
        diagnostic._replace(location=location) for diagnostic in dict.fromkeys(checker.diagnostics)
    ]


class _TemplateChecker(ExpressionChecker):
    """A type checker for statements. An analysis missing from `analysis_types` has type `ANY`."""

    def __init__(self, project: Project, analysis_types: Mapping[str, TypeInfo]) -> None:
        builtins = [*STATIC_ENVIRONMENT.globals, *_RENDERER_FUNCTIONS]
        # A helper module such as image.py must not shadow the built-in function.
        names = [
            name
            for name in project.analyses
            if name in project.configuration.tables or name not in builtins
        ]
        # Copy each type, so that identity distinguishes an analysis from a variable of that name.
        analyses = {name: replace(analysis_types.get(name, ANY)) for name in names}
        super().__init__(analyses)
        settings = describe_annotation(DocumentSettings)
        assert isinstance(settings, RecordType)
        self._project = project
        self._macros: list[tuple[nodes.Macro, Scope]] = []
        self._globals: Scope = {
            **dict.fromkeys(builtins, ANY),
            "vars": describe_toml_value(project.vars),
            "document": replace(settings, noun="setting"),
            **analyses,
        }

    @property
    def used_analyses(self) -> list[str]:
        """The referenced analyses, in the order of `report.toml`."""
        order = dict.fromkeys([*self._project.configuration.tables, *self._project.analyses])
        return [name for name in order if name in self.referenced_analyses]

    def check_sections(self, names: Iterable[str]) -> None:
        """Check the sections called `names` and every template that they include."""
        reference_location = self._project.get_location("document", "sections")
        for name in names:
            self._check_file(get_section_path(name), dict(self._globals), reference_location)

    def check_inline_template(self, source: str) -> None:
        """Check the template `source`, which is a string in `report.toml`."""
        self._check_source(TemplateSource(CONFIG_FILE, source), dict(self._globals))

    def _check_file(self, file: str, scope: Scope, reference_location: SourceLocation) -> Scope:
        """Check `file`, unless it is already being checked, and return the updated `scope`."""
        if any(source.file == file for source in self.sources):
            return scope
        try:
            text = self._project.files.read_text(file)
        except ContentError as error:
            self.diagnostics.append(Diagnostic(reference_location, str(error)))
        else:
            self._check_source(TemplateSource(file, text), scope)
        return scope

    def _check_source(self, source: TemplateSource, scope: Scope) -> None:
        outer_macros, self._macros = self._macros, []
        self.sources.append(source)
        try:
            self._check_block(parse_template(source.text, source.file).body, scope)
            while self._macros:  # last, because a macro can read variables assigned after it
                self._check_macro_body(*self._macros.pop(0))
        except TemplateSyntaxError as error:
            self.diagnostics.append(
                Diagnostic(SourceLocation(source.file, error.lineno), str(error.message))
            )
        except RecursionError:
            self.diagnostics.append(
                Diagnostic(SourceLocation(source.file), "this template is nested too deeply.")
            )
        self.sources.pop()
        self._macros = outer_macros

    def _check_block(self, body: Iterable[nodes.Node], scope: Scope) -> Scope:
        for node in body:
            self._check_statement(node, scope)
        return scope

    def _check_statement(self, node: nodes.Node, scope: Scope) -> None:
        match node:
            case nodes.If():
                self._check_if(node, scope)
            case nodes.For():
                self._check_for(node, scope)
            case nodes.Assign():
                self._bind_target(node.target, self.check_expression(node.node, scope), scope)
            case nodes.AssignBlock():
                self._check_block([*node.body, *filter(None, [node.filter])], dict(scope))
                self._bind_target(node.target, TEXT, scope)
            case nodes.With():
                inner_scope = dict(scope)
                for target, value in zip(node.targets, node.values, strict=True):
                    self._bind_target(target, self.check_expression(value, scope), inner_scope)
                self._check_block(node.body, inner_scope)
            case nodes.Macro():
                scope[node.name] = ANY
                self._macros.append((node, scope))
            case nodes.CallBlock():
                self.check_expression(node.call, scope)
                self._check_macro_body(node, scope)
            case nodes.Include() | nodes.Extends() | nodes.Import() | nodes.FromImport():
                self._check_template_reference(node, scope)
            case nodes.Block():
                self._check_block(node.body, {**scope, "super": ANY})
            case nodes.Expr():
                self.check_expression(node, scope)
            case _:
                self._check_block(node.iter_child_nodes(), scope)

    def _check_if(self, node: nodes.If, scope: Scope) -> None:
        outer_guards = set(self.guarded)
        branch_scopes = []
        for branch in (node, *node.elif_):
            self.check_expression(branch.test, scope)
            if isinstance(branch.test, nodes.Tuple):
                message = (
                    "a comma makes this condition a tuple, which is always true. "
                    "Write 1000 instead of 1,000, and 0.5 instead of 0,5."
                )
                self.report_error(branch, message)
            branch_scopes.append(self._check_block(branch.body, dict(scope)))
        branch_scopes.append(self._check_block(node.else_, dict(scope)))
        self.guarded = outer_guards
        assigned_names = {
            name
            for branch_scope in branch_scopes
            for name in branch_scope
            if branch_scope[name] is not scope.get(name)
        }
        for name in assigned_names:
            scope[name] = make_union(
                *(branch_scope[name] for branch_scope in branch_scopes if name in branch_scope)
            )

    def _check_for(self, node: nodes.For, scope: Scope) -> None:
        iterable_text = unparse_expression(node.iter)
        iterable_type = self.check_expression(node.iter, scope)
        item_type = inference.infer_item_type(iterable_type)
        if (
            isinstance(iterable_type, DictType)
            and isinstance(node.target, nodes.Tuple)
            and item_type == TEXT
        ):
            self.report_error(
                node, f"this loop iterates over keys only. Write {iterable_text}.items()."
            )
        if item_type is None:
            self.report_error(
                node, f"{iterable_text} is not iterable, so `for` cannot loop over it."
            )
            item_type = ANY
        inner_scope = dict(scope)
        self._bind_target(node.target, item_type, inner_scope)
        inner_scope["loop"] = RecordType(
            dict.fromkeys(_LOOP_ATTRIBUTES, ANY) | {"previtem": item_type, "nextitem": item_type}
        )
        self._check_block([*filter(None, [node.test]), *node.body], inner_scope)
        self._check_block(node.else_, dict(scope))

    def _check_macro_body(self, node: nodes.Macro | nodes.CallBlock, scope: Scope) -> None:
        names = [*(argument.name for argument in node.args), "caller", "varargs", "kwargs"]
        self._check_block([*node.defaults, *node.body], {**scope, **dict.fromkeys(names, ANY)})

    def _check_template_reference(
        self, node: nodes.Include | nodes.Extends | nodes.Import | nodes.FromImport, scope: Scope
    ) -> None:
        self.check_expression(node.template, scope)
        visible_scope = scope if getattr(node, "with_context", True) else self._globals
        module_type: TypeInfo = ANY
        if isinstance(node.template, nodes.Const):
            file = get_include_path(str(node.template.value))
            if not getattr(node, "ignore_missing", False) or self._project.files.exists(file):
                final_scope = self._check_file(file, dict(visible_scope), self.get_location(node))
                defined = {
                    name: type_info
                    for name, type_info in final_scope.items()
                    if visible_scope.get(name) is not type_info
                }
                module_type = RecordType(defined, "macro")
        else:  # the name is dynamic, so it may refer to any template that is not a section
            sections = set(map(get_section_path, self._project.document.sections))
            diagnostics = list(self.diagnostics)
            for file in self._project.files.list_files(TEMPLATE_DIRECTORY):
                if file.endswith(".j2") and file not in sections:
                    self._check_file(file, dict(visible_scope), self.get_location(node))
            self.diagnostics = diagnostics  # those templates may never be included in this scope
        if isinstance(node, nodes.Import):
            scope[node.target] = module_type
        elif isinstance(node, nodes.FromImport):
            for entry in node.names:
                name, alias = entry if isinstance(entry, tuple) else (entry, entry)
                scope[alias] = self.check_attribute(
                    node, module_type, unparse_expression(node.template), name
                )

    def _bind_target(self, target: nodes.Node, type_info: TypeInfo, scope: Scope) -> None:
        if isinstance(target, nodes.Name):
            scope[target.name] = type_info
        elif isinstance(target, nodes.Tuple):
            for index, element in enumerate(target.items):
                self._bind_target(
                    element, inference.infer_item_type(type_info, index) or ANY, scope
                )
