import stat

import pytest

from node_client.atomic_files import atomic_write, write_private


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "notes"
    path.write_bytes(b"old")
    path.chmod(0o640)
    return path


def test_a_file_keeps_its_permissions_unless_it_is_private(old):
    with atomic_write(old) as draft:
        draft.write(b"new")
    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"new", 0o640)

    write_private(old, b"key")
    assert (old.read_bytes(), stat.S_IMODE(old.stat().st_mode)) == (b"key", 0o600)


def test_a_write_that_fails_or_may_not_overwrite_leaves_only_the_old_file(old):
    with pytest.raises(OSError, match="disk is full"), atomic_write(old) as draft:
        draft.write(b"half")
        raise OSError("The disk is full.")
    with pytest.raises(FileExistsError), atomic_write(old, overwrite=False) as draft:
        draft.write(b"new")

    assert [path.read_bytes() for path in old.parent.iterdir()] == [b"old"]
