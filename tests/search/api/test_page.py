import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tabsearch import Index

ATTACK = "<script>window.hacked=1</script><img src=x onerror=window.hacked=1>"
CELLS = "Adverse event\tDrug\tPlacebo\nNausea\t3 (10.0)\t2 (6.7)\nDiarrhoea\t4 (13.3)\t1 (3.3)\n"
TRANSFER = """([kind, text, name]) => {
    const data = new DataTransfer();
    name ? data.items.add(new File([text], name)) : data.setData("text/plain", text);
    const options = {bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data};
    const Event = kind === "drop" ? DragEvent : ClipboardEvent;
    document.activeElement.dispatchEvent(new Event(kind, options));
}"""

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def context():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("No chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path).new_context()


@pytest.fixture
def page(context):
    """Fails the test on a script error, a breach of the policy or a request to another site."""
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: "Failed to load resource" in m.text or faults.append(m.text))
    page.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
    yield page
    page.close()
    assert faults == []


def search(page, text, label="Search"):
    page.get_by_role("textbox", name=label).fill(text)
    page.keyboard.press("Enter")


def unlock(page, keyed, query=""):
    page.goto(f"{keyed.url}/?{query}")
    page.get_by_label("API key").fill(keyed.key)
    page.keyboard.press("Enter")


def test_a_text_search_marks_the_answer_under_its_headers(page, server):
    page.goto(server.url)
    search(page, "median survival with bevacizumab")
    hit = page.locator(".hit", has_text="Efficacy by treatment")
    expect(hit.locator(".best")).to_have_text("20.3")
    expect(hit.locator("th[colspan='2']")).to_have_text("Overall survival")
    expect(hit.locator("summary")).to_have_text("colorectal-trial.html")
    assert page.url == f"{server.url}/?q=median+survival+with+bevacizumab"

    hit.get_by_role("button", name="Show all 4 rows").click()
    expect(hit.locator("tbody tr")).to_have_count(4)
    expect(hit.locator(".best")).to_have_text("20.3")
    with page.expect_download() as download:
        hit.get_by_role("button", name="Tidy CSV").click()
    tidy = Path(download.value.path()).read_text("utf-8")
    assert "Bevacizumab,Overall survival › Median (months),20.3,20.3" in tidy


def test_clicks_follow_a_column_and_an_entity_and_the_back_button_returns(page, server):
    page.goto(f"{server.url}/?q=efficacy+by+treatment")
    page.get_by_role("link", name="Treatment", exact=True).first.click()
    expect(page.locator(".summary h2")).to_have_text("10 columns like “Treatment”")
    page.get_by_role("link", name="Joinable").click()
    expect(page.locator(".hit h3").first).to_have_text("Medicine")
    page.locator(".example").get_by_role("link", name="Cetuximab").click()
    expect(page.locator(".hit h3", has_text="Irinotecan")).to_be_visible()
    page.go_back()
    expect(page.locator(".summary h2")).to_contain_text("with the values of “Treatment”")


def test_a_dropped_file_and_pasted_cells_are_examples(page, server, examples):
    page.goto(server.url)
    html = (examples / "corpus" / "colorectal-trial.html").read_text("utf-8")
    page.evaluate(TRANSFER, ["drop", html, "mine.html"])
    for number in (1, 2):
        expect(page.locator(".example .tag")).to_have_text(f"example {number} of 4")
        page.get_by_role("link", name="Next table").click()
    expect(page.locator(".example td table")).to_have_count(2)
    expect(page.locator(".example th[rowspan='2']")).to_have_count(2)

    page.evaluate(TRANSFER, ["paste", CELLS, None])
    expect(page.locator(".hit h3").first).to_contain_text(re.compile("Adverse events|toxicity"))
    page.locator(".example").get_by_role("link", name="Adverse event").click()
    page.reload()
    expect(page.locator(".summary h2")).to_have_text("10 columns like “Adverse event”")


def test_the_keyboard_reaches_the_headers_of_a_hit(page, server):
    page.goto(f"{server.url}/?q=formulary+price&source=formulary.csv")
    expect(page.locator(".hit")).to_have_count(1)
    for key in ["Tab"] * 5 + ["ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".summary h2")).to_have_text("10 columns like “Class”")
    page.keyboard.press("/")
    expect(page.get_by_role("textbox", name="Search")).to_be_focused()


def test_the_filter_box_has_results_an_empty_state_and_an_error_state(page, server):
    page.goto(server.url)
    search(page, "overall survival > 1.6 years", "Where")
    expect(page.locator(".best")).to_have_text(["20.3"])
    search(page, "overall survival > 1.6 years; age > 900", "Where")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    search(page, "tall", "Where")
    expect(page.locator(".error")).to_contain_text("Write it like")
    page.route("**/v1/search", lambda route: route.abort())
    search(page, "age > 9", "Where")
    expect(page.locator(".error")).to_contain_text("does not answer")


def test_the_page_fits_a_narrow_screen_and_follows_dark_mode(page, server):
    page.set_viewport_size({"width": 380, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{server.url}/?q=survival")
    expect(page.locator(".hit")).to_have_count(10)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", colour))) < 50


def test_a_long_table_comes_a_page_at_a_time_behind_a_key(page, keyed, long_table):
    page.goto(keyed.url)
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That key was refused")).to_be_visible()
    unlock(page, keyed, "q=item+4321&source=long.csv")
    page.get_by_role("button", name="Browse 6,500 rows").click()
    expect(page.locator(".pager span")).to_have_text("Rows 4,001–5,000 of 6,500")
    expect(page.locator(".best")).to_be_in_viewport()
    page.locator(".pager button").last.click()
    expect(page.locator(".pager span")).to_have_text("Rows 5,001–6,000 of 6,500")


def test_documents_are_added_from_the_page(page, keyed, examples):
    unlock(page, keyed)
    page.set_input_files("#documents", examples / "corpus" / "harbour-rainfall.csv")
    expect(page.locator("#uploads")).to_have_text("harbour-rainfall.csv: 1 table added")


def test_markup_in_cells_captions_and_file_names_stays_text(page, keyed, tmp_path):
    text = ATTACK.replace("<", "&lt;") + "\x1b[31m"
    file = tmp_path / "<img src=x onerror=window.hacked=1>\x1b[31m.html"
    file.write_text(
        f'<title>{text}</title><meta property="og:url" content="javascript:window.hacked=1">'
        f"<table><caption>Quokkas {text}</caption><tr><th>{text}<th>Count"
        f"<tr><td>Quokka<td>{text}<tr><td>{text}<td>2</table>"
    )
    with Index(keyed.folder) as index:
        index.add(file)
    unlock(page, keyed, "q=quokkas&k=1")
    for part in ("h3", ".context", "thead", "tbody"):
        expect(page.locator(f".hit {part}")).to_contain_text(ATTACK)
    expect(page.locator(".hit summary")).to_contain_text("<img src=x onerror")
    page.set_input_files("#example", file)
    page.locator(".example thead a").first.click()
    expect(page.locator(".summary h2")).to_contain_text(ATTACK)
    assert page.locator("main :is(script, img, a[href^=javascript])").count() == 0
    assert page.evaluate("window.hacked") is None
