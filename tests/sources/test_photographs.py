import io
import struct
import zlib

import numpy as np
import PIL.Image
import pytest
from PIL import ImageDraw, ImageFilter

from aeneas_db.errors import AeneasError
from aeneas_db.sources.photographs import model_view, read_image
from aeneas_db.sources.records import Verdict
from sources.samples import saved


@pytest.mark.parametrize("size", [(141, 90), (333, 640), (224, 224)])
def test_the_view_is_the_references(stone, size):
    reference = pytest.importorskip("predictingthepast.eval.inference")
    content = saved(stone.resize(size).convert("RGB"), "JPEG")
    expected = reference.process_img(PIL.Image.open(io.BytesIO(content)))
    view = model_view(content)
    assert view.dtype == np.uint8
    np.testing.assert_array_equal(view, expected)


def turned(image):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6  # to be shown a quarter turn clockwise
    return saved(image.rotate(90, expand=True), exif=exif)


SAVED_AGAIN = {
    "turned": turned,
    "16-bit": lambda image: saved(PIL.Image.fromarray(np.asarray(image, np.uint16) * 257)),
    "float": lambda image: saved(PIL.Image.fromarray(np.asarray(image, np.float32) / 255), "TIFF"),
    "CMYK": lambda image: saved(image.convert("CMYK"), "TIFF"),
    "alpha": lambda image: saved(image.convert("RGBA")),
    "palette": lambda image: saved(image.convert("P"), "GIF"),
}


@pytest.mark.parametrize("way", SAVED_AGAIN)
def test_an_image_saved_another_way_looks_the_same(stone, way):
    content = SAVED_AGAIN[way](stone)
    np.testing.assert_array_equal(model_view(content), model_view(saved(stone)))
    image = read_image("a", content)
    assert (image.width, image.height, image.verdict) == (141, 90, Verdict.PHOTOGRAPH)


@pytest.mark.parametrize("paper", ["white", (0, 0, 0, 0)])
def test_ink_on_paper_or_on_nothing_is_a_drawing(paper):
    sheet = PIL.Image.new("RGBA", (200, 100), paper)
    ImageDraw.Draw(sheet).text((10, 30), "SILVANO", fill="black", font_size=40)
    assert read_image("a", saved(sheet)).verdict is Verdict.DRAWING


def test_a_blurred_photograph_is_known(stone):
    image = read_image("a", saved(stone.filter(ImageFilter.GaussianBlur(3)), "JPEG"))
    assert (image.verdict, image.media_type) == (Verdict.BLURRED, "image/jpeg")


def test_a_long_strip_is_not_padded_at_full_size():
    assert model_view(saved(PIL.Image.new("L", (1_000_000, 2)))).shape == (224, 224)


@pytest.mark.parametrize("side", [9000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(stone, side):
    content = saved(stone)
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    with pytest.raises(AeneasError, match="80,000,000 pixels"):
        read_image(
            "a", content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
        )
