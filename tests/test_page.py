"""The annotators' page, in a real browser."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect
from support import REFERENCE, browser, log_of, published, until, with_text_to_translate, write

import bitextile
from bitextile.annotation.answers import assign
from bitextile.flows.server import address, listening
from bitextile.web.annotate.app import serving
from bitextile.workspace.workspace import Workspace


@contextmanager
def served(folder):
    with listening("127.0.0.1", 0) as listener, serving(Workspace(folder), listener):
        yield address(listener)


def batch_for(folder, name, src_lang, tgt_lang, *items, kind="translate"):
    """A batch put straight into the log, and its annotator's secret."""
    log = Workspace(folder).log
    described = {"kind": kind, "src_lang": src_lang, "tgt_lang": tgt_lang, "method": "test"}
    with log.writing() as writer:
        assign(
            writer,
            writer.add_batch(
                described, [{"words": 1, "why": "", "source": "x:1", **i} for i in items]
            ),
            name,
        )
    return log.link(name)


@pytest.fixture(scope="module")
def chromium():
    with browser() as page:
        yield page.context.browser


@pytest.fixture
def desk(chromium, tmp_path):
    with served(with_text_to_translate(tmp_path)) as url, chromium.new_context() as context:
        yield SimpleNamespace(folder=tmp_path, url=url, page=context.new_page())


def test_from_a_link_through_a_typed_translation_to_the_next_version(desk, cli):
    page = desk.page
    bitextile.refresh(desk.folder)
    secret = cli("select", "--annotator", "Dolma", "--words", 100)[1].split("/#")[1].strip()
    page.goto(f"{desk.url}/#{secret}")
    expect(page.locator("#place")).to_contain_text("Sentence 1 of")
    source = page.inner_text("#src")
    page.keyboard.type(REFERENCE[source])
    page.keyboard.press("Enter")
    page.keyboard.type("Not finished")
    page.keyboard.press("Alt+N")
    page.keyboard.press("Alt+G")
    page.keyboard.type("garbled")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_contain_text("1 of")
    until(lambda: log_of(desk.folder, "select 1 from events where action = 'flag'"))
    assert "garbled" in cli("batches")[1]
    bitextile.refresh(desk.folder)
    assert published(desk.folder).filter(origin="human")["src", "tgt"].rows() == [
        (source, REFERENCE[source])
    ]


def test_typing_survives_a_lost_connection_a_reload_and_going_back(desk):
    page = desk.page
    page.goto(
        f"{desk.url}/#{batch_for(desk.folder, 'Dolma', 'zh', 'en', {'src': '一'}, {'src': '二'})}"
    )
    page.wait_for_selector("#src:has-text('一')")
    page.route("**/api/events", lambda route: route.abort())
    page.keyboard.type("One")
    page.keyboard.press("Enter")
    page.keyboard.type("Tw")
    expect(page.locator("#saving")).to_contain_text("No connection")
    page.reload()
    expect(page.locator("#text")).to_have_value("Tw")
    page.keyboard.press("Alt+P")
    expect(page.locator("#text")).to_have_value("One")
    page.unroute("**/api/events")
    expect(page.locator("#saving")).to_have_text("Saved")
    page.wait_for_function("() => !Object.keys(localStorage).length")
    assert log_of(desk.folder, "select action, text, typed from standing") == [
        ("translate", "One", None),
        (None, None, "Tw"),
    ]


def test_enter_belongs_to_an_input_method_while_it_composes(desk):
    page = desk.page
    page.goto(
        f"{desk.url}/#{batch_for(desk.folder, 'Li', 'en', 'zh', {'src': 'Hello.'}, {'src': 'Bye.'})}"
    )
    page.wait_for_selector("#src:has-text('Hello')")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5}
    )
    keyboard.send(
        "Input.dispatchKeyEvent",
        {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229},
    )
    keyboard.send("Input.insertText", {"text": "你好。"})
    expect(page.locator("#text")).to_have_value("你好。")
    page.click("#interface")
    expect(page.locator("#place")).to_have_text("第 1 句，共 2 句")


