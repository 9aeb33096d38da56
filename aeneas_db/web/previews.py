"""Images as every browser can show them."""

import io
from base64 import b64encode
from dataclasses import dataclass

import PIL.Image
from PIL import ImageOps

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
    image = _rgb(ImageOps.exif_transpose(image))
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.info.clear()
    image.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return Preview(jpeg.getvalue(), *image.size)


def _rgb(image: PIL.Image.Image) -> PIL.Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's conversion would clip at 255
        levels = image.convert("F")
        _, peak = levels.getextrema()
        image = levels.point(lambda level: level * (255 / (peak or 1)))  # type: ignore[operator]
    elif image.has_transparency_data:  # on white, where a drawing's black ink shows
        paper = PIL.Image.new("RGBA", image.size, "white")
        image = PIL.Image.alpha_composite(paper, image.convert("RGBA"))
    return image.convert("RGB")
