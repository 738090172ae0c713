"""Reading the traces of analyses from a project's cache."""

from report.model.results import AnalysisResult
from report.system import codec


def read_traces(project):
    """Return each analysis's trace, keyed by module name, for a `project` that was built once."""
    entries = project.root.glob("build/cache/results/*/*")
    values = [codec.decode(entry.read_bytes().split(b"\n", 2)[2]) for entry in entries]
    traces = [value.trace for value in values if isinstance(value, AnalysisResult)]
    return {trace.code[0].split("/")[1].removesuffix(".py"): trace for trace in traces}
