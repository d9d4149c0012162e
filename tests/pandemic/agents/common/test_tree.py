import numpy as np
import pytest

from pandemic.agents.common.tree import portable_log


def test_the_portable_logarithm_is_accurate():
    values = np.arange(1.0, 100_000)
    assert portable_log(values) == pytest.approx(np.log(values), rel=1e-15, abs=1e-15)
