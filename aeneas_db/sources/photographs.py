"""Images: whether one is fit for the model, and how the model sees it."""

import io
import warnings

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageOps

from aeneas_db.errors import AeneasError
from aeneas_db.sources.limits import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS, check_size
from aeneas_db.sources.records import Image, Verdict

VIEW_SIDE = 224
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".gif", ".bmp", ".jp2")
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP", "JPEG2000")

_JUDGED_SIDE = 512  # sharpness depends on scale, so large images are judged at one size
_TONE_WIDTH = 8  # grey levels that count as one tone, since paper and JPEG are both noisy
_DRAWING_SHARE = 0.5  # in IRT, one tone fills at most 0.31 of a stone's photograph
_BLUR_VARIANCE = 50  # IRT's images reach 130 or more, and under 32 when blurred by two pixels


def read_image(name: str, content: bytes) -> Image:
    """An image file with its upright size and its verdict."""
    grey, media_type = _decode(content)
    return Image(name, content, media_type, grey.width, grey.height, _judge(grey))


def model_view(content: bytes) -> NDArray[np.uint8]:
    """The image in grey, centred on a black square and scaled to the network's input."""
    grey, _ = _decode(content)
    side = max(grey.size)
    if side * side > 2 * MAX_IMAGE_PIXELS:  # a long strip, whose square would be mostly padding
        grey = grey.reduce(side // (8 * VIEW_SIDE))
        side = max(grey.size)
    square = PIL.Image.new("L", (side, side))
    square.paste(grey, ((side - grey.width) // 2, (side - grey.height) // 2))
    return np.array(square.resize((VIEW_SIDE, VIEW_SIDE)))


def _decode(content: bytes) -> tuple[PIL.Image.Image, str]:
    """The upright image in 8-bit grey, and the file's media type."""
    check_size(len(content), MAX_IMAGE_BYTES)
    too_large = f"the image has more than the limit of {MAX_IMAGE_PIXELS:,} pixels"
    try:
        # Pillow warns of odd EXIF and of size, and the size is checked here.
        with warnings.catch_warnings(action="ignore"):
            image = PIL.Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise AeneasError(too_large)
            # A camera's JPEG with a preview in it opens as MPO, which no browser knows.
            media_type = PIL.Image.MIME["JPEG" if image.format == "MPO" else str(image.format)]
            ImageOps.exif_transpose(image, in_place=True)
            return flatten(image).convert("L"), media_type
    except PIL.Image.DecompressionBombError as error:
        raise AeneasError(too_large) from error
    except PIL.UnidentifiedImageError as error:
        raise AeneasError(f"not an image in a known format ({', '.join(_FORMATS)})") from error
    except (OSError, ValueError, SyntaxError, TypeError) as error:
        raise AeneasError(f"the image is damaged: {error}") from error


def flatten(image: PIL.Image.Image) -> PIL.Image.Image:
    """The image opaque and in 8 bits, which Pillow converts rightly to grey or to RGB."""
    if image.mode.startswith(("I", "F")):
        # Pillow's conversion clips at 255. Deep files seldom say how many of their bits they use.
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(min=0)
        peak = float(levels.max())
        white = next((top for top in (1, 255, 4095, 16383, 65535) if peak <= top), peak)
        return PIL.Image.fromarray((levels * (255 / white)).round().astype(np.uint8))
    if image.mode == "LAB":
        return image.getchannel("L")
    if image.has_transparency_data:  # on white, where a drawing's black ink shows
        paper = PIL.Image.new("RGBA", image.size, "white")
        return PIL.Image.alpha_composite(paper, image.convert("RGBA"))
    return image


def _judge(grey: PIL.Image.Image) -> Verdict:
    """The paper's filters: one tone fills a drawing, and a blurred image has a flat Laplacian."""
    small = grey.copy()
    small.thumbnail((_JUDGED_SIDE, _JUDGED_SIDE))
    pixels = np.asarray(small, dtype=np.float32)
    around = pixels[:-2, 1:-1] + pixels[2:, 1:-1] + pixels[1:-1, :-2] + pixels[1:-1, 2:]
    laplacian = around - 4 * pixels[1:-1, 1:-1]
    if laplacian.size == 0 or laplacian.var() < _BLUR_VARIANCE:
        return Verdict.BLURRED
    tones = np.convolve(small.histogram(), np.ones(_TONE_WIDTH))
    return Verdict.DRAWING if tones.max() > _DRAWING_SHARE * pixels.size else Verdict.PHOTOGRAPH
