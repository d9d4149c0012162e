"""The learned value: its inputs, its arithmetic, its gradient and its file."""

import io
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import hypergeom

from pandemic import InputError
from pandemic.agents.champion.self_play import Style, self_play
from pandemic.agents.learned import gradient, luck
from pandemic.agents.learned.description import describe
from pandemic.agents.learned.inputs import EMBEDDINGS, INPUTS
from pandemic.agents.learned.learner import Learner
from pandemic.agents.learned.network import NETWORK, logistic
from pandemic.agents.learned.outlook import OUTLOOK, update_outlook
from pandemic.agents.learned.partner_inputs import PARTNERS
from pandemic.agents.learned.value import judge, learned, rounded
from pandemic.agents.learned.weights import (
    pack_weights,
    random_network,
    read_weights,
    shipped_weights,
)
from pandemic.board import CITIES
from pandemic.kernels.jit import kernel
from pandemic.kernels.lanes import aligned
from pandemic.kernels.native import call, single
from pandemic.matches.match import Match
from pandemic.positions.setting import Setting
from tests.pandemic.situations import position, seat
from tests.paths import RELEASED

SAMPLE = RELEASED / "weights_1.npz"


@pytest.fixture(scope="module")
def samples():
    setting = Setting.from_config({"epidemics": 6})
    return self_play(shipped_weights(), setting, Style(3, 0), range(2**48, 2**48 + 12))[0]


@kernel
def value_with(function, judges, states):
    return call(function, np.float64, (states[0], judges[0]))


def values(network, states, *, remembering=True):
    network = rounded(network)
    memory = judge(network)
    return [
        value_with(learned.address, memory if remembering else judge(network), states[number : number + 1])
        for number in range(len(states))
    ]


def in_floats(network, sample):
    inputs, layers = single(INPUTS)[0], single(gradient._LAYERS)[0]
    describe(sample["state"], sample["partners"], single(OUTLOOK)[0], inputs)
    return gradient._forward(network[0], inputs, layers)


def chances(game, city):
    outlook = single(OUTLOOK)[0]
    update_outlook(game._packed[0], outlook)
    return outlook["infection"][outlook["pile"][CITIES.index(city)]]


def test_without_epidemics_the_top_stack_is_drawn_first_and_the_discards_never():
    top = ["Lima", "Paris", "Cairo", "Tokyo", "Essen", "Miami"]
    game = position(
        epidemics_drawn=4, infection_stacks=[top], infection_discard=["Delhi"], infection_order=[]
    )
    assert chances(game, "Lima") == pytest.approx([0, 3 / 6, 1, 1, 1, 1, 1, 1])
    assert chances(game, "Milan") == pytest.approx([0, 0, 0, 3 / 41, 6 / 41, 9 / 41, 12 / 41, 15 / 41])
    assert not chances(game, "Delhi").any()


def test_a_discard_returns_as_often_as_an_epidemic_comes_and_it_is_drawn_again():
    piles = [{"cards": 5, "epidemics": 1}, {"cards": 52, "epidemics": 3}]
    game = position(piles=piles, player_order=[], infection_discard=["Delhi", "Lima", "Paris"])
    assert chances(game, "Delhi")[1] == pytest.approx(2 / 5 * 2 / 4)
    quiet = position(piles=piles, player_order=[], infection_discard=["Delhi"], quiet_night=True)
    assert chances(quiet, "Delhi")[1] == chances(quiet, "Milan")[1] == 0


@pytest.mark.parametrize(
    "deck, draws, cards, missing", [(40, 10, 7, 3), (12, 4, 2, 2), (59, 26, 12, 5), (9, 3, 1, 2)]
)
def test_the_chance_to_draw_a_cure_is_hypergeometric(deck, draws, cards, missing):
    expected = hypergeom.sf(missing - 1, deck, cards, draws)
    assert luck._CHANCES[deck, draws, cards, missing] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("log_odds", [-6, -1, 0, 0.3, 5])
def test_the_logistic_function(log_odds):
    assert logistic(float(log_odds)) == pytest.approx(1 / (1 + np.exp(-log_odds)), rel=1e-3)


def test_a_value_does_not_depend_on_the_positions_before_it(samples):
    network, states = shipped_weights().network(), samples["state"].copy()
    assert values(network, states) == values(network, states, remembering=False)


def test_the_integers_that_play_agree_with_the_floats_that_learn(samples):
    network, some = shipped_weights().network(), samples[::10]
    exact = [logistic(in_floats(network, sample)) for sample in some]
    assert np.std(exact) > 0.1
    assert values(network, some["state"].copy()) == pytest.approx(exact, abs=0.005)


def test_worse_boards_are_worth_less():
    def value(**keys):
        game = position(seat("medic"), piles=None, player_order=[], infection_order=[], epidemics=6, **keys)
        return values(shipped_weights().network(), game._packed)[0]

    full = {
        "cubes": dict.fromkeys(["Delhi", "Karachi", "Tehran"], 3),
        "infection_discard": ["Delhi", "Karachi", "Tehran"],
    }
    assert value() > value(**full) > value(**full, outbreaks=6)


