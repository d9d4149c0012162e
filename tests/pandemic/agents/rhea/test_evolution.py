import numpy as np
import pytest

from pandemic import Action
from pandemic.agents.catalogue import build_agent
from pandemic.agents.heuristics.evaluation import evaluate
from pandemic.agents.rhea.evolution import roll_out, turns_to_mutate
from pandemic.agents.rhea.genes import AFTER_DRAW, BEGINS_MACRO, GENOME, action_in, in_place, slot_of
from pandemic.board import CITIES
from pandemic.engine.deal import DEAL, sample_future
from pandemic.engine.loop import NOTE, player_stream
from pandemic.errors import InputError
from pandemic.interface.game import resume_game
from pandemic.kernels.native import duplicate, single
from pandemic.kernels.rng import RNG
from pandemic.matches.match import Match
from pandemic.positions.scenario import parse_scenario
from pandemic.positions.setting import Setting
from tests.pandemic.situations import BLACK, BLUE, YELLOW, end_turn, position, seat


def rhea(**parameters):
    return build_agent({"name": "rhea", **parameters}, "agent")


def value(game, **parameters):
    agent = rhea(**parameters)
    return evaluate(agent.evaluation(agent.heuristic), game._packed[0])


def stream(seed):
    return single(RNG, position=player_stream(seed, 0))[0]


def small_position(**keys):
    """Red is cured, and the abilities are 3/5, 1/4, 0 and 1. There are 18, 22, 24 and 24 cubes left."""
    players = seat("medic", "Lima", *BLUE[:3]), seat("scientist", "Lima", YELLOW[0])
    cubes = {"Paris": 3, "Essen": 3, "Lagos": 2}
    return position(*players, **{"rules": "rhea", "cubes": cubes, "cured": ["red"], "outbreaks": 2} | keys)


@pytest.mark.parametrize(
    ("heuristic", "as_printed", "as_run"),
    [
        ("f_od", 1 / 4, 1 / 4),
        ("f_oA", (1.85 / 4 + 0.3) / 1.3, (1.85 / 4 + 0.3 / 4) / 1.3),
        ("f_ca", 22 / 24, 23 / 25),
        ("f_cm", 18 / 24, 19 / 25),
        ("f_cp", 18 * 22 / 24**2, 19 * 23 / 25**2),
        ("f_b", 6 / 8, 6 / 8),
        ("f_od+f_b", 1 / 2, 1 / 2),
        ("subgoals", 1 / 4, 1 / 4),
    ],
)
def test_each_evaluation(heuristic, as_printed, as_run):
    assert value(small_position(), heuristic=heuristic, variant="as_printed") == pytest.approx(as_printed)
    assert value(small_position(), heuristic=heuristic) == pytest.approx(as_run)


def test_the_wrappers_change_only_a_finished_game():
    lost = small_position(outbreaks=7, infections=["Paris"])
    assert end_turn(lost).outcome == "outbreaks"
    won = position(seat("scientist", "Atlanta", *BLACK[:4]), cured=["red", "blue", "yellow"], outbreaks=4)
    won.apply("cure black")
    wrappers = ("plain", "w", "p")
    assert [value(small_position(), heuristic="f_od", wrapper=word) for word in wrappers] == [1 / 4] * 3
    assert [value(lost, heuristic="f_od", wrapper=word) for word in wrappers] == [1 / 4, 0, 1 / 40]
    assert [value(won, heuristic="f_b", wrapper=word) for word in wrappers] == [1 / 2, 1, 1]


@pytest.mark.parametrize(("wrapper", "expected"), [("plain", 0), ("w", 0), ("p", 1 / 40)])
def test_uct_values_a_certain_loss_by_the_wrapper(wrapper, expected):
    game = small_position(outbreaks=7, actions_left=1, infections=["Paris"], infection_stacks=[["Paris"]])
    game._packed[0]["piles"]["epidemics"] = 0
    agent = build_agent({"name": "heuristic_uct", "heuristic": "f_od", "wrapper": wrapper, "N": 30}, "agent")
    player, note = agent.player(Setting.from_config({})), single(NOTE)
    player.start(player_stream(0, 0))
    player.choose(game.state, note)
    assert note[0]["value"] == pytest.approx(expected)


def test_each_variant_has_its_own_best_heuristic():
    assert rhea() == rhea(heuristic="f_oa + f_cp")
    assert rhea(variant="as_printed").heuristic == "f_oA+f_cm"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [(0, "0"), ("0.50", "0.5"), ("1to1", "1"), ("100% -> 50%", "1to0.5"), ([0.75, "1/4"], "0.75to0.25")],
)
def test_a_mutation_rate_is_one_cell_however_it_is_typed(typed, meant):
    assert rhea(mutation=typed).mutation == meant


