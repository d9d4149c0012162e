import pickle
import random

import pytest

from pandemic import Action, Game, IllegalAction, InputError
from pandemic.interface.actions import all_actions
from tests.pandemic.situations import position


def test_each_action_has_one_text_that_parses_back():
    assert all(Action(str(action)) is action for action in all_actions().values())


def test_stored_action_numbers_keep_their_meaning():
    texts = ["pass", "drive to Chicago", "build", "give Paris to seat 2", "government grant Lima", "continue"]
    assert [Action(text) for text in texts] == [0, 32769, 229438, 339976, 462738, 688128]


def test_actions_can_be_typed_loosely():
    action = Action("Drive  são paulo")
    assert (f"{action}", action.kind, pickle.loads(pickle.dumps(action))) == (
        "drive to Sao Paulo",
        "drive",
        action,
    )


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("drive to Chicgo", "did you mean 'drive to Chicago'"),
        ("drive to Paris", "seat 0 may: drive to Chicago, drive to Washington, drive to Miami"),
        ("cure blue", "seat 0 may: pass, drive"),
        (12345, "12345 is not an action"),
        (None, "None is not an action"),
    ],
)
def test_a_wrong_action_says_what_would_do(action, message):
    with pytest.raises(IllegalAction, match=message):
        position().apply(action)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rules": "offical"}, "did you mean 'official'"),
        ({"rules": {"name": "uct", "hand_limt": 6}}, "did you mean 'rules.hand_limit'"),
        ({"players": 5}, "players must be between 2 and 4"),
        ({"players": 3, "roles": ["medic", "scientist"]}, "players is 3, but roles lists 2"),
        ({"roles": ["medic", "Medic"]}, "different roles"),
        ({"seed": -1}, "seed must be between"),
    ],
)
def test_a_wrong_setting_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        Game(**keys)


def test_a_state_is_a_copy_that_stops_before_the_cards():
    game = position(actions_left=1)
    state = game.state
    state.apply("drive to Miami")
    assert (state.waiting, state.legal_actions(), game.state.players[0].city) == ("chance", [], "Atlanta")
    future = state.sample_future(random.Random(3)).state
    assert (future.players[0].city, sum(cards for cards, _ in future.piles)) == ("Miami", 55)


def test_a_sampled_future_deals_the_hidden_hands_anew():
    state, rng = Game("utility").state, random.Random(0)
    futures = [state.sample_future(rng) for _ in range(10)]
    hands = {future.view(1).players[1].hand for future in futures}
    assert len(hands) > 5 and {len(hand) for hand in hands} == {2}
    assert all(future.state == state for future in futures)
