"""The entry format that results and steps share."""

from report.cache.disk_store import DiskStore


def accept_all(metadata):
    return True


def test_find_yields_only_entries_with_current_metadata(tmp_path):
    store = DiskStore(tmp_path, "build")
    store.write("key/a", "stale", b"first")
    store.write("key/b", "current", b"second\nline")
    assert list(store.find("key", "current".__eq__)) == [("current", b"second\nline")]
    assert list(store.find("missing", accept_all)) == []


def test_entry_is_readable_only_with_its_signing_key(tmp_path):
    DiskStore(tmp_path, "build").write("unsigned", None, b"payload")
    store = DiskStore(tmp_path, "build", signing_key=b"secret")
    store.write("signed", None, b"payload")
    assert store.read("signed", accept_all) == (None, b"payload")
    assert store.read("unsigned", accept_all) is None
    assert DiskStore(tmp_path, "build", signing_key=b"other").read("signed", accept_all) is None


def test_force_ignores_only_entries_of_earlier_builds(tmp_path):
    DiskStore(tmp_path, "first").write("entry", None, b"payload")
    assert DiskStore(tmp_path, "first", force=True).read("entry", accept_all)
    assert DiskStore(tmp_path, "second").read("entry", accept_all)
    assert DiskStore(tmp_path, "second", force=True).read("entry", accept_all) is None
