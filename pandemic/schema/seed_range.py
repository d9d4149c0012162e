"""The range of the seeds that deal games."""

from typing import Annotated

from pandemic.schema.params import Between

SEED_LIMIT = 2**53  # a float holds smaller seeds exactly, and pandas may turn a column into floats
TUNING_SEEDS = 2**48  # tuning, training and the choice of set-ups start here; reported games come from below

Seed = Annotated[int, Between(0, SEED_LIMIT - 1)]
