"""Makes images of printed text, and files that hold them."""

import io
import textwrap

import numpy as np
import pypdfium2
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.support import ENGLISH, HEIGHT, SPANISH, WIDTH, Sheet

PROSE = {
    "en": f"{ENGLISH} Nobody was against it, although two of the members had asked for more time to read the figures.",
    "es": f"{SPANISH} Nadie se opuso, aunque dos de los miembros habían pedido más tiempo para leer las cuentas.",
}


def render(sheet, dpi=200):
    return pypdfium2.PdfDocument(sheet.pdf())[0].render(dpi / 72).to_pil().convert("RGB")


def render_page(language="en"):
    return render(Sheet().text(72, 200, *textwrap.wrap(PROSE[language], 75), size=12))


def make_photograph():
    noise = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
    return Image.fromarray(noise).resize((800, 600), Image.Resampling.BICUBIC)


def encode_image(image, image_format="PNG", **options):
    image.save(file := io.BytesIO(), image_format, dpi=(200, 200), **options)
    return file.getvalue()


def draw_image(sheet, image, left=0, top=0, width=WIDTH, height=HEIGHT):
    sheet.canvas.drawImage(ImageReader(image), left, HEIGHT - top - height, width, height)
    return sheet


def body_blocks(document):
    return [block for block in document.blocks if block.zone != "furniture"]
