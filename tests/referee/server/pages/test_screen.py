"""Screen mode."""

import pytest
from playwright.sync_api import expect

from referee.league.finished_stages import finish_stages
from tests.referee.server.pages.conftest import shown
from tests.referee.server.pages.made_up import LONG_NAMES, made_up

pytestmark = pytest.mark.needs("chromium")

SIZES = ((1280, 720), (1920, 1080))
MEASURE = """async () => {
  await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  const outside = [...document.querySelectorAll("main :is(p, tr, .seat, .group)")].filter((it) => {
    const { top, left, right, bottom } = it.getBoundingClientRect();
    return top < 0 || left < 0 || right > innerWidth || bottom > innerHeight;
  });
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  return [outside.map((it) => it.textContent), rem / innerHeight];
}"""


def assert_fits(page):
    """In type of at least a fiftieth of the screen's height."""
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        outside, size = page.evaluate(MEASURE)
        assert (outside, size >= 0.02) == ([], True), (page.url, size)


def long_names(count):
    patterns = (
        "the-remarkably-long-name-of-a-team-of-students-from-{}-class-7b",
        "Команда седьмого класса средней школы имени Ломоносова № {}",
        "W" * 61 + "{}",
        "b{}",
    )
    return [patterns[number % 4].format(number) for number in range(count)]


def test_it_goes_by_itself_from_the_bracket_to_the_last_move_of_the_decider(page, tmp_path):
    with made_up(tmp_path, "abc", "openspiel:tic_tac_toe") as league:
        league.begin("final", "knockout", matches_per_group=4)
        while league.draw():
            while league.waiting:
                league.play_moves(seed=league.waiting[0][0])
    page.clock.install()
    with shown(tmp_path) as site:
        page.goto(f"{site.url}/rounds")
        decider = page.get_by_role("link", name="Watch the deciding match").get_attribute("href")
        record = site.http.get("/api/v1" + decider.replace("matches", "records")).json()
        seat, move = record["moves"][-1]
        page.goto(f"{site.url}/screen")

        def wait_for(selector):
            while not page.locator(selector).is_visible():
                page.clock.run_for(1000)

        wait_for(".winner")
        expect(page.locator("a:visible, button, select, input")).to_have_count(0)
        wait_for("#ending")
        expect(page.locator("#title")).to_contain_text("the deciding win")
        expect(page.locator(".says").first).to_have_text(f"{record['seats'][seat]}: {move}")
        wait_for(".bracket")

        page.route("**/screen*", lambda route: route.abort())
        wait_for(".lost")
        expect(page.locator(".bracket")).to_be_visible()
        page.unroute("**/screen*")
        wait_for("#picture")
        expect(page.locator(".lost")).to_be_hidden()


@pytest.mark.parametrize(
    ("format", "bots", "seats", "ended"),
    [
        *[("round-robin", bots, 2, True) for bots in (2, 70)],
        ("ladder", 27, 5, False),
        ("gauntlet", 12, 2, True),
        *[("swiss", *rest) for rest in ((2, 2, True), (40, 2, False), (27, 13, True))],
        *[("knockout", bots, 2, bots != 22) for bots in (2, 16, 22, 34)],
        ("knockout", 40, 8, False),
    ],
)
def test_every_bot_is_shown_and_every_slide_fits(page, tmp_path, format, bots, seats, ended):
    names = long_names(bots)
    options = {"matches_per_group": seats} if format in ("swiss", "knockout") else {}
    with made_up(tmp_path, names, "commit" if seats < 9 else "schweller", seats) as league:
        league.begin("main", format, None if options else 3 * bots, **options)
        league.draw()
        play = league.play_out if ended else league.play
        play(lambda name, id: names.index(name) * 37 % 211 + id % 3)
        finish_stages(league.store)
    with shown(tmp_path) as site:
        address, listed = "/screen", []
        while not listed or address != "/screen":
            page.goto(f"{site.url}{address}{'&' if '?' in address else '?'}seconds=1000")
            assert_fits(page)
            assert page.locator(".winner").count() <= ended
            listed += [page.locator(".standings .name-in-full").all_text_contents()]
            address = page.locator("#next").get_attribute("href")
    assert sorted(name for slide in listed for name in slide) == sorted(names)


def test_in_both_browsers_names_that_wrap_stay_on_the_screen(tab, tmp_path):
    names = [f"{'W' * 61}{number}" for number in range(12)]
    with made_up(tmp_path, names) as league:
        league.begin("main", "round-robin", 66)
        league.play_out(lambda name, _: names.index(name))
    tab.resize(1280, 720)
    with shown(tmp_path) as site:
        tab.visit(f"{site.url}/screen?seconds=1000")
        assert tab.run(f"return ({MEASURE})()")[0] == []
        assert tab.texts(".name-in-full") == names[::-1]


@pytest.mark.parametrize(("game", "seats"), [("commit", 2), ("commit", 8), ("schweller", 13)])
def test_a_replay_fits_up_to_its_result(page, tmp_path, game, seats):
    with made_up(tmp_path, LONG_NAMES[:seats], game, seats, deals=1) as league:
        league.begin("main", "round-robin", 1)
        league.draw()
        league.play_moves()
    with shown(tmp_path) as site:
        # The last step stays, since the next slide never comes.
        page.route(f"{site.url}/screen", lambda route: route.abort())
        page.goto(f"{site.url}/screen?slide={1 + (seats > 12)}&seconds=0.01")
        expect(page.locator("#result")).to_be_visible(timeout=120_000)  # Every step is drawn.
        assert_fits(page)
        cells = page.locator("#result td").evaluate_all(
            "all => all.map(it => it.getBoundingClientRect().right)"
        )
        panel = page.locator("#result").bounding_box()
        assert max(cells) <= panel["x"] + panel["width"]


def test_the_largest_bracket_that_it_shows_fits_under_the_heading(page, tmp_path):
    with made_up(tmp_path, [f"bot{number}" for number in range(16)]) as league:
        league.begin("main", "knockout", matches_per_group=2)
        league.play_out(lambda name, _: int(name[3:]))
    page.set_viewport_size({"width": 1920, "height": 1080})
    with shown(tmp_path) as site:
        page.goto(f"{site.url}/screen")
        heading, bracket = (page.locator(part).bounding_box() for part in ("header", ".bracket"))
    assert heading["y"] + heading["height"] <= bracket["y"] <= 1080 - bracket["height"]
