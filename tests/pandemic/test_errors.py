import pytest

from pandemic.board import CARDS, CITIES, OTHER_NAMES, ROLES
from pandemic.errors import unknown
from pandemic.schema.params import choose, plain

KEYS = ("agent.events", "agent.K", "agent.exploration", "agent.budget")


@pytest.mark.parametrize(
    ("word", "choices", "meant"),
    [
        ("Lodnon", CITIES, "London"),
        ("Sao Paolo", CITIES, "Sao Paulo"),
        ("agent.explor", KEYS, "agent.exploration"),
        ("agent.k", KEYS, "agent.K"),
    ],
)
def test_a_slip_gets_a_hint(word, choices, meant):
    assert str(unknown("name", word, choices)).endswith(f"; did you mean {meant!r}?")


@pytest.mark.parametrize(
    ("word", "choices"),
    [
        ("LA", CITIES),
        ("Berlin", CITIES),
        ("New Orleans", CITIES),
        ("agent.N", KEYS),
        ("agent.depth", KEYS),
        ("1000", ("100", "200")),
    ],
)
def test_any_other_word_gets_the_choices(word, choices):
    assert str(unknown("name", word, choices)).endswith(f"; choose from {', '.join(choices)}")


def test_each_other_name_means_one_thing():
    for name, others in OTHER_NAMES.items():
        for other in others.split(", "):
            assert plain(choose("name", other, (*CARDS, *ROLES))) == plain(name)
