"""Images as every browser can show them."""

import io
from base64 import b64encode
from dataclasses import dataclass

import PIL.Image
from PIL import ImageOps

from aeneas_db.sources.photographs import flatten

_LONGEST_SIDE = 2000


@dataclass(frozen=True)
class Preview:
    jpeg: bytes
    width: int
    height: int

    @property
    def data_url(self) -> str:
        return f"data:image/jpeg;base64,{b64encode(self.jpeg).decode()}"


def preview(content: bytes) -> Preview:
    """An image that `read_image` has passed: upright, in RGB, and without its metadata."""
    image: PIL.Image.Image = PIL.Image.open(io.BytesIO(content))
    image.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))  # a JPEG can be decoded small
    image = flatten(ImageOps.exif_transpose(image)).convert("RGB")
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.info.clear()
    image.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return Preview(jpeg.getvalue(), *image.size)
