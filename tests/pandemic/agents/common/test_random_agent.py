from collections import Counter

import pytest

from tests.pandemic.seating import decide, seated
from tests.pandemic.situations import BLUE, position, seat


def test_the_random_agent_picks_a_kind_first():
    game, player = position(seat("medic", "Atlanta", "Atlanta", "Paris"), rules="uct"), seated("random")
    chosen = Counter(decide(player, game)[0] for _ in range(4000))
    assert set(chosen) == set(map(str, game.legal_actions()))
    assert [
        chosen[action] / 4000 for action in ("pass", "direct flight to Paris", "drive to Miami")
    ] == pytest.approx([1 / 4, 1 / 4, 1 / 12], abs=0.025)


@pytest.mark.parametrize(("outbreaks", "always"), [(3, True), (4, False)])
def test_the_random_agent_always_cures_on_a_calm_board(outbreaks, always):
    game, player = position(seat("scientist", "Atlanta", *BLUE[:4]), outbreaks=outbreaks), seated("random")
    assert ({decide(player, game)[0] for _ in range(50)} == {"cure blue"}) == always
