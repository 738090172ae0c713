"""Finding the libraries to preload for an analysis."""

from report.execution.preload import find_imported_libraries


def test_libraries_imported_by_helper_modules_are_found(project):
    project.write_file("analyses/a.py", "from . import b\nfrom .deep.c import f\nimport json")
    project.write_file("analyses/b.py", "def f():\n    from scipy import stats")
    project.write_file("analyses/deep/c.py", "from ..b import f\nimport numpy.linalg")
    project.write_file("analyses/other.py", "import pandas")
    libraries = find_imported_libraries(project.root / "analyses", "a")
    assert libraries == {"json", "scipy", "scipy.stats", "numpy", "numpy.linalg"}
