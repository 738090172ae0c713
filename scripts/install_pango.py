"""Install Pango and HarfBuzz's subsetter if they are missing and no password is required."""

import os
import shutil
import subprocess
import sys

from report.system.install_commands import get_pango_install_command

PROBE_SCRIPT = "import sys, weasyprint.text.ffi as ffi; sys.exit(2 * (ffi.harfbuzz_subset is None))"
NONINTERACTIVE_FLAGS = {
    "apt-get": ["-y"],
    "dnf": ["-y"],
    "zypper": ["-y"],
    "pacman": ["--noconfirm"],
}


def run_silently(*command: str) -> int:
    """Run `command` with no input or output, and return its exit status."""
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode


def install_packages() -> None:
    """Install the packages, unless the package manager or passwordless sudo is unavailable."""
    command = get_pango_install_command().split()
    sudo_prefix = ["sudo", "-n"] if command[0] == "sudo" and os.geteuid() != 0 else []
    package_manager, subcommand, *packages = command[command[0] == "sudo" :]
    if not shutil.which(package_manager) or (
        sudo_prefix and (not shutil.which("sudo") or run_silently(*sudo_prefix, "true"))
    ):
        return
    print(f"Installing {', '.join(packages)}.", flush=True)
    if package_manager == "apt-get":
        run_silently(*sudo_prefix, package_manager, "update")
    run_silently(
        *sudo_prefix,
        package_manager,
        subcommand,
        *NONINTERACTIVE_FLAGS.get(package_manager, []),
        *packages,
    )


if __name__ == "__main__" and run_silently(sys.executable, "-c", PROBE_SCRIPT):
    install_packages()
    # Status 2 means that only the subsetter is missing, which just slows PDF rendering.
    if run_silently(sys.executable, "-c", PROBE_SCRIPT) == 1:
        sys.exit(f"Pango is missing. To install it, run: {get_pango_install_command()}")
