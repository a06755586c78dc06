import io
import struct
import zlib
from contextlib import suppress

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.errors import ImageError
from edge_lpr.images import find_images, load_image, save_image
from tests.reading.photos import save_turned, scene

PICTURE = scene(width=320, height=200)[0]
GREY = np.asarray(PICTURE.convert("L"))
BGR = np.asarray(PICTURE)[:, :, ::-1]


def encoded(kind, picture=PICTURE):
    picture.save(file := io.BytesIO(), kind)
    return file.getvalue()


def assert_alike(image, expected):
    assert (image.shape, image.dtype) == (expected.shape, np.uint8)
    assert image.flags.writeable
    assert np.abs(image.astype(int) - expected).mean() < 5


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(10))
def test_every_exif_orientation_comes_out_upright(tmp_path, suffix, orientation):
    if suffix == "tif" and orientation in (0, 9):
        orientation = 1  # Pillow will not write these
    save_turned(PICTURE, path := tmp_path / f"car.{suffix}", orientation)
    assert_alike(load_image(path), BGR)
    assert_alike(load_image(path, grey=True), GREY)


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("CMYK", "a.jpg"),
        ("CMYK", "a.tif"),
        ("RGBA", "a.png"),
        ("RGBA", "a.webp"),
        ("P", "a.png"),
        ("P", "a.gif"),
        ("YCbCr", "a.jpg"),
        ("LAB", "a.tif"),
        ("RGB", "a.bmp"),
        ("RGB", "a.ppm"),
        ("RGB", "kereta 车 é.JPG"),
    ],
)
def test_colour_files_read_like_a_plain_jpeg(tmp_path, mode, name):
    (PICTURE.quantize() if mode == "P" else PICTURE.convert(mode)).save(tmp_path / name)
    assert_alike(load_image(tmp_path / name), BGR)
    assert_alike(load_image(str(tmp_path / name), grey=True), GREY)


@pytest.mark.parametrize(
    ("kind", "levels"),
    [
        ("PNG", GREY.astype(np.uint16) * 257),
        ("PNG", GREY.astype(np.uint16) * 16),
        ("PNG", np.dstack([GREY, np.full_like(GREY, 255)])),
        ("TIFF", (GREY.astype(np.uint16) * 256).astype(">u2")),
        ("TIFF", GREY.astype(np.int32) * 4),
        ("TIFF", GREY.astype(np.float32) / 255),
    ],
    ids=["16-bit", "12-bit", "alpha", "big-endian", "10-bit", "float"],
)
def test_deep_grey_files_are_scaled_and_not_clipped(kind, levels):
    file = io.BytesIO(encoded(kind, PIL.Image.fromarray(levels)))
    assert_alike(load_image(file, grey=True), GREY)
    assert_alike(load_image(file), np.dstack([GREY] * 3))


@pytest.mark.parametrize("ink", [0, 255])
def test_lettering_on_a_clear_ground_stays_legible(ink):
    pixels = np.full((4, 4, 4), ink, np.uint8)
    pixels[:2, :, 3], pixels[2:, :, 3] = 255, 0
    image = load_image(io.BytesIO(encoded("PNG", PIL.Image.fromarray(pixels))), grey=True)
    assert (image[0, 0], image[3, 0]) == (ink, 128)


@pytest.mark.filterwarnings("ignore:.*EXIF")
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
@pytest.mark.parametrize("tags", [b"II*\0\xff\xff\0\0junk", b"junk and more junk", b"MM"])
def test_damaged_exif_does_not_cost_the_picture(tmp_path, suffix, tags):
    PICTURE.save(path := tmp_path / f"a.{suffix}", exif=b"Exif\0\0" + tags)
    assert_alike(load_image(path), BGR)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.jpg", b"", "empty"),
        ("notes.jpg", b"not a picture", "not a picture"),
        ("half.jpg", encoded("JPEG")[:3000], "cut short"),
        ("stub.jpg", encoded("JPEG")[:12], "cut short"),
        ("half.png", encoded("PNG")[:3000], "cut short"),
        ("half.webp", encoded("WEBP")[:1000], "cut short"),
        ("half.tif", encoded("TIFF")[:3000], "cut short"),
        ("script.jpg", encoded("EPS"), "not a picture"),
        ("phone.HEIC", b"\0\0\0\x18ftypheic", "convert HEIC"),
        ("clip.mp4", b"\0\0\0\x18ftypisom", "edge-lpr run"),
        ("absent.jpg", None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ImageError) as caught:
        load_image(tmp_path / name, grey=True)
    named, _, said = str(caught.value).partition(": ")
    assert named == str(tmp_path / name)
    assert cause in said


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [13_000, 30_000])
def test_a_huge_png_is_refused_by_its_header(side):
    png = bytearray(encoded("PNG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(ImageError, match=r"upload: .*too large.*150 megapixels"):
        load_image(io.BytesIO(png), name="upload")


SMALL = [encoded(kind, PICTURE.resize((24, 16))) for kind in ("JPEG", "PNG", "WEBP", "TIFF", "GIF")]


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(SMALL), st.dictionaries(st.integers(0, 140), st.integers(0, 255)))
def test_a_corrupted_file_gives_a_picture_or_an_image_error(content, changes):
    damaged = bytes(changes.get(index, byte) for index, byte in enumerate(content))
    with suppress(ImageError):
        assert load_image(io.BytesIO(damaged), max_pixels=10**6).shape[2] == 3


def test_folders_are_searched_in_order_without_hidden_files_or_loops(tmp_path):
    for name in ("b.JPG", "a/z.png", "._b.JPG", ".thumbs/c.jpg", "labels.jsonl", "c.webp"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    found = [str(path.relative_to(tmp_path)) for path in find_images(tmp_path)]
    assert found == ["a/z.png", "b.JPG", "c.webp"]


def test_saving_leaves_a_linked_file_alone(tmp_path):
    (tmp_path / "original").write_text("keep")
    (tmp_path / "out.jpg").symlink_to(tmp_path / "original")
    save_image(tmp_path / "out.jpg", BGR)
    assert (tmp_path / "original").read_text() == "keep"
    assert_alike(load_image(tmp_path / "out.jpg"), BGR)
