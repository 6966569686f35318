"""Make the README's picture, the first screen of the last full report.

python tests/browser/picture.py [REPORT.html [PICTURE.png]]
"""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
WIDTH, SCALE, COLOURS = 1130, 1.25, 256


def photograph(report=ROOT / "reports/report.html", picture=ROOT / "docs/report.png"):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=SCALE)
        page.goto(Path(report).resolve().as_uri())
        summary = page.locator("#summary").bounding_box()
        page.add_style_tag(content="main > section { display: none }")
        page.set_viewport_size(
            {"width": WIDTH, "height": round(2 * summary["y"] + summary["height"])}
        )
        screenshot = page.screenshot()
    image = Image.open(io.BytesIO(screenshot)).convert("RGB")
    image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(picture, optimize=True)


if __name__ == "__main__":
    photograph(*sys.argv[1:])
