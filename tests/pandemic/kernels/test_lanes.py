"""Vector operations give NumPy's answers."""

import numpy as np

from pandemic.kernels.jit import kernel
from pandemic.kernels.lanes import (
    aligned,
    as_floats,
    differing,
    high_product,
    least,
    load,
    most,
    pair_products,
    store,
    total,
    where_above,
)
from pandemic.kernels.native import address, record

RNG = np.random.default_rng(0)


@kernel
def on_floats(rows, out):
    one, other = load(rows, 0, 8), load(rows, 1, 8)
    store(out, 0, one * 3 - other + 0.5)
    store(out, 1, least(most(one, other), 0.25))
    store(out, 2, where_above(one, 0, other))
    return total(one)


@kernel
def on_integers(rows, pairs, high, sums):
    store(high, 0, high_product(load(rows, 0, 64), 30_000))
    store(sums, 0, as_floats(pair_products(load(rows, 0, 64), pairs[0])))
    return differing(load(rows, 0, 64), load(rows, 1, 64))


def test_floats():
    one, other = rows = RNG.normal(size=(2, 8)).astype(np.float32)
    out = np.zeros((3, 8), np.float32)
    halves = one[:4] + one[4:]
    assert on_floats(rows, out) == (halves[0] + halves[2]) + (halves[1] + halves[3])
    assert (out == [one * 3 - other + 0.5, np.minimum(rows.max(axis=0), 0.25), other * (one > 0)]).all()


def test_integers():
    rows = np.tile(RNG.integers(-30_000, 30_000, 64, np.int16), (2, 1))
    rows[1, [3, 40]] += 1
    high, sums = np.zeros(64, np.int16), np.zeros(32, np.float32)
    assert on_integers(rows, np.array([7, -90], np.int16).view(np.int32), high, sums) == 1 << 3 | 1 << 40
    assert (high == rows[0].astype(int) * 30_000 // 2**16).all()
    assert (sums == rows[0].reshape(32, 2) @ [7, -90]).all()


def test_an_aligned_record_starts_a_cache_line():
    records = [aligned(record(numbers=(np.int8, size))) for size in range(1, 20)]
    assert {address(one) % 64 for one in records} == {0}
