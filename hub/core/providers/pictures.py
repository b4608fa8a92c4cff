"""Pictures as a model can take them: upright, and within every provider's limits."""

import io
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

_LONGEST_SIDE = 1568
_MOST_BYTES = 1_500_000
_MOST_PIXELS = 80_000_000
_ORIENTATION = 0x0112


@dataclass(frozen=True)
class Picture:
    data: bytes
    mime: str


def for_model(path: Path) -> Picture | None:
    """None if the file is gone or is no picture. It blocks."""
    from PIL import Image

    try:
        return _prepare(path, path.stat().st_mtime_ns)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


@lru_cache(maxsize=4)
def _prepare(path: Path, _changed: int) -> Picture:
    from PIL import Image, ImageOps

    with Image.open(path, formats=("JPEG", "PNG", "WEBP", "GIF")) as image:
        if image.width * image.height > _MOST_PIXELS:
            raise ValueError("too many pixels")
        small = max(image.size) <= _LONGEST_SIDE and path.stat().st_size <= _MOST_BYTES
        if small and image.format in ("JPEG", "PNG") and image.getexif().get(_ORIENTATION, 1) == 1:
            image.load()
            return Picture(path.read_bytes(), f"image/{image.format.lower()}")
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    packed = io.BytesIO()
    flat.convert("RGB").save(packed, "JPEG", quality=85)
    return Picture(packed.getvalue(), "image/jpeg")
