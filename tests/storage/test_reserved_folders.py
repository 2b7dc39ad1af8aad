"""No command changes the files that memfold keeps for itself in a store, even where the settings include them."""

import pytest
from support import lay_out, refused

RESERVED = [".memfold-replicas", ".memfold-history", ".MEMFOLD-Replicas"]


@pytest.fixture(params=RESERVED)
def reserved(request):
    return request.param


@pytest.fixture
def memory(memory_of, folder, reserved):
    files = {".memfold.toml": f'include = ["{reserved}/**"]\n', f"{reserved}/own.md": "Kept.\n"}
    memory = memory_of(files | {"drafts/kiln.md": "Cone six.\n"}, "plain")
    (folder / "alias").symlink_to(folder / reserved, target_is_directory=True)
    return memory


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_write_is_refused(memory, folder, reserved, dry_run):
    with refused(folder, "outside-store", "reserved"):
        memory.edit(f"{reserved}/own", append="More.", dry_run=dry_run)
    with refused(folder, "outside-store", "reserved"):
        memory.forget(f"{reserved}/own", dry_run=dry_run)
    with refused(folder, "outside-store", "reserved"):
        memory.move("drafts/kiln", "alias/kiln", dry_run=dry_run)


def test_an_import_is_refused(memory, folder, tmp_path):
    bundle = lay_out(tmp_path / "bundle", {"glaze.md": "---\ntype: note\n---\nPale green.\n"})
    with refused(folder, "outside-store", "reserved"):
        memory.import_okf(bundle, into="alias")


def test_an_undo_is_refused(memory, folder, reserved):
    memory.forget("drafts/kiln")
    (folder / "drafts").rmdir()
    (folder / "drafts").symlink_to(folder / reserved, target_is_directory=True)
    with refused(folder, "outside-store", "reserved"):
        memory.undo()
