"""A person at the table."""

import json
import re

import psutil
import pytest
from playwright.sync_api import expect

from croupier.games.schweller import Schweller
from referee.sandbox.bubblewrap import Bubblewrap
from referee.server.pages import human_matches
from referee.server.pages.human_matches import HumanMatches
from referee.store.store import Store
from referee.table.chance import KeyedChance, league_secret
from tests.referee.server.hosts import until
from tests.referee.server.pages.conftest import as_browser, played, shown

in_browser = pytest.mark.needs("chromium")
CARD = "[2-9TJQKA][CDHS]"


def sit(http, *bots):
    answer = http.post("/play", data={"bot": list(bots)})
    assert answer.status_code == 303, answer.text
    return answer.headers["location"]


def sight(http, table, *states):
    def settled():
        now = http.get(f"{table}/sight?seen=0").json()
        return now["state"] in (states or ("turn", "over", "closed")) and now

    return until(settled)


def running_bots():
    def is_bot(process):
        try:
            return "CROUPIER_TOKEN" in process.environ()
        except psutil.Error:
            return False

    return set(filter(is_bot, psutil.Process().children(recursive=True)))


def take_a_seat(page, served):
    page.goto(f"{served.url}/play")
    page.get_by_role("button", name="Deal me in").click()
    page.get_by_label("Speed").select_option("Instant", force=True)


def click_until(page, goal):
    """Plays the first move that is offered, again and again."""
    moves = page.locator("#table button:not([value=next])")
    while True:
        expect(moves.or_(goal).first).to_be_visible()
        if goal.is_visible():
            return
        moves.first.click(force=True)


@in_browser
@pytest.mark.parametrize("game", ["schweller", "commit"])
def test_a_whole_deal_is_played_by_clicking(page, league, game, monkeypatch):
    monkeypatch.setattr(human_matches, "league_secret", lambda _: league_secret(6))
    served = league(game)
    take_a_seat(page, served)
    click_until(page, page.get_by_role("button", name="Next deal"))
    scenes = served.http.get(f"{page.url}/sight?seen=0").json()["scenes"]
    gains = next(scene["gains"] for scene in scenes if scene["gains"])
    for seat, gain in enumerate(gains):
        total = page.locator(f'[data-seat="{seat}"] .total')
        expect(total).to_have_text(str(gain).replace("-", "−"))
    expect(page.locator("#faults")).to_be_empty()
    page.get_by_role("button", name="Next deal").press("Enter")
    expect(page.locator("#deal")).to_have_text("Deal 2")
    if game == "commit":
        click_until(page, page.get_by_role("link", name="Play again"))
        expect(page.locator("#result")).to_contain_text("You")
    else:
        page.get_by_role("button", name="Leave").click()
        expect(page.get_by_role("heading", name="Take a seat")).to_be_visible()
    with Store.open(served.folder) as store:
        assert store.results.last_arrival() == len(served.records)


@in_browser
def test_another_game_is_played_in_text(page, league):
    page.goto(f"{league('auction').url}/play")
    page.get_by_role("button", name="Deal me in").click()
    expect(page.locator("#position")).to_contain_text("purse")
    click_until(page, page.get_by_role("link", name="Play again"))
    expect(page.locator("#result tr").last).to_contain_text(re.compile(r"You\s*0"))


@in_browser
def test_a_reload_keeps_the_moves_and_the_keyboard_alone_can_play(page, league, monkeypatch):
    monkeypatch.setattr(human_matches, "league_secret", lambda _: league_secret(6))
    page.goto(f"{league('schweller').url}/play")
    page.evaluate("sessionStorage.pace = 0")
    page.get_by_role("button", name="Deal me in").press("Enter")
    for turn in (1, 2, 3):
        expect(page.locator("#table button").first).to_be_focused()
        if turn < 3:
            with page.expect_response("**/moves"):
                page.keyboard.press("Enter")
    moves = page.locator("#log li").all_text_contents()
    assert sum(move.startswith("You") for move in moves) >= 2
    page.reload()
    expect(page.locator("#log li")).to_have_text(moves)


