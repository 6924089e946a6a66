import shutil

import pytest
from playwright.sync_api import sync_playwright

import chainwalk as cw

from samples import HOSTILE, MANUAL, tangle

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture
def visit(tmp_path):
    """Open a chain's report on a phone. Gives the page, and all that it should not have done."""
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)

        def open_report(chain, **options):
            cw.plot.report(chain, tmp_path / "report.html", rng=1, **options)
            page, faults = (
                browser.new_page(viewport={"width": 360, "height": 700}, offline=True),
                [],
            )
            page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: faults.append(message.text))
            page.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked))
            page.goto((tmp_path / "report.html").as_uri())
            assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 3
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            return page, faults

        yield open_report
        browser.close()


def listed(page):
    return page.locator("#ranking tbody tr:not([hidden]) .text").all_text_contents()


def test_the_ranking_sorts_and_searches(visit):
    page, faults = visit(cw.read(MANUAL))
    assert listed(page)[:2] == ["/index.html", "/sql-commands.html"]
    for _ in range(2):
        page.locator("#ranking th").last.click()
    assert listed(page)[0] == "/legalnotice.html"
    page.get_by_label("Search the states").fill("SQL-VAC")
    assert listed(page) == ["/sql-vacuum.html"]
    assert faults == []


def test_labels_stay_text(visit):
    edges = [(HOSTILE[0], each) for each in [*HOSTILE, "x" * 5_000, "東京"]]
    page, faults = visit(cw.Chain.from_edges(edges), title=HOSTILE[1])
    assert {each.replace("\x1b", "\\x1b") for each in HOSTILE} <= set(listed(page))
    assert [page.locator(tag).count() for tag in ("script", "a", "img")] == [1, 0, 3]
    assert faults == []


def test_the_page_stays_small_whatever_the_labels(tmp_path):
    labels = ['"' * 400 + str(number) for number in range(3_000)]
    cw.plot.report(
        cw.Chain.from_adjacency(tangle(3_000).weights, states=labels), tmp_path / "a.html"
    )
    assert (tmp_path / "a.html").stat().st_size < 3_000_000


def test_the_terminal_obeys_no_label(run):
    edges = "".join(f"{label}\tb\n" for label in HOSTILE)
    for command in ("analyze -", "rank -", "experiment damping -", "fit - --layout lines"):
        shown = run(command, stdin=edges).output
        assert "[red]" in shown
        assert "\x1b" not in shown