def test_the_gradient_is_the_slope_of_the_cross_entropy(samples):
    network, slopes, alone = random_network(1), aligned(NETWORK), samples[:1].copy()
    alone["rivals"], alone["value"], alone["surprise"] = 1, 0.7, 0.2
    gradient.add_gradient(network, alone, np.array([0]), slopes)
    weights, slopes = network.view(np.float32), slopes.view(np.float32)

    def loss(place, step):
        before, weights[place] = weights[place], weights[place] + step
        log_odds, weights[place] = in_floats(network, alone[0]), before
        return np.logaddexp(0, log_odds) - 0.9 * log_odds

    moved = np.flatnonzero(np.abs(slopes) > 0.003)
    places = moved[np.linspace(0, len(moved) - 1, 60).astype(int)]
    measured = [(loss(place, 1e-3) - loss(place, -1e-3)) / 2e-3 for place in places]
    assert np.isclose(measured, slopes[places], rtol=0.05).mean() > 0.9  # a step may cross a unit's kink


def test_learning_lowers_the_error(samples):
    learner = Learner(random_network(0))
    errors = [learner.learn(samples, 0.002, seed) for seed in range(25)]
    assert errors[-1] < errors[0] / 2


def test_the_shipped_weights_are_small_and_name_their_course_and_cost():
    about = shipped_weights().about()
    assert len(shipped_weights().content) < 5_000_000
    assert about["seed"] >= 2**48 and about["cpu_seconds"] > 0
    assert about["games"] == sum(
        s["rounds"] * table["games"] for s in about["stages"] for table in s["tables"]
    )


def test_weights_come_back_from_their_file(tmp_path):
    shipped = shipped_weights()
    (tmp_path / "w.npz").write_bytes(pack_weights(shipped.network(), shipped.about()).content)
    read = read_weights(tmp_path / "w.npz")
    assert (read.network().tobytes(), read.about()) == (shipped.network().tobytes(), shipped.about())


def test_a_file_of_format_1_still_gives_its_value():
    """It has one embedding, worth log-odds of 1 for each station. Those that it lacks count as zero."""
    network = read_weights(SAMPLE).network()
    (value,) = values(network, position(stations=["Atlanta", "Paris"])._packed)
    assert value == pytest.approx(1 / (1 + np.exp(-2)), abs=0.002)


def test_a_file_of_format_2_still_gives_its_value():
    """It adds a context, which is worth a quarter for each seat while nothing is cured."""
    network = read_weights(Path(__file__).with_name("weights_2.npz")).network()
    (value,) = values(network, position(stations=["Atlanta", "Paris"])._packed)
    assert value == pytest.approx(1 / (1 + np.exp(-2.5)), abs=0.004)


def test_a_file_of_format_3_still_gives_its_value():
    """It adds log-odds of 1 if the champion is the Medic and has partners."""
    network = rounded(read_weights(Path(__file__).with_name("weights_3.npz")).network())
    states = position(seat("medic", "Atlanta"), stations=["Atlanta", "Paris"])._packed
    for are_present, log_odds in ((False, 2.5), (True, 3.5)):
        partners = single(PARTNERS, are_present=are_present)
        value = value_with(learned.address, judge(network, partners), states)
        assert value == pytest.approx(1 / (1 + np.exp(-log_odds)), abs=0.004)


def changed(**arrays):
    content = io.BytesIO()
    np.savez(
        content,
        **{name: array for name, array in (dict(np.load(SAMPLE)) | arrays).items() if array is not None},
    )
    return content.getvalue()


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "not a whole"),
        (SAMPLE.read_bytes()[:-100], "not a whole"),
        (pickle.dumps([1]), "not a whole"),
        (changed(format=4), "later release"),
        (changed(format=None), "no format number"),
        (changed(**{"board.weather": np.zeros(3)}), "later release"),
        (changed(first=np.zeros(3)), "first is not"),
        (changed(first=None), "first"),
        (changed(first_bias=np.full(32, np.nan)), "finite"),
        (changed(output=np.array([print], object)), "allow_pickle"),
        (changed(about=json.dumps([])), "about"),
    ],
    ids=range(11),
)
def test_other_files_are_refused(tmp_path, content, cause):
    (tmp_path / "w.npz").write_bytes(content)
    with pytest.raises(InputError, match=f"w.npz does not hold weights.*{cause}"):
        Match.from_config({"agent": {"name": "champion", "heuristic": str(tmp_path / "w.npz")}})


def test_a_cell_knows_its_weights_by_content_and_carries_them(tmp_path):
    def match(name, content):
        (tmp_path / name).write_bytes(content)
        agent = {"name": "champion", "budget": 100, "heuristic": f"{tmp_path / name}"}
        return Match.from_config({"agent": agent})

    one, copy = (match(name, shipped_weights().content) for name in ("a+b.npz", "copy.npz"))
    assert one.id == copy.id != match("copy.npz", SAMPLE.read_bytes()).id
    (tmp_path / "a+b.npz").unlink()
    shipped = Match.from_config({"agent": {"name": "champion", "budget": 100}})
    assert pickle.loads(pickle.dumps(one)).play([0])["actions"] == shipped.play([0])["actions"]


@pytest.mark.parametrize(
    "agent", [{"name": "heuristic_uct", "N": 100}, {"name": "rhea", "generations": 20, "horizon": 1}]
)
def test_the_value_guides_other_searches_better_than_their_own(agent):
    def cures(**keys):
        match = Match.from_config({"rules": "rhea", "agent": agent | keys})
        return np.mean(match.play(range(40))["cures"].to_numpy())

    assert cures(heuristic="learned") > cures() + 0.3


@pytest.mark.parametrize("module", ["cures", "diseases", "position_inputs", "relations", "partner_inputs"])
def test_a_module_with_embeddings_imports_all_those_before_it(module):
    """Else its cached kernels would keep their old rows when someone adds an embedding to an earlier one."""
    code = f"from pandemic.agents.learned import {module}, inputs; print(*inputs.EMBEDDINGS)"
    declared = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert declared and declared == list(EMBEDDINGS)[: len(declared)]
