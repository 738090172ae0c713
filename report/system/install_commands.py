"""Installation commands for the system dependencies that pip cannot install."""

import shutil
import sys
from collections.abc import Mapping

# The command prefix of each package manager. The first one on PATH is used.
_INSTALL_PREFIXES = {
    "brew": "brew install",
    "apt-get": "sudo apt-get install",
    "dnf": "sudo dnf install",
    "pacman": "sudo pacman -S",
    "zypper": "sudo zypper install",
    "apk": "sudo apk add",
}


def get_pango_install_command() -> str:
    """Return the command that installs Pango on this system."""
    if sys.platform == "win32":
        return "install MSYS2, and in its shell run: pacman -S mingw-w64-ucrt-x86_64-pango"
    names_by_manager = {
        "apt-get": "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
        "zypper": "libpango-1_0-0 libharfbuzz-subset0",
        "apk": "pango harfbuzz-subset",
    }
    return _build_install_command("pango", names_by_manager)


def get_pandoc_install_command() -> str:
    """Return the command that installs pandoc on this system."""
    if sys.platform == "win32":
        return "winget install --exact --id JohnMacFarlane.Pandoc"
    return _build_install_command("pandoc", {"pacman": "pandoc-cli", "apk": "pandoc-cli"})


def _build_install_command(package: str, names_by_manager: Mapping[str, str]) -> str:
    """Return the command that installs `package`. `names_by_manager` overrides its name."""
    default_manager = "brew" if sys.platform == "darwin" else "apt-get"
    manager = next(filter(shutil.which, _INSTALL_PREFIXES), default_manager)
    return f"{_INSTALL_PREFIXES[manager]} {names_by_manager.get(manager, package)}"
