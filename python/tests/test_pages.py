"""The pages of `tree` and `trace` in headless Chromium. No page may log an error or ask the network."""

import shutil
from xml.etree import ElementTree

import ktour
import networkx
import pytest
from helpers import command
from playwright.sync_api import expect, sync_playwright

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
HOSTILE = "</script><img src=x onerror=alert(1)>{{data}}&"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "these tests need chromium on the path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    complaints = []

    def opened(name, reduced_motion="reduce", **settings):
        page = browser.new_context(reduced_motion=reduced_motion, **settings).new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("dialog", complaints.append)
        page.on("request", lambda it: it.url.startswith("file:") or complaints.append(it.url))
        page.goto((tmp_path / name).as_uri())
        return page

    yield opened
    for context in browser.contexts:
        context.close()
    assert complaints == []


def text(page, name):
    return page.text_content(f"#{name}")


def test_the_sliders_of_a_tree_show_each_cut_and_replay(visit, tmp_path):
    output = tmp_path / "tree.html"
    cuts = ktour.tree("4x5", without="all", split_depth=[1, 2], workers=12, output=output).cuts
    page = visit("tree.html")
    for cut in cuts:
        assert text(page, "depth-words") == str(cut.depth)
        assert (text(page, "count"), text(page, "nodes")) == ("164", f"{cut.nodes:,}")
        assert text(page, "speed-up") == f"{cut.speedup:.1f}×"
        for chart in ["sizes", "timeline"]:
            assert page.locator(f"#{chart} .bar").count() == len(cut.subtrees)
        page.press("#depth", "ArrowRight")
    assert text(page, "workers-words") == "replayed on 12 workers"
    page.press("#workers", "End")
    assert text(page, "workers-words") == "replayed on 256 workers"
    assert text(page, "speed-up") == text(page, "best") == f"{cuts[1].best_speedup:.1f}×"
    page.press("#workers", "Home")
    assert text(page, "workers-words").startswith("measured on")


def test_a_subtree_is_chosen_by_key_or_click(visit, tmp_path):
    (cut,) = ktour.tree("5x5", split_depth=2, workers=4, output=tmp_path / "tree.html").cuts
    page = visit("tree.html")
    assert text(page, "chosen").endswith("the largest")
    page.press("#sizes", "Home")
    assert text(page, "opening") == "It begins a5 c4 e5."
    page.press("#timeline", "ArrowRight")
    assert text(page, "details").startswith(f"It has {cut.subtrees[1].nodes:,} nodes")
    page.click("#timeline [data-subtree='2']")
    assert text(page, "chosen").startswith("Subtree 2")
    assert page.locator(".bar.chosen").count() == 2
    assert page.locator("#board .stop").count() == 3


def test_grouped_and_empty_cuts_are_drawn(visit, tmp_path):
    ktour.tree("4x4", without="all", split_depth=[6, 15], output=tmp_path / "tree.html")
    page = visit("tree.html")
    assert "largest of" in text(page, "sizes-note")
    assert (
        100 < page.locator("#timeline .bar").count() < int(text(page, "subtrees").replace(",", ""))
    )
    page.press("#depth", "End")
    assert text(page, "chosen") == "There is no subtree"


def shown_steps(page):
    return page.locator("#board .stop").count()


def test_each_control_of_a_trace_shows_the_recorded_event(visit, tmp_path):
    events = ktour.trace("5x5", output=tmp_path / "trace.html").events
    first_back = next(number for number, event in enumerate(events) if event.reason)
    page = visit("trace.html")
    assert (text(page, "event"), text(page, "play")) == ("Start on a5", "Play")
    page.click("#forth")
    page.keyboard.press("ArrowRight")
    assert (text(page, "event"), shown_steps(page)) == ("Move to e3", 3)
    page.click("#back")
    page.keyboard.press("ArrowLeft")
    assert shown_steps(page) == 1
    page.click("#dead-end")
    assert text(page, "reason").lower() == events[first_back].reason + "."
    assert (text(page, "moment"), text(page, "dead-ends")) == (str(first_back + 1), "1")
    assert shown_steps(page) == events[first_back].step - 1
    page.keyboard.press("d")
    assert text(page, "dead-ends") == "2"
    page.fill("#slider", str(len(events)))
    assert (text(page, "reason"), shown_steps(page)) == ("That completes a tour.", 25)
    page.keyboard.press("Home")
    assert (text(page, "dead-ends"), shown_steps(page)) == ("0", 1)
    page.select_option("#speed", "10000")
    page.click("#play")
    expect(page.locator("#reason")).to_have_text("That completes a tour.")
    assert text(page, "play") == "Play"


def test_a_trace_plays_at_once_unless_motion_is_reduced(visit, tmp_path):
    ktour.trace("8x8", without="pruning", speed=50, output=tmp_path / "trace.html")
    page = visit("trace.html", reduced_motion="no-preference")
    assert "cut after 100,000 events" in text(page, "ending")
    expect(page.locator("#moment")).not_to_have_text("1")
    page.keyboard.press("Space")
    moment = text(page, "moment")
    page.wait_for_timeout(200)
    assert (text(page, "moment"), text(page, "play")) == (moment, "Play")


def test_a_trace_without_a_tour_says_why(visit, tmp_path):
    trace = ktour.trace("5x5", closed=True, output=tmp_path / "trace.html")
    page = visit("trace.html")
    page.click("#play")
    assert text(page, "ending") == f"There is no tour: {trace.no_tour}."


@pytest.mark.parametrize("show", [ktour.tree, ktour.trace])
def test_a_page_fits_a_phone_and_follows_dark_mode(show, visit, tmp_path):
    show("6x5", output=tmp_path / "page.html")
    backgrounds = set()
    for scheme in ["light", "dark"]:
        page = visit("page.html", color_scheme=scheme, **PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


@pytest.mark.parametrize("show", [ktour.tree, ktour.trace])
def test_names_stay_text_on_a_page_and_in_a_notebook(show, visit, tmp_path):
    graph = networkx.cycle_graph([HOSTILE, "b", "c", "d"])
    shown = show(graph, start=0, output=tmp_path / "page.html")
    (tmp_path / "cell.html").write_text(shown._repr_html_(), encoding="utf-8-sig")
    for page in [visit("page.html"), visit("cell.html").frames[1]]:
        expect(page.locator("#title")).to_contain_text(HOSTILE)
        assert page.locator("img").count() == 0


def test_names_stay_text_in_a_timeline(tmp_path):
    ktour.tree(networkx.cycle_graph([HOSTILE, "b", "c"]), start=0, output=tmp_path / "tree.svg")
    assert HOSTILE in "".join(ElementTree.parse(tmp_path / "tree.svg").getroot().itertext())


def test_python_shows_what_the_command_does():
    rows = command("trace 5 --order warnsdorff --closed --piece king").splitlines()[1:]
    trace = ktour.trace("5x5", order="warnsdorff", closed=True, piece="king")
    assert rows == [",".join(map(str, [*event[:3], event.reason or ""])) for event in trace.events]
    assert trace.tour == ktour.solve("5x5", order="warnsdorff", closed=True, piece="king").tolist()
    assert str(ktour.tree("5x5")).splitlines()[:8] == command("tree 5").splitlines()[:8]
