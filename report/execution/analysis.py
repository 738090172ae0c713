"""Importing an analysis module, building its parameters and calling its `run` function."""

import dataclasses
import enum
import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from report.model.project import ANALYSES_PACKAGE, Analysis
from report.model.results import Record
from report.system import codec, paths, secrets
from report.validation.toml_tables import validate_fields
from report.validation.type_hints import (
    get_field_names,
    get_member_hints,
    get_signature_hints,
    get_unsubscripted,
    normalize_hint,
)
from report.validation.type_inspection import describe_analysis
from report.validation.values import find_generic_mismatch

from .messages import AnalysisDescription
from .results import ResultError, convert_value, translate_annotation_errors


@dataclasses.dataclass(frozen=True)
class NoParams:
    """The parameters of an analysis that declares none."""


class AnalysisModule:
    """An imported analysis module, with the parameter and result types of its `run` function."""

    @translate_annotation_errors()
    def __init__(self, name: str) -> None:
        module = importlib.import_module(f"{ANALYSES_PACKAGE}.{name}")
        run = getattr(module, "run", None)
        if not callable(run):
            raise ResultError("an analysis needs `def run(params: Params) -> Results`.")
        hints = get_signature_hints(run)
        results_hint = hints.pop("return", None) or getattr(module, "Results", None)
        params_hint = next(iter(hints.values()), None) or getattr(module, "Params", NoParams)
        self._run = run
        self._params_hint = _validate_dataclass_hint(params_hint, "Params")
        self._results_hint = _validate_dataclass_hint(results_hint, "Results")
        self._params_type = get_unsubscripted(self._params_hint)
        self._results_type = get_unsubscripted(self._results_hint)
        if "params" in get_member_hints(self._results_hint):
            message = 'the result name "params" is reserved for the parameters. Rename this result.'
            raise ResultError(message, self._results_type, "params")
        self.type_info = describe_analysis(self._params_hint, self._results_hint)

    def make_params(self, analysis: Analysis, root: Path) -> tuple[Any, dict[str, str]]:
        """Return the parameters of `analysis`, and an error message for each invalid one.

        Paths are made relative to `root`. The parameters are None if there are errors.
        """
        values, parameter_errors = validate_fields(
            self._params_hint, analysis.raw_params, "parameter"
        )
        if parameter_errors:
            return None, parameter_errors
        for key, directory in analysis.working_directories.items():
            values[key] = _map_paths(values[key], Path(directory).joinpath)
        params = self._params_type(**values)
        return _map_paths(params, lambda path: Path(paths.to_project_path(root, path))), {}

    def make_description(self, params: Any, name: str) -> tuple[AnalysisDescription, set[str]]:
        """Return the description of analysis `name`, and the secret values in `params`."""
        record = convert_value(params, f"{name}.params")
        hints = get_member_hints(self._params_hint)
        secret_values: set[str] = set()
        values = {
            key: value if _is_enumerated(hints[key]) else _mask_parameter(value, key, secret_values)
            for key, value in record._values.items()
        }
        masked_record = dataclasses.replace(record, _values=values)
        params_digest = paths.compute_digest(codec.encode(record))
        return AnalysisDescription(self.type_info, masked_record, params_digest), secret_values

    def run(self, params: Any) -> Any:
        """Call `run` with `params`. Raise ResultError if it returns the wrong type."""
        results = self._run() if self._params_type is NoParams else self._run(params)
        if not isinstance(results, self._results_type):
            expected_name = self._results_type.__name__
            raise ResultError(f"run returned {type(results).__name__}, not {expected_name}.")
        if error := find_generic_mismatch(self._results_hint, results):
            field, problem = error
            raise ResultError(f"result {field} {problem}", self._results_type, field)
        return results


def find_parameter_paths(params: Any) -> dict[str, list[Path]]:
    """Return the paths that each field of `params` contains, by field name."""

    def collect_paths(value: Any) -> list[Path]:
        if isinstance(value, Path):
            return [value]
        if dataclasses.is_dataclass(value):
            value = find_parameter_paths(value)
        if isinstance(value, dict | frozendict):
            value = list(value.values())
        is_collection = isinstance(value, list | tuple | set | frozenset)
        return [path for item in value for path in collect_paths(item)] if is_collection else []

    return {name: collect_paths(getattr(params, name)) for name in get_field_names(type(params))}


def _validate_dataclass_hint(hint: Any, name: str) -> Any:
    """Return `hint` normalized. It must be a dataclass, with or without type arguments."""
    hint = normalize_hint(hint)
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[0]
    cls = get_unsubscripted(hint)
    if not (isinstance(cls, type) and dataclasses.is_dataclass(cls)):
        raise ResultError(f"{name} must be a class with @dataclass above it.")
    return hint


def _map_paths(value: Any, transform: Callable[[Path], Path]) -> Any:
    """Return `value` with `transform` applied to each path. A dataclass is modified in place."""
    if isinstance(value, Path):
        return transform(value.expanduser())
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(_map_paths(item, transform) for item in value)
    if isinstance(value, dict):
        return {key: _map_paths(item, transform) for key, item in value.items()}
    if isinstance(value, frozendict):
        return frozendict(_map_paths(dict(value), transform))
    if dataclasses.is_dataclass(value):
        for name in get_field_names(type(value)):
            object.__setattr__(value, name, _map_paths(getattr(value, name), transform))
    return value


def _is_enumerated(hint: Any) -> bool:
    """Return True if `hint` enumerates its values, so that none of them can be a secret."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _is_enumerated(arguments[0])
    if origin in (Union, list, tuple, set, frozenset, Sequence) and arguments:
        return all(
            argument in (NoneType, ...) or _is_enumerated(argument) for argument in arguments
        )
    return origin is Literal or isinstance(hint, enum.EnumMeta)


def _mask_parameter(value: Any, name: str, secret_values: set[str]) -> Any:
    """Return the converted parameter `value` with secrets masked. Add them to `secret_values`."""
    match value:
        case Record():
            return dataclasses.replace(
                value, _values=_mask_parameter(value._values, name, secret_values)
            )
        case dict():
            return {
                key: _mask_parameter(item, f"{name}.{key}", secret_values)
                for key, item in value.items()
            }
        case list() | tuple():
            return type(value)(_mask_parameter(item, name, secret_values) for item in value)
    secret_values.update(secrets.find_secrets(value, name))
    return secrets.mask_secrets(value, name)
