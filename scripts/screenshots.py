"""Make the screenshots in docs/images, from a real run on the example workspace.

The sentences here are model-written. Run it with: python -m scripts.screenshots
"""

import shutil
import signal
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from playwright.sync_api import sync_playwright

import bitextile
from benchmarks.timing import BITEXTILE
from bitextile.annotation.answers import assign
from bitextile.workspace.workspace import Workspace

IMAGES = Path("docs/images")
PHONE = {
    "src": "ᠪᠢ ᠡᠳᠦᠷ ᠪᠦᠷᠢ ᠰᠤᠷᠭᠠᠭᠤᠯᠢ\u202fᠳᠤ ᠶᠠᠪᠤᠵᠤ᠂ ᠨᠣᠮ ᠤᠩᠰᠢᠨ\u180eᠠ᠃",
    "tgt": "مەن ھەر كۈنى مەكتەپكە بېرىپ، كىتاب ئوقۇيمەن.",
    "words": 7,
    "why": "its quality is 0.52",
    "source": "example:1",
}


def shoot(browser, url, name, size, ready, typed="", **options):
    page = browser.new_page(viewport=dict(zip(("width", "height"), size, strict=True)), **options)
    page.goto(url)
    page.wait_for_selector(ready)
    page.keyboard.insert_text(typed)
    if name == "dag":
        as_graph(page)
    page.wait_for_timeout(3_000)
    page.screenshot(path=IMAGES / f"{name}.png")


def as_graph(page):
    """The dashboard draws a timeline with no arrows unless it is asked."""
    page.wait_for_timeout(3_000)
    page.keyboard.press("f")
    page.click("button:has(svg.lucide-cog)")
    page.click("text=Dependency grid")
    if page.is_checked("#hideEdges"):
        page.click("#hideEdges")
    page.click("button:has(svg.lucide-cog)")
    page.wait_for_timeout(2_000)
    page.keyboard.press("c")


def main():
    with TemporaryDirectory() as temporary, sync_playwright() as driver:
        folder = Path(temporary, "example")
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        bitextile.init(folder, example=True)
        with subprocess.Popen(
            [*BITEXTILE, "serve", "-C", folder, "--port", "0"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                dashboard, page = (
                    server.stdout.readline().split()[1].rstrip(",") for _ in range(2)
                )
                report = bitextile.refresh(folder).folder / "report.html"
                (run,) = httpx.post(f"{dashboard}/api/flow_runs/filter").json()
                shoot(
                    browser, f"{dashboard}/runs/flow-run/{run['id']}", "dag", (1400, 900), "canvas"
                )
                shoot(browser, report.as_uri(), "report", (1040, 1500), "h1")
                bitextile.select(folder, directions=["zh-bo"], annotator="Annotator 1")
                log = Workspace(folder).log
                shoot(
                    browser,
                    f"{page}/#{log.link('Annotator 1')}",
                    "page",
                    (900, 540),
                    "#src",
                    "འཁྲུད་འཁོར་འདི་",
                )
                with log.writing() as writer:
                    batch = {
                        "kind": "review",
                        "src_lang": "mn-Mong",
                        "tgt_lang": "ug",
                        "method": "example",
                    }
                    assign(writer, writer.add_batch(batch, [PHONE]), "Annotator 2")
                shoot(
                    browser,
                    f"{page}/#{log.link('Annotator 2')}",
                    "phone",
                    (375, 760),
                    "#src",
                    locale="zh-CN",
                    is_mobile=True,
                    has_touch=True,
                )
            finally:
                server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
