import shutil
import signal

import pytest
from hypothesis import settings

from tests.support.harness import CHECKOUT, Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A background job ignores SIGINT, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def isolate_user_config_directory(tmp_path_factory):
    """Keep the key that signs cached steps out of the user's configuration directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture
def project(tmp_path):
    """A project with one empty section, main, and no analysis."""
    return Project.create_minimal(tmp_path / "project")


@pytest.fixture
def writeup(tmp_path):
    """A copy of the example project."""
    root = tmp_path / "writeup"
    for directory in ("analyses", "templates", "data"):
        shutil.copytree(
            CHECKOUT / directory, root / directory, ignore=shutil.ignore_patterns("__pycache__")
        )
    shutil.copy(CHECKOUT / "report.toml", root)
    return Project(root)
