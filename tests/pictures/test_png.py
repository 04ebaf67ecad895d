import io
import random

import pytest
from PIL import Image

from pbem.pictures.png import png


@pytest.mark.parametrize("size", [(1, 1), (7, 3), (300, 200)])
@pytest.mark.parametrize("colours", [2, 256])
def test_pillow_reads_back_the_same_pixels(size, colours):
    noise = Image.frombytes("RGB", size, random.Random(1).randbytes(3 * size[0] * size[1]))
    picture = noise.quantize(colours, Image.Quantize.FASTOCTREE)
    data = png(picture)
    Image.open(io.BytesIO(data)).verify()
    assert Image.open(io.BytesIO(data)).convert("RGB").tobytes() == picture.convert("RGB").tobytes()
