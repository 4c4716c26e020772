"""The standings, the map, the rounds and the throughput."""

import re

import pytest
from playwright.sync_api import expect

from referee.app.standings_cache import StandingsCache
from referee.league.reports.standings import find_stage
from referee.league.stage import StageState
from referee.ratings.standings import head_to_head
from referee.server.pages.heat_map import HeatMap
from referee.server.pages.page_measure import PageMeasure
from referee.store.store import Store
from tests.referee.server.hosts import hosting
from tests.referee.server.pages.conftest import MARKUP, PATIENT, as_browser, shown
from tests.rigs.large_league import make_league

PAGES = ["/", "/head-to-head", "/rounds", "/matches", "/throughput", "/play", "/rules", "/screen"]
in_browser = pytest.mark.needs("chromium")


def is_too_wide(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    make_league(folder, bots=200, matches=500, seats=13, format="swiss")
    return folder


@in_browser
def test_standings_and_throughput_change_during_a_run_without_a_reload(page, tmp_path):
    league = f"game: commit\nbots: [sample:keeper, sample:random]\n{PATIENT}"
    with hosting(tmp_path, league) as host:
        page.goto(host.url)
        expect(page.locator("tbody tr").first).to_contain_text("yet to play")
        page.evaluate("window.unreloaded = true")
        page.get_by_role("link", name="Rules").focus()
        with host.playing():
            expect(page.locator("tr.first")).to_contain_text("keeper")
            expect(page.locator("#matches")).not_to_have_text(page.inner_text("#matches"))
            expect(page.locator("#state")).to_have_text("Running")
            assert page.evaluate("window.unreloaded && document.activeElement.text") == "Rules"
            page.goto(f"{host.url}/throughput")
            expect(page.locator("#rate")).to_have_text(re.compile("[1-9]"))
            expect(page.locator(".chart")).to_have_count(6)
        page.goto("about:blank")


@in_browser
def test_a_page_says_so_when_its_server_has_gone(page, league):
    with shown(league("auction").folder) as site:
        page.goto(site.url)
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    expect(page.locator("table.standings")).to_be_visible()
    page.goto("about:blank")


@in_browser
def test_markup_in_a_name_stays_text_on_every_page(page, league):
    commit = league("commit")
    match = next(record["id"] for record in commit.records if MARKUP in record["seats"])
    page.goto(commit.url)
    bot = page.get_by_role("link", name=MARKUP).first.get_attribute("href")
    for path in ["/", "/head-to-head", "/rounds", "/matches", "/play", bot, f"/matches/{match}"]:
        page.goto(commit.url + path)
        assert MARKUP in page.text_content("main"), path
        assert page.locator("main img").count() == 0


@in_browser
def test_no_page_is_wider_than_a_phone_with_200_bots_at_tables_of_13(page, large):
    page.set_viewport_size({"width": 360, "height": 700})
    with shown(large) as site:
        for path in [*PAGES, "/bots/amber-otter-0", "/matches/1?move=20"]:
            assert page.goto(site.url + path).ok
            assert not is_too_wide(page), path
        expect(page.locator(".seat")).to_have_count(13)
        page.goto(f"{site.url}/head-to-head")
        page.get_by_label("Places from 181 against places from 21", exact=True).click()
        expect(page.locator(".heat tbody th .faint").last).to_have_text("200")
        page.goto("about:blank")


def test_the_map_holds_the_shares_that_the_results_give(large):
    with Store.open(large) as store:
        state = StageState(store, find_stage(store, None))
    order = state.field[::-3]
    heat = HeatMap(PageMeasure(StandingsCache(large).standings()), order, list(map(str, order)))
    truth = head_to_head(state.tally, order)
    cells = [row[2] for row in heat.grid(len(order)).rows]
    assert [[cell and (int(cell.text), cell.meetings) for cell in row] for row in cells] == [
        [(met := truth[a].get(b)) and (round(100 * met.share), met.count) for b in order]
        for a in order
    ]
    painted = {
        (int(y), int(x) + step): shade
        for shade, path in heat.overview()
        for x, y, length in re.findall(r"M(\d+) (\d+)h(\d+)", path)
        for step in range(int(length))
    }
    assert painted == {
        (y, x): cell.shade for y, row in enumerate(cells) for x, cell in enumerate(row) if cell
    }


@pytest.mark.parametrize("format", ["ladder", "swiss", "knockout"])
def test_a_league_with_no_bots_has_every_page(tmp_path, format):
    with hosting(tmp_path, f"game: commit\nformat: {format}") as host, as_browser(host.url) as http:
        assert {path: http.get(path).status_code for path in PAGES} == dict.fromkeys(PAGES, 200)
        assert "No bots yet" in http.get("/").text


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/nowhere", 404, "no page at this address"),
        ("/bots/keepr", 404, "Did you mean"),
        ("/bots/keeper@2", 404, "versions 1 to 1"),
        ("/bots/keeper@²", 404, "no bot"),
        ("/?stage=<b>", 404, "&lt;b&gt;"),
        ("/matches/999", 404, "not been played"),
        ("/matches/99999999999999999999", 400, "must be at most"),
        ("/matches?id=x", 400, "number"),
        ("/matches/1?deal=3", 400, "deals 1 to 2"),
        ("/matches/1?seat=2", 400, "seats 0 to 1"),
        ("/matches?stage=fnal", 404, "no stage"),
        ("/matches?forfeits=maybe", 400, "forfeits in the address must be true or false"),
        ("/head-to-head?row=x", 400, "The row in the address must be a whole number, not"),
        ("/head-to-head?row=0", 400, "The row in the address must be at least 1"),
        ("/rounds?round=9", 404, "has not been drawn"),
        ("/play/gone", 404, "has closed"),
        ("/submit", 404, "no page"),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_why(league, path, status, words):
    answer = league("commit").http.get(path)
    assert (answer.status_code, words in answer.text) == (status, True)
    assert "default-src 'none'" in answer.headers["content-security-policy"]


def test_the_rules_are_the_manuals_for_this_game_with_this_leagues_options(league):
    text = league("schweller").http.get("/rules").text
    assert "The leader must play a card" in text
    assert "The pack has 52 cards" in text
    assert "collects a token" not in text
    assert re.search(r'deals</code></th><td class="left">2<', text)
    assert "prizes in a match" in league("auction").http.get("/rules").text