@pytest.mark.parametrize("typed", [50, "1to0.5to0", "fast", None, [], "1to"])
def test_a_wrong_mutation_rate_is_refused(typed):
    with pytest.raises(InputError, match=r"agent\.mutation"):
        rhea(mutation=typed)


def test_planned_turns_mutate_at_the_rate_and_one_always_does():
    plan, rng = single(GENOME)[0], stream(0)
    plan["genes"][:3, 1] = BEGINS_MACRO

    def chosen(rate):
        return [turns_to_mutate(plan, 5, rate, rng) for _ in range(800)]

    assert set(chosen(0.0)) == {0b001, 0b010, 0b100}
    assert set(chosen(1.0)) == {0b111}
    assert np.mean([turns.bit_count() for turns in chosen(0.5)]) == pytest.approx(3 / 2 + 1 / 8, abs=0.1)


def replay(game, parent, child, horizon):
    """Plays the child through the referee. Only a step kept from the parent may fail, and then it passes."""
    first = game.state.turn
    slot = 0
    while not game.over and (turn := game.state.turn - first) < horizon:
        state = game._packed[0]
        slot = AFTER_DRAW + 1 if slot >= AFTER_DRAW and slot_of(state) == AFTER_DRAW else slot_of(state)
        step = int(child["genes"][turn, slot])
        assert step
        if in_place(state, step) and Action(action_in(step)) in game.legal_actions():
            game.apply(action_in(step))
            continue
        assert step == parent["genes"][turn, slot]
        if game.state.waiting == "discard":
            return False  # a random card goes instead
        game.apply("pass")
    return True


@pytest.mark.parametrize("variant", ["as_run", "as_printed"])
def test_a_repaired_plan_is_always_playable(variant):
    brain, finished = rhea(variant=variant, horizon=4).brain()[0], 0
    for seed in range(40):
        match = Match.from_config(
            {"rules": "rhea", "agent": "hpa", "players": 2 + seed % 3, "roles": "random"}
        )
        game, actions = match.game(seed), match.play([seed])["actions"][0].as_py()
        for action in actions[: len(actions) * seed // 41]:
            game.apply(action)
        plan = single(GENOME)
        for generation in range(6):
            parent, root, deal, shuffle = (
                duplicate(plan),
                game.state._packed,
                single(DEAL),
                6 * seed + generation,
            )
            mutated = turns_to_mutate(plan[0], 4, 0.6, stream(shuffle + 1000)) if generation else 0
            fitness = roll_out(brain, root[0], plan[0], mutated, stream(shuffle))
            sample_future(root[0], deal[0], stream(shuffle))
            future = resume_game(root, deal)
            if replay(future, parent[0], plan[0], 4):
                assert value(future, variant=variant) == fitness
                finished += 1
    assert finished > 150


def test_evolution_finds_the_win_that_the_script_misses():
    """The script treats first, and then the deck runs out. Taking a card and curing wins."""
    scenario = {
        "players": [seat("scientist", "Atlanta", *BLACK[:3]), seat("researcher", "Atlanta", BLACK[3])],
        "cured": ["red", "blue", "yellow"],
        "cubes": {"Chicago": 3},
        "actions_left": 2,
        "epidemics_drawn": 4,
        "player_discard": [card for card in CITIES if card not in BLACK[:4]],
    }
    setups = parse_scenario(scenario)

    def games(agent):
        return (
            Match.from_config({"rules": "rhea", "setups": setups, "agent": agent}).play(range(10)).to_pydict()
        )

    assert not any(games("hpa")["won"] + games({"name": "rhea", "generations": 0})["won"])
    assert all(games("rhea")["won"])
    assert (games("rhea")["plans"], games("hpa")["plans"]) == ([2] * 10, [0] * 10)


def test_a_macro_of_several_actions_is_one_plan():
    games = Match.from_config({"rules": "rhea", "agent": "rhea"}).cheapened().play(range(5)).to_pydict()
    for turns, plans, decisions in zip(games["turns"], games["plans"], games["decisions"], strict=True):
        assert turns <= plans < decisions


@pytest.mark.parametrize("rules", ["official", "uct", "rhea", "utility"])
def test_they_play_in_any_seat_of_a_mixed_team(rules):
    team = ["hpa", "random", "rhea", "rpa"]
    for _ in team:
        team = [*team[1:], team[0]]
        match = Match.from_config({"rules": rules, "team": team, "roles": "random"}).cheapened()
        games = match.play(range(25)).to_pydict()  # the referee raises on an illegal action
        assert min(games["turns"]) >= 1 and max(games["plans"]) > 0
