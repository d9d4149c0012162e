from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
import pytest

from pandemic import InputError
from pandemic.schema.params import Between, build, convert, parameters_of


@dataclass(frozen=True)
class Inner:
    weight: float = 0.5


@dataclass(frozen=True)
class Schema:
    role: Literal["medic", "operations_expert"]
    budget: Annotated[int, Between(1, 100_000)] = 1
    rates: tuple[int, ...] = (2, 3)
    limit: int | None = 7
    inner: Inner = Inner()


@pytest.mark.parametrize(
    ("kind", "typed", "meant"),
    [
        (int, "5e4", 50_000),
        (int, "50_000", 50_000),
        (int, "010", 10),
        (int, 1.0, 1),
        (int, " 7 ", 7),
        (float, "2/3", 2 / 3),
        (float, ".5", 0.5),
        (float, 1, 1.0),
        (float, 2 / 3, 2 / 3),
        (bool, "No", False),
        (bool, True, True),
        (float, "1e-300", 1e-300),
        (int | None, "none", None),
        (int | None, np.nan, None),
        (int | None, pd.NA, None),
        (Literal["a", "A"], "A", "A"),
        (Literal["+", "-"], "+", "+"),
        (tuple[int, ...], "1, 2", (1, 2)),
        (tuple[int, ...], "[1,2]", (1, 2)),
        (tuple[int, ...], 1, (1,)),
        (tuple[int, ...], None, ()),
        (tuple[int, ...], np.arange(2), (0, 1)),
        (tuple[int, ...], pd.Series([2, 1]), (2, 1)),
        (tuple[str, ...], "[1.10, São Paulo, 'a,b', it's]", ("1.10", "São Paulo", "a,b", "it's")),
        (tuple[str, ...], "none", ("none",)),
    ],
)
def test_values_mean_what_people_mean(kind, typed, meant):
    value = convert(kind, typed, "key")
    assert (value, type(value)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("kind", "typed", "cause"),
    [
        (float, "0,5", "comma"),
        (int, "1:30", "must be a number, not '1:30'"),
        (int, "1.5", "whole number"),
        (int, True, "must be a number"),
        (float, "1/0", "must be a number"),
        (float, float("nan"), "must be a number"),
        (int, "1e999999999", "must be a number"),
        (bool, "2", "true or false"),
        (int, [1], "one value"),
        (int, None, "no value"),
        (float, "1e-999", "too small"),
        (float, "1e999", "too large"),
        (str, "a\0b", "not text"),
        (Literal["a b", "ab"], "AB", "unknown key 'AB'"),
        (Literal["1.5", "2"], "15", "choose from 1.5, 2"),
        (tuple[int, ...], {1, 2}, "not a set"),
        (tuple[tuple[int, ...], ...], ["1", "2"], "holds lists"),
    ],
)
def test_unclear_values_are_refused(kind, typed, cause):
    with pytest.raises(InputError, match=cause):
        convert(kind, typed, "key")


def test_a_schema_is_built_and_flattened_under_override_keys():
    built = build(Schema, {"role": "Operations Expert", "rates": ["4"], "inner": {"weight": "1/4"}}, "agent")
    assert parameters_of(built, "agent") == {
        "agent.role": "operations_expert",
        "agent.budget": 1,
        "agent.rates": "[4]",
        "agent.limit": 7,
        "agent.inner.weight": 0.25,
    }


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"role": "medic", "budgte": 1}, "unknown key 'agent.budgte'; did you mean 'agent.budget'?"),
        ({"role": "medik"}, "unknown agent.role 'medik'; did you mean 'medic'?"),
        ({"role": "medic", "budget": "1e9"}, "agent.budget must be between 1 and 100,000, not 1000000000"),
        ({}, "agent.role is missing"),
    ],
)
def test_errors_name_the_key_and_the_nearest_word(values, message):
    with pytest.raises(InputError) as error:
        build(Schema, values, "agent")
    assert str(error.value) == message
