"""Making unseeded code repeatable, while its draws still differ from one another."""

import os
import random
import sys
from contextlib import suppress
from typing import Any

import numpy as np

_entropy = random.Random(0)
_seed_numpy = np.random.seed  # A notebook may say `np.random.seed = 42`.


def replace_entropy() -> None:
    """Have generators that would ask the system for a seed ask us."""
    seed_python = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_python(self, _entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = seed.__get__(random._inst)
    os.urandom = random._urandom = _entropy.randbytes  # type: ignore[attr-defined]
    np.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]


def seed_globals(seed: int) -> None:
    """Seed Python's and NumPy's global generators, as a notebook itself would."""
    random._inst.seed(seed)
    _seed_numpy(seed)


def reseed(seed: int) -> None:
    _entropy.seed(seed)
    seed_globals(_entropy.getrandbits(32))
    with suppress(KeyError, AttributeError):  # It is not imported, or is a student's own file.
        sys.modules["torch"].random.manual_seed(_entropy.getrandbits(32))
