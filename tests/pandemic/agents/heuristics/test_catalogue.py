import pytest

from pandemic import InputError
from pandemic.agents.catalogue import build_agent
from pandemic.agents.heuristics.catalogue import meanings


@pytest.mark.parametrize("name", meanings())
def test_a_listed_heuristic_can_be_named_and_has_a_sentence_of_one_line(name):
    assert build_agent({"name": "heuristic_uct", "heuristic": name}, "agent").heuristic == name
    assert meanings()[name].endswith(".") and "\n" not in meanings()[name]


def test_a_heuristic_that_is_not_listed_is_refused():
    with pytest.raises(InputError, match=r"unknown agent\.heuristic 'learnt'.*'learned'"):
        build_agent({"name": "heuristic_uct", "heuristic": "learnt"}, "agent")
