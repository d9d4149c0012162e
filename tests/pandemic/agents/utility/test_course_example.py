"""Each rule and habit of the course's example agent, in a position where it decides the turn."""

from pandemic import Action
from tests.pandemic.seating import seated, turn
from tests.pandemic.situations import BLUE, RED, position, seat


def played(*players, agent=None, **keys):
    return turn(agent or seated("course_example"), position(*players, rules="utility", **keys))


def test_it_drives_a_full_set_to_a_station_and_cures_red_before_blue():
    actions = played(seat("medic", "Montreal", *BLUE[:4], *RED[:4]), cubes={"Montreal": 3})
    assert actions == ["drive to Chicago", "drive to Atlanta", "cure red", "cure blue"]


def test_the_scientist_waits_for_four_cards():
    assert played(seat("scientist", "Atlanta", *RED[:3]), cubes={"Atlanta": 3})[0] == "treat blue"
    assert played(seat("scientist", "Atlanta", *RED[:4]), cubes={"Atlanta": 3})[0] == "cure red"


def test_a_full_set_of_a_cured_colour_hides_a_cure():
    hand = (*BLUE[:4], *RED[:4])
    assert played(seat("medic", "Atlanta", *hand), cured=["red"], cubes={"Atlanta": 3})[0] == "treat blue"


def test_it_leaves_cubes_for_the_worst_city_and_never_flies():
    cubes = {"Atlanta": 1, "Chicago": 1, "Lima": 3}
    actions = played(seat("scientist", "Atlanta", "Lima"), stations=["Atlanta", "Lima"], cubes=cubes)
    assert actions == ["drive to Chicago", "drive to Mexico City", "drive to Lima", "treat yellow"]


def test_it_builds_over_three_drives_from_a_station_unless_it_began_nearer():
    """Madrid is three drives from Atlanta, Algiers four and Cairo five."""
    cubes, to_cairo = {"Cairo": 3}, ["drive to Cairo", "treat black"]
    assert played(seat("operations_expert", "Algiers"), cubes=cubes)[:3] == ["build", *to_cairo]
    assert played(seat("operations_expert", "Madrid"), cubes=cubes)[:3] == ["drive to Algiers", *to_cairo]
    assert played(seat("medic", "Algiers", "Cairo"), cubes=cubes)[:2] == ["drive to Cairo", "build"]


def test_once_stuck_on_a_foreign_colour_it_builds_no_more_and_strays_from_its_cures():
    agent = seated("course_example")
    stuck = played(seat("medic"), agent=agent, cubes={"Atlanta": {"red": 3}}, actions_left=1)
    assert Action(stuck[0]).kind == "drive"
    later = played(seat("medic", "Atlanta", *BLUE[:4], *RED[:4]), agent=agent, turn=5)
    assert [Action(action).kind for action in later] == ["cure", "drive", "drive", "drive"]
    assert "build" not in played(seat("operations_expert", "Cairo"), agent=agent, cubes={"Cairo": 3}, turn=9)
