"""What a notebook may do to the libraries themselves, by a slip or for an experiment."""

import math
import random
import warnings

import matplotlib.pyplot as plt
import numpy as np

close_figures = plt.close  # A notebook may say `plt.close = "all"`.


class Libraries:
    """The usual ones, as they are before any student's code runs."""

    def __init__(self) -> None:
        self._functions = [
            (module, {name: value for name, value in vars(module).items() if callable(value)})
            for module in (math, random, np, np.random, plt)
        ]

    def mend(self) -> list[str]:
        """Undo slips such as `np.random.seed = 42`. Returns the functions that had been lost."""
        mended = []
        for module, functions in self._functions:
            names = vars(module)
            for name in [name for name in functions if not callable(names.get(name))]:
                names[name] = functions[name]
                mended.append(f"{module.__name__}.{name}")
        return mended


def warnings_are_errors() -> bool:
    strict = (kind for action, _, kind, *_ in warnings.filters if action == "error")
    return "raise" in np.geterr().values() or any(issubclass(RuntimeWarning, k) for k in strict)


def allow_warnings() -> None:
    np.seterr(all="ignore")
    warnings.simplefilter("ignore")