def test_warnings_come_at_once_and_an_unchanged_draft_is_marked(desk):
    page, source = desk.page, "<img src=x onerror=alert(1)> 事故造成15人死亡。"
    page.goto(
        f"{desk.url}/#{batch_for(desk.folder, 'Dolma', 'zh', 'en', {'src': source, 'draft': 'The accident killed 15.'})}"
    )
    expect(page.locator("#src")).to_have_text(source)
    for text, warning in (
        ("The accident killed 51.", "numbers differ"),
        (source, "copy"),
        ("В аварии погибли 15 человек.", "language"),
    ):
        page.fill("#text", text)
        expect(page.locator("#warnings")).to_contain_text(warning)
    page.keyboard.press("Alt+U")
    expect(page.locator("#warnings")).to_be_hidden()
    page.keyboard.press("Enter")
    assert until(
        lambda: log_of(
            desk.folder, "select shown, unchanged from events where action = 'translate'"
        )
    ) == [("The accident killed 15.", 1)]
    bitextile.refresh(desk.folder)
    assert (
        published(desk.folder).filter(origin="human")["source"].item()
        == "annotator:Dolma (b1-1, draft unchanged) + x:1"
    )


def test_each_script_has_its_direction_and_fits_a_phone(desk):
    page = desk.page
    item = {"src": "ᠪᠢ ᠰᠤᠷᠭᠠᠭᠤᠯᠢ\u202fᠳᠤ ᠶᠠᠪᠤᠨ\u180eᠠ᠃ " * 9, "tgt": "مەن مەكتەپكە بارىمەن."}
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(
        f"{desk.url}/#{batch_for(desk.folder, 'Erkin', 'mn-Mong', 'ug', item, kind='review')}"
    )
    expect(page.locator("#src")).to_have_css("writing-mode", "vertical-lr")
    expect(page.locator("#text")).to_have_css("direction", "rtl")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.keyboard.press("Alt+X")
    assert until(lambda: log_of(desk.folder, "select action from events")) == [("bad",)]


def test_a_link_opens_its_own_batches_and_nothing_else_until_it_is_revoked(desk, cli):
    secret = batch_for(desk.folder, "Dolma", "zh", "en", {"src": "一"})
    batch_for(desk.folder, "Erkin", "zh", "en", {"src": "二"})
    event = {"request": "1", "item": "b2-1", "action": "translate", "text": "Two"}
    with httpx.Client(
        base_url=desk.url, headers={"authorization": f"Bearer {secret}"}, trust_env=False
    ) as client:
        assert [batch["id"] for batch in client.get("/api/batches").json()["batches"]] == [1]
        refused = (
            client.get("/api/batches/2"),
            client.post("/api/events", json=event),
            client.get("/api/flows"),
            client.get("/docs"),
        )
        assert [response.status_code for response in refused] == [404] * 4
        assert client.post("/api/events", json=event | {"text": "x" * 300_000}).status_code == 413
        assert secret.encode() not in (desk.folder / "annotations/log.sqlite").read_bytes()
        cli("batches", "revoke", "Dolma")
        assert client.post("/api/events", json=event | {"item": "b1-1"}).status_code == 401
    desk.page.goto(f"{desk.url}/#{secret}")
    expect(desk.page.locator("#message")).to_contain_text("does not work any more")


SERVER = """import sys, time
from bitextile.web.annotate.app import serving
from bitextile.flows.server import address, listening
from bitextile.workspace.workspace import Workspace
with serving(Workspace(sys.argv[1]), listener := listening("127.0.0.1", 0)):
    print(address(listener), flush=True)
    time.sleep(600)"""


@pytest.mark.slow
def test_twenty_clients_lose_nothing_that_was_confirmed_even_to_a_kill(tmp_path):
    folder = with_text_to_translate(tmp_path)
    secrets = [batch_for(folder, f"a{n}", "zh", "en", *[{"src": "一"}] * 30) for n in range(20)]
    process = subprocess.Popen(
        [sys.executable, write(folder / "page.py", SERVER), folder],
        stdout=subprocess.PIPE,
        text=True,
    )
    url, confirmed = process.stdout.readline().strip(), []

    def work(number):
        with httpx.Client(
            base_url=url,
            headers={"authorization": f"Bearer {secrets[number]}"},
            timeout=60,
            trust_env=False,
        ) as client:
            for position in range(1, 31):
                item = f"b{number + 1}-{position}"
                for _twice in range(2):
                    response = client.post(
                        "/api/events",
                        json={"request": item, "item": item, "action": "translate", "text": item},
                    )
                    assert response.status_code == 204
                confirmed.append(item)
                if len(confirmed) >= 200:
                    process.kill()

    with ThreadPoolExecutor(20) as pool:
        ends = [type(done.exception()) for done in [pool.submit(work, n) for n in range(20)]]
    process.kill()
    process.communicate()
    stored = [text for (text,) in log_of(folder, "select text from events")]
    assert all(issubclass(end, httpx.TransportError) for end in ends)
    assert (len(confirmed) >= 200, set(confirmed) <= set(stored), len(stored)) == (
        True,
        True,
        len(set(stored)),
    )
