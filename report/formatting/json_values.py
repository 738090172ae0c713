"""Convert results to the values that `results.json` stores."""

import datetime
import math
from typing import Any

from report.model.figures import Drawing
from report.model.results import Record, get_record_fields
from report.model.tables import TableData


def to_json(value: Any) -> Any:
    """Convert `value` to the JSON-compatible form that `results.json` stores."""
    match value:
        case float():
            return value if math.isfinite(value) else None
        case None | int() | str():
            return value
        case Record():
            return to_json(get_record_fields(value))
        case TableData():
            return to_json({"index": value.index, "columns": value.columns, "data": value.data})
        case Drawing():
            return {"alt": value.alt}
        case dict():
            return {str(to_json(key)): to_json(item) for key, item in value.items()}
        case list() | tuple():
            return [to_json(item) for item in value]
        case datetime.date() | datetime.time():
            return value.isoformat()
        case datetime.timedelta():
            return value.total_seconds()
    return str(value)
