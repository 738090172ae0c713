"""The hint in the diagnostic for a file that cannot be written."""

import errno
from pathlib import Path

import pytest

from report.system.files import diagnose_write_error


@pytest.mark.parametrize(
    ("error_code", "hint"),
    [(errno.ENOSPC, "Free some space"), (errno.EROFS, "--output"), (errno.EACCES, "permission")],
)
def test_hint_matches_the_error_code(error_code, hint):
    assert hint in diagnose_write_error(Path("absent"), OSError(error_code, "Failed")).message
