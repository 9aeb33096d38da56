import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import reviewed
from aeneas_db.store import accounts
from servers import sql

MARKUP = '"><img src=x onerror=alert(1)></textarea><b id="injected">'
PAGES = ("/", "/record?identifier=A1", "/search?q=silvano", "/try", "/rates", "/status")

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def tab(browser, site):
    """Fails its test on a script's error, on what the policy blocks, or on another host."""
    with browser.new_context(base_url=site.address) as context:
        tab, faults = context.new_page(), []
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        tab.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield tab
        assert faults == []


def press(tab, key):
    with tab.expect_navigation():
        tab.keyboard.press(key)


def decisions(engine):
    return sql(engine, "SELECT decision, reading, comment FROM aeneas.decision ORDER BY id")


def test_from_the_queue_to_an_export(tab, migrated_url, monkeypatch, tmp_path):
    tab.goto("/")
    tab.get_by_label("Kind").select_option("restoration")
    tab.get_by_role("combobox", name="Province", exact=True).select_option("Dacia")
    tab.get_by_role("button", name="Filter").click()
    flag = tab.get_by_role("article")
    expect(flag.locator("mark")).to_have_text("[votam]")
    flag.get_by_label("Comment").fill("as on A2")
    flag.get_by_role("button", name="Accept suggestion").click()
    expect(flag.locator(".outcome")).to_contain_text("Accepted [votum]")

    flag.get_by_role("link", name="A1").click()
    expect(tab.locator(".notice")).to_contain_text("learned from this text")
    expect(tab.locator(".edition li")).to_have_text(
        ["Silvano sacrum", "Ulpia Ru-", "fina [votam]", "solvit [- - -]"]
    )
    tab.get_by_role("button", name="Accept merito").click()
    expect(tab.locator(".history li")).to_contain_text(["[merito]", "as on A2"])

    monkeypatch.setenv("AENEAS_DATABASE_URL", migrated_url)
    command, output = Path(sys.executable).with_name("aeneas-db"), tmp_path / "reviewed.jsonl"
    subprocess.run([command, "export", output, "--format", "jsonl"], check=True)
    exported = {row["identifier"]: row for row in map(json.loads, output.read_bytes().splitlines())}
    assert exported["A1"]["leiden"] == "Silvano sacrum / Ulpia Ru/fina [votum] / solvit [merito]"


def test_from_the_keyboard(tab, engine):
    tab.goto("/")
    tab.keyboard.type("a")  # nothing is selected
    tab.keyboard.type("jcsure")
    tab.keyboard.press("Escape")
    press(tab, "e")
    press(tab, "u")
    press(tab, "d")
    tab.keyboard.type("jt3rd century")
    press(tab, "Enter")
    assert decisions(engine) == [
        ("kept", None, "sure"),
        ("undone", None, None),
        ("deferred", None, None),
        ("typed", "201 to 300", None),
    ]
    tab.keyboard.type("/a2")
    press(tab, "Enter")
    expect(tab.get_by_role("heading", level=1)).to_have_text("A2")


def test_the_second_editor_loses_nothing(tab, site, engine):
    tab.goto("/")
    flag = site.get("/api/flags").json()[0]
    site.post("/api/decisions", json={**flag, "decision": "kept"}).raise_for_status()
    tab.get_by_label("Comment").first.fill(MARKUP)
    tab.get_by_label("Another reading").first.fill("vota")
    press(tab, "Enter")
    expect(tab.get_by_role("alert")).to_contain_text("answered this question first")
    assert decisions(engine) == [("kept", None, None)]
    with tab.expect_navigation():
        tab.get_by_role("button", name="Use").click()
    assert decisions(engine) == [("kept", None, None), ("typed", "vota", MARKUP)]


def test_markup_shows_as_text(tab, site, engine):
    reviewed.insert(engine, [(MARKUP, f"../{MARKUP}", f"[votam] {MARKUP}", MARKUP, 1, 2)])
    sql(
        engine,
        """WITH image AS (
            INSERT INTO aeneas.image VALUES (sha256(:file), :file, '', 60, 40, 'photograph')
        ), link AS (
            INSERT INTO aeneas.inscription_image VALUES (4, sha256(:file), :markup, 0)
        )
        UPDATE aeneas.inscription SET photograph_digest = sha256(:file),
            metadata = jsonb_build_object('editor', CAST(:markup AS text))
        WHERE id = 4""",
        file=reviewed.image_file("CMYK"),
        markup=MARKUP,
    )
    reviewed.annotate(engine)
    flag = site.get("/api/flags", params={"source": MARKUP}).json()[0]
    site.post("/api/decisions", json={**flag, "decision": "kept", "comment": MARKUP})

    for address in ("/rates?grouping=editor", "/search?q=votam", "/status", "/?standing=all"):
        tab.goto(address)
        expect(tab.locator("main")).to_contain_text(MARKUP)
        expect(tab.locator("#injected")).to_have_count(0)
    tab.get_by_role("link", name=MARKUP).click()
    for part in ("h1", "figcaption", ".history q", ".facts"):
        expect(tab.locator(part)).to_contain_text(MARKUP)
    expect(tab.locator(".edition li")).to_contain_text(MARKUP.split("/"))
    expect(tab.locator("#injected")).to_have_count(0)


def test_trying_a_text_with_a_photograph(tab):
    tab.goto("/try")
    tab.get_by_label("The text").fill(f"Silvano [- - -]\n{MARKUP}")
    tab.get_by_label("Aeneas notation").check()
    tab.get_by_role("button", name="Annotate").click()
    expect(tab.get_by_role("alert")).to_have_text("There is nothing to restore.")
    expect(tab.get_by_label("The text")).to_have_value(f"Silvano [- - -]\n{MARKUP}")

    tab.get_by_label("Aeneas notation").uncheck()
    file = {"name": "stone.tif", "mimeType": "image/tiff", "buffer": reviewed.image_file()}
    tab.get_by_label("A photograph").set_input_files(file)
    tab.get_by_role("button", name="Annotate").click()
    expect(tab.locator(".hypotheses .reading")).to_have_text(["[libens]", "[merito]"])
    expect(tab.locator(".heat")).to_be_visible()
    tab.get_by_label("Saliency").uncheck()
    expect(tab.locator(".heat")).to_be_hidden()


def test_every_page_fits_a_narrow_screen_after_signing_in(tab, visit, engine):
    with engine.begin() as db:
        accounts.add(db, "editor", "sit tibi terra levis")
    address = visit(sole_editor=None).address
    tab.set_viewport_size({"width": 340, "height": 700})
    tab.goto(address)
    tab.get_by_label("Name").fill("editor")
    tab.get_by_label("Password").fill("sit tibi terra levis")
    press(tab, "Enter")
    for page in PAGES:
        tab.goto(address + page)
        expect(tab.locator("footer")).to_contain_text("Sign out")
        assert tab.evaluate("document.documentElement.scrollWidth") == 340, page
