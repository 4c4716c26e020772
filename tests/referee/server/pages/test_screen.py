"""Screen mode."""

import pytest
from playwright.sync_api import expect

from tests.referee.server.pages.conftest import shown
from tests.referee.server.pages.made_up import made_up

pytestmark = pytest.mark.needs("chromium")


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
        expect(page.locator("header")).to_contain_text("Final: the deciding match")
        expect(page.locator(".says").first).to_have_text(f"{record['seats'][seat]}: {move}")
        wait_for(".bracket")

        page.route("**/screen*", lambda route: route.abort())
        wait_for(".lost")
        expect(page.locator(".bracket")).to_be_visible()
        page.unroute("**/screen*")
        wait_for("#picture")
        expect(page.locator(".lost")).to_be_hidden()


def test_a_large_field_is_shown_in_large_type_a_screenful_at_a_time(page, tmp_path):
    with made_up(tmp_path, [f"bot{number}" for number in range(40)]) as league:
        league.begin("main", "knockout", matches_per_group=2)
        league.draw()
    page.set_viewport_size({"width": 1920, "height": 1080})
    with shown(tmp_path) as site:
        names = []
        for slide in (0, 1):
            page.goto(f"{site.url}/screen?slide={slide}")
            names += page.locator("tbody .cut").all_text_contents()
            assert page.evaluate("document.documentElement.scrollHeight") == 1080
            assert (
                page.locator("tbody").evaluate("it => parseInt(getComputedStyle(it).fontSize)") > 32
            )
        standings = site.http.get("/api/v1/standings").json()["standings"]
    assert names == [row["bot"] for row in standings[:26]]


def test_the_largest_bracket_that_it_shows_fits_under_the_heading(page, tmp_path):
    with made_up(tmp_path, [f"bot{number}" for number in range(16)]) as league:
        league.begin("main", "knockout", matches_per_group=2)
        league.play_out(lambda name, _: int(name[3:]))
    page.set_viewport_size({"width": 1920, "height": 1080})
    with shown(tmp_path) as site:
        page.goto(f"{site.url}/screen")
        heading, bracket = (page.locator(part).bounding_box() for part in ("header", ".bracket"))
    assert heading["y"] + heading["height"] <= bracket["y"] <= 1080 - bracket["height"]
