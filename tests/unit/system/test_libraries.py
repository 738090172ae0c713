"""Detecting the installed libraries and their versions."""

from report.system.libraries import get_library_versions, read_distribution_records


def install_distribution(directory, version, file_hash="abc"):
    metadata_directory = directory / f"tiny_lib-{version}.dist-info"
    metadata_directory.mkdir(parents=True, exist_ok=True)
    (metadata_directory / "METADATA").write_text(f"Name: Tiny_Lib\nVersion: {version}\n")
    (metadata_directory / "RECORD").write_text(f"tiny.py,sha256={file_hash},1\n")


def test_version_comes_from_the_distribution_that_is_imported(tmp_path, monkeypatch):
    for version in ("2.0", "1.0"):
        install_distribution(tmp_path / version, version)
        monkeypatch.syspath_prepend(tmp_path / version)
    assert get_library_versions(["tiny", "json"]) == {"tiny-lib": "1.0"}


def test_reinstalling_the_same_version_changes_the_records(tmp_path, monkeypatch):
    install_distribution(tmp_path, "1.0")
    monkeypatch.syspath_prepend(tmp_path)
    before = read_distribution_records()
    install_distribution(tmp_path, "1.0", file_hash="def")
    assert read_distribution_records() != before
