import pytest
from PIL import Image

from pbem.maps import check_map
from pbem.maps.art import Art
from tests.support.map_files import CONQUEST, DOMINATION, NATIVE, write


@pytest.mark.parametrize(
    "name", ["../far.png", "..\\far.png", "{far}", "C:\\far.png", "link.png", "up/far.png"]
)
@pytest.mark.parametrize(
    "text",
    [
        DOMINATION.replace("tiny.png", "NAME"),
        DOMINATION.replace("regions.png", "NAME"),
        DOMINATION.replace("tiny.cards", "NAME"),
        CONQUEST.replace("tiny.png", "NAME"),
        "picture = 'NAME'\n" + NATIVE,
    ],
    ids=["pic", "map", "crd", "image", "picture"],
)
def test_a_map_cannot_name_a_file_outside_its_folder(tmp_path, text, name):
    far, folder = tmp_path / "far.png", tmp_path / "maps"
    Image.new("RGB", (400, 300)).save(far)
    folder.mkdir()
    (folder / "link.png").symlink_to(far)
    (folder / "up").symlink_to(tmp_path)
    report = check_map(write(folder, text.replace("NAME", name.format(far=far))))
    assert [fault.kind for fault in report.faults] == ["outside-folder"]
    assert report.loaded is None


def test_a_picture_is_found_as_on_windows_and_kept_in_the_art(tmp_path):
    (tmp_path / "Art").mkdir()
    Image.new("RGB", (400, 300)).save(picture := tmp_path / "Art" / "Tiny.BMP")
    report = check_map(write(tmp_path, CONQUEST.replace("tiny.png", "art\\tiny.bmp")))
    assert Art.from_bytes(report.loaded.art).picture == picture.read_bytes()


def test_a_picture_that_is_too_large_is_refused(tmp_path):
    Image.new("1", (4097, 10)).save(tmp_path / "tiny.png")
    faults = check_map(write(tmp_path, CONQUEST)).faults
    assert [(fault.kind, fault.line) for fault in faults] == [("too-large", 2)]


@pytest.mark.parametrize(("keep", "kind"), [(None, "missing-file"), (100, "bad-picture")])
def test_a_missing_or_broken_picture_is_only_a_warning(tmp_path, keep, kind):
    if keep:
        Image.effect_noise((200, 200), 50).save(path := tmp_path / "tiny.png")
        path.write_bytes(path.read_bytes()[:keep])
    report = check_map(write(tmp_path, CONQUEST))
    assert report.warnings[0].kind == kind
    assert Art.from_bytes(report.loaded.art).picture == b""
