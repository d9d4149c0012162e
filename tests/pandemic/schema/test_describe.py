from dataclasses import dataclass, make_dataclass
from typing import Annotated, Literal

from pandemic.schema.describe import REQUIRED, Key, describe
from pandemic.schema.params import Between, Share


@dataclass(frozen=True)
class Weights:
    cure: Share = 0.5
    """What a cure
    is worth."""


@dataclass(frozen=True)
class Search:
    """Not a key's meaning."""

    out: str
    depth: Annotated[int, Between(1, 10**4)] | None = 3
    """How many turns."""
    order: tuple[Literal["a", "b", "c"], ...] = ("a",)
    weights: Weights = Weights()


@dataclass(frozen=True)
class Deeper(Search):
    depth: Annotated[int, Between(5, 9)] = 7
    weights: Weights = Weights(0.25)
    greedy: bool = False
    """Takes the best."""


def test_each_key_has_its_default_values_and_meaning():
    assert describe(Search) == [
        Key("out", REQUIRED, "", ""),
        Key("depth", 3, "a whole number from 1 to 10,000, or null", "How many turns."),
        Key("order", ("a",), "a list, each a, b or c", ""),
        Key("weights.cure", 0.5, "a number from 0 to 1", "What a cure is worth."),
    ]


def test_a_subclass_that_changes_a_default_inherits_the_meaning():
    _, depth, _, greedy, cure = describe(Deeper, "agent")
    assert depth == Key("agent.depth", 7, "a whole number from 5 to 9", "How many turns.")
    assert cure[:2] == ("agent.weights.cure", 0.25)
    assert greedy == Key("agent.greedy", False, "true or false", "Takes the best.")


def test_an_instance_gives_its_own_values():
    assert [key.default for key in describe(Search("x", None, (), Weights(1)))] == ["x", None, (), 1]


def test_a_class_without_source_has_keys_without_meanings():
    assert describe(make_dataclass("Made", [("size", float, 2.0)])) == [Key("size", 2.0, "a number", "")]