@in_browser
def test_the_table_of_a_closed_or_silent_page_goes_to_the_next_person(page, league, monkeypatch):
    with shown(league("auction").folder) as site, as_browser(site.url) as third:
        site.app.state.human_matches = HumanMatches(most=1)
        page.goto(f"{site.url}/play")
        page.get_by_role("button", name="Deal me in").click()
        expect(page.locator("#prompt")).to_contain_text("Your turn")
        first = page.url
        assert site.http.post("/play", data={"bot": "other"}).status_code == 429
        page.goto("about:blank")
        until(lambda: site.http.post("/play", data={"bot": "other"}).status_code == 303)
        assert "somebody else needed" in sight(site.http, first)["why_closed"]

        assert third.post("/play", data={"bot": "other"}).status_code == 429
        monkeypatch.setattr(human_matches, "SILENT_SECONDS", 0)
        until(lambda: third.post("/play", data={"bot": "other"}).status_code == 303)


def test_the_browser_is_sent_no_card_that_its_seat_has_not_seen(league, monkeypatch):
    secret = b"known to the test"
    monkeypatch.setattr(human_matches, "league_secret", lambda seed: secret)
    state = Schweller(5).start(KeyedChance(secret, 1))
    own = {Schweller.actions[card].name for card in state.hand(0)}
    with shown(league("schweller").folder) as site:
        table = sit(site.http, "follow", "follow", "dump", "highest")
        for _ in range(3):
            now = sight(site.http, table)
            on_table = {card for scene in now["scenes"] for _, card in scene["middle"]}
            words = json.dumps(now, ensure_ascii=False).replace("10", "T")
            sent = set(re.findall(CARD, words.translate(str.maketrans("♣♦♥♠", "CDHS"))))
            assert sent == own | on_table
            site.http.post(f"{table}/moves", data={"turn": now["turn"], "action": now["legal"][0]})


def test_a_table_has_cards_of_its_own_and_takes_each_move_once(league):
    served = league("auction")
    with shown(served.folder) as site:
        table = sit(site.http, "other")
        assert sight(site.http, table)["turn"] == 1
        refused = site.http.post(f"{table}/moves", data={"turn": 1, "action": "bid 7"})
        assert (refused.status_code, "bid 0, bid 100" in refused.text) == (400, True)
        for _ in range(2):
            site.http.post(f"{table}/moves", data={"turn": 1, "action": "bid 0"})
            assert sight(site.http, table)["turn"] == 2
    served = league("commit")
    with shown(served.folder) as site:
        hands = [sight(site.http, sit(site.http, "keeper"))["scenes"][0]["hands"][0] for _ in "12"]
    assert len({*hands, "".join(served.records[0]["deals"][0]["hands"][0])}) == 3


def test_tables_are_limited_and_idle_ones_close_with_their_bots(league):
    before = running_bots()
    with shown(league("auction").folder) as site, as_browser(site.url) as other:
        site.app.state.human_matches = HumanMatches(most=1)
        first = sit(site.http, "other")
        sight(site.http, first, "turn")
        assert running_bots() - before
        refused = other.post("/play", data={"bot": "other"})
        assert (refused.status_code, "Every table is taken" in refused.text) == (429, True)

        site.app.state.human_matches.idle_seconds = 0.2
        second = sit(site.http, "other")
        assert sight(site.http, first)["why_closed"] == "You left the table."
        assert "without a move" in sight(site.http, second, "closed")["why_closed"]
        until(lambda: not running_bots() - before)

        site.app.state.human_matches.idle_seconds = 600
        sight(other, sit(other, "other"), "turn")
    until(lambda: not running_bots() - before)


@pytest.mark.parametrize(
    ("bots", "words"),
    [(["nobody"], "is not playing now"), (["other"] * 2, "Choose 1 opp"), ([], "Choose 1 opp")],
)
def test_opponents_must_be_of_the_field_and_fill_the_table(league, bots, words):
    answer = league("auction").http.post("/play", data={"bot": bots})
    assert (answer.status_code, words in answer.text) == (400, True)


def test_bots_go_without_the_sandbox_only_if_the_league_did(tmp_path, monkeypatch):
    monkeypatch.setattr(Bubblewrap, "candidates", staticmethod(list))
    folder, _ = played(tmp_path, "game: commit\nmatches: 1\nbots: [sample:lowest, sample:random]")
    with Store.open(folder) as store, shown(folder) as site:
        assert sight(site.http, sit(site.http, "lowest"))["scenes"]
        store.set_fact("ran_without_sandbox", None)
        refused = sight(site.http, sit(site.http, "lowest"))
        assert (refused["state"], "sandbox" in refused["why_closed"]) == ("closed", True)
