"""Adapter selection. A library is imported only when an object of that library is passed."""

from dataclasses import replace
from typing import Any

from report.system.type_names import get_class_names, get_type_name

from .formats import Formats, format_sheet, reformat_sheet
from .frames import Frame, describe_exceeded_limit
from .sheets import AdaptedTable
lazy from .arrow_frames import from_arrow
lazy from .pandas_frames import from_pandas
lazy from .polars_frames import from_polars
lazy from .stylers import from_styler
lazy from .summaries import from_summary


def adapt_table(value: Any, formats: Formats, index: bool | None) -> AdaptedTable:
    """Return the values and formatted sheets of `value`: a frame, a Styler or a summary."""
    class_names = get_class_names(value)
    if class_names & {"pandas.DataFrame", "pandas.Series"}:
        return _format_frame(from_pandas(value), formats, index)
    if class_names & {"polars.DataFrame", "polars.LazyFrame", "polars.Series"}:
        return _format_frame(from_polars(value), formats, index)
    if class_names & {
        "pyarrow.Table",
        "pyarrow.RecordBatch",
        "pyarrow.Array",
        "pyarrow.ChunkedArray",
    }:
        return _format_frame(from_arrow(value), formats, index)
    if "pandas.Styler" in class_names:
        adapted = from_styler(value, index)
        return replace(adapted, sheets=[reformat_sheet(adapted.sheets[0], adapted.frame, formats)])
    if class_names & {"statsmodels.Summary", "statsmodels.SimpleTable"}:
        if formats is not None or index is not None:
            raise ValueError(
                "a statsmodels summary is already formatted, so it takes no formats or index. "
                "Pass float_format to summary2 or summary_col."
            )
        return from_summary(value)
    raise TypeError(
        "Table takes a pandas, polars or Arrow frame, a pandas Styler or a statsmodels summary, "
        f"not {get_type_name(value)}.{_get_conversion_hint(value, class_names)}"
    )


def _format_frame(frame: Frame, formats: Formats, index: bool | None) -> AdaptedTable:
    """Format `frame`, or return it without sheets if it is too large to render."""
    if describe_exceeded_limit(frame.row_count, len(frame.columns)):
        return AdaptedTable(frame, [])
    show_index = frame.has_meaningful_index if index is None else index
    return AdaptedTable(frame, [format_sheet(frame, formats, show_index)])


def _get_conversion_hint(value: object, class_names: set[str]) -> str:
    if "statsmodels.ResultsWrapper" in class_names:
        return " Pass its summary()."
    if isinstance(value, dict | list | tuple) or "numpy.ndarray" in class_names:
        return " Wrap it in pandas.DataFrame(…)."
    return ""
