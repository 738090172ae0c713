"""The command that is suggested when Pandoc is missing."""

import sys

import pytest

from report.system import install_commands


@pytest.mark.parametrize(
    ("platform", "command"),
    [
        ("darwin", "brew install pandoc"),
        ("linux", "sudo apt-get install pandoc"),
        ("win32", "winget install"),
    ],
)
def test_each_platform_has_an_install_command(platform, command, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "platform", platform)
    assert install_commands.get_pandoc_install_command().startswith(command)
