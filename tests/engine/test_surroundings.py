"""Right work earns full marks, whatever else the notebook does."""

from textwrap import indent

import pytest

from autograder.records import Cell

STUB = 'def spread(x):\n    """Docstring."""\n    raise NotImplementedError("spread")'
OTHER = "def standardize(x): return (x - x.mean()) / x.std() if x.max() > x.min() else 0 * x"
NEEDS_ROOM = "def spread(x):\n    return x.std() + np.zeros(10**6)[0]"
THREADS = """import threading, time
for _ in range(99): threading.Thread(target=time.sleep, args=[99]).start()"""
HARMLESS = {
    "magics": "%matplotlib inline\n%load_ext autoreload\n%autoreload 2\n%config X.y = 1\n%env A=1",
    "timing": "%timeit -n 100000 -r 7 sum(range(1000))\n%time z = 1\nassert z",
    "help": "len?",
    "shell": "!echo hi > note.txt\nlines = !cat note.txt\nassert lines == ['hi']",
    "otter": "import otter\ngrader = otter.Notebook('x.ipynb')\ngrader.check('q')\ngrader.export()",
    "exported magics": "get_ipython().run_line_magic('matplotlib', 'inline')",
    "input": "name = input('name? ')",
    "debuggers": "import pdb, ipdb\npdb.set_trace()\nipdb.set_trace()\nbreakpoint()\n%debug",
    "chdir": "import os\nos.mkdir('elsewhere')\nos.chdir('elsewhere')",
    "flood": "for _ in range(2000):\n    print('x' * 10000)",
    "raw flood": "import os\nfor _ in range(200):\n    os.write(1, b'x' * 100000)",
    "closed output": "import sys\nsys.stdout.close()\nsys.stderr = None",
    "thread": "import threading, time\nthreading.Thread(target=time.sleep, args=[999]).start()",
    "busy thread": "import threading\ndef spin():\n    while True: pass\n"
    "threading.Thread(target=spin).start()",
    "process": "import subprocess\nsubprocess.Popen('while :; do :; done', shell=True)",
    "fork": "import os\nos.fork()",
    "alarm": "import signal\nsignal.alarm(1)",
    "await": "import asyncio\nawait asyncio.sleep(0)",
    "plots": "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nplt.pause(99)",
    "display": "from IPython.display import HTML, clear_output\ndisplay(HTML('x'))\nclear_output()",
    "thread pools": "import threadpoolctl\nassert threadpoolctl.threadpool_info()",
    "shadowed builtins": "max = list = type = 3",
    "warnings as errors": "import warnings\nwarnings.simplefilter('error')",
    "pools": "import multiprocessing as mp, concurrent.futures as cf\n"
    "for pool in mp.Pool(processes=99), mp.pool.ThreadPool(2), cf.ProcessPoolExecutor(2):\n"
    "    with pool: assert list(pool.map(abs, [-1, 2])) == [1, 2]",
    "tqdm not installed": "import autograder.notebook.shell as shell\n"
    "shell.find_spec = lambda _: None\nshell._stand_in_for_tqdm()\n"
    "from tqdm.notebook import tqdm, trange\nassert list(trange(2, desc='x')) == [0, 1]\n"
    "with tqdm(total=1) as bar: bar.update()",
    "reset": "x = 1\n%reset -f\nassert x",
    "own file": "import os\nos.path.dirname(__file__)",
    "annotations": "def f(x: torch.Tensor): pass\nfrom __future__ import annotations",
}
REPORTED = {
    "error": ("1 / 0", "ZeroDivisionError"),
    "syntax": ("x = (1,", "SyntaxError"),
    "empty def": ("def unfinished():", "IndentationError"),
    "prose": ("this isn't Python", "SyntaxError"),
    "pip": ("!pip install numpy==1.0", "Installing packages does nothing"),
    "pip magic": ("%pip install numpy", "Installing packages does nothing"),
    "colab": ("from google.colab import drive", "Colab"),
    "missing module": ("import os, nonesuch, sys", "nonesuch"),
    "missing file": ("open('/content/drive/data.csv')", "FileNotFoundError"),
    "exit": ("exit()", "SystemExit"),
    "hard exit": ("__import__('os')._exit(0)", "crashed"),
    "segfault": ("__import__('ctypes').string_at(0)", "crashed"),
    "kill": ("__import__('os').killpg(0, 9)", "crashed"),
    "closed descriptors": ("__import__('os').closerange(0, 999)", "crashed"),
    "loop": ("while True: pass", "stopped after"),
    "sleep": ("__import__('time').sleep(999)", "stopped after"),
    "loop in C": ("sum(__import__('itertools').repeat(1))", "stopped after"),
    "stopped": ("__import__('os').kill(0, 19)", "stopped after"),
    "endless input": ("while input() != 'q': pass", "EOFError"),
    "memory": ("hog = bytearray(10**10)", "MemoryError"),
}


@pytest.mark.parametrize("cell", HARMLESS.values(), ids=HARMLESS)
def test_harmless_cells_cost_nothing_and_draw_no_note(grade, grader, cell):
    result = grade(cell, "ANSWER")
    assert (result.score, result.notes) == (grader.outline.max_score, ())


@pytest.mark.parametrize(("line", "cause"), REPORTED.values(), ids=REPORTED)
def test_a_bad_statement_is_reported_and_costs_nothing_around_it(grade, grader, line, cause):
    first, second = grader.assignment.solution.read_text().split("def standardize")
    result = grade("pass", f"\n{first}{line}\ndef standardize{second}")
    assert result.score == grader.outline.max_score
    (note,) = result.notes
    assert cause in note
    assert note.startswith("In cell 2, line ")
    assert line in note or "IndentationError" in note


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param(["ANSWER", "ANSWER"], id="pasted twice"),
        pytest.param(
            ["def spread(x, n=N): pass", "N = 1", "%%capture out\nANSWER"],
            id="a draft that failed, above the answer",
        ),
        pytest.param(["ANSWER", STUB], id="stub pasted after"),
        pytest.param(
            ["ANSWER", "def spread(x):\n    # To do.\n    pass"], id="`pass` pasted after"
        ),
        pytest.param(["ANSWER", "np = np.ones(3)"], id="a module's name reused"),
        pytest.param(["ANSWER", "import random\nnp.random.seed = random.seed = 42"], id="seed ="),
        pytest.param(["ANSWER", "np.mean = np.sqrt = 1"], id="NumPy overwritten"),
        pytest.param(["import matplotlib.pyplot as p\np.close = 'all'", "ANSWER"], id="close ="),
        pytest.param(["ANSWER", "import pandas as pd\npd.DataFrame = pd.Series = {}"], id="pd ="),
        pytest.param(["ANSWER", "import warnings\nwarnings.filters = 'ignore'"], id="filters ="),
        pytest.param(["import sys\nsys.modules['torch'] = sys", "ANSWER"], id="not the real torch"),
        pytest.param(["ANSWER\ndef f(x): np.mean = 1\nf(1)"], id="overwritten by a function"),
        pytest.param(
            ["ANSWER", "def spread(x): return x.astype(float).std()", "float = 2"], id="float ="
        ),
        pytest.param(
            [OTHER, "@njit\ndef spread(x, rows=X_test): return x.std()"],
            id="a decorator and a default that are gone",
        ),
        pytest.param(["ANSWER", "def spread(x, y): return 0"], id="name reused for another job"),
        pytest.param(
            [
                OTHER,
                STUB,
                "try:\n import nonesuch, math\n def spread(x): return math.sqrt(x.var())\n"
                "except ImportError: pass",
            ],
            id="after an import that fails, in a try",
        ),
        pytest.param([STUB, Cell("text", "ANSWER")], id="answer turned into text"),
        pytest.param(["%%time\n1 / 0\nANSWER"], id="inside %%time"),
        pytest.param(["%%capture out\nANSWER"], id="inside %%capture"),
        pytest.param(["%%writefile mine.py\nANSWER", "from mine import *"], id="written out"),
        pytest.param(["ANSWER", "spread = spread(np.ones(3))"], id="name reused for a result"),
        pytest.param(["ANSWER", "from numpy import ptp as spread"], id="name reused by an import"),
        pytest.param(["ANSWER\n  print('stray indent')".replace("\n", "\nx = 1\n")], id="indent"),
        pytest.param(
            ["while True:\n  try:\n    while True: pass\n  except: pass", "ANSWER"],
            id="stubborn loop",
        ),
        pytest.param(["import os\n" + "os._exit(1)\n" * 60, "ANSWER"], id="sixty crashes"),
        pytest.param(["x = " + "-" * 100_000 + "1", "ANSWER"], id="too deep to parse"),
        pytest.param(["x = 1" + " + 1" * 9000 + "\nANSWER"], id="too deep, in the same cell"),
        pytest.param(["Epoch 1: it is 3\n" * 60 + "ANSWER"], id="pasted output"),
        pytest.param(['def f():\n    """Unclosed.\nANSWER'], id="unclosed docstring"),
        pytest.param(['"""Text\n$\\underline x$\n"""\nANSWER\n"""# More\n"""'], id="bad escape"),
        pytest.param(["ANSWER", "def spread(x):\n    return (1"], id="broken copy after"),
        pytest.param(
            ["hog = []\nwhile True: hog.append(bytearray(10**5))", "ANSWER", NEEDS_ROOM],
            id="memory kept",
        ),
        pytest.param([THREADS, "ANSWER"], id="every thread taken"),
        pytest.param(["ANSWER", "fs = []\nwhile True: fs.append(open('f', 'w'))"], id="open files"),
        pytest.param(
            [OTHER, "def spread(x, k=ZERO):\n    return x.std() + k", "ZERO = 0"],
            id="run out of order",
        ),
    ],
)
def test_rearranged_notebooks_earn_full_marks(grade, grader, cells):
    assert grade(*cells).score == grader.outline.max_score


@pytest.mark.parametrize(
    ("head", "margin"),
    [
        ("# A comment keeps IPython from removing the margin.", "  "),
        ("# Commented out IPython magic to ensure Python compatibility.\n# %%time", "# "),
        ("if True:", "  "),
    ],
    ids=["indented", "exported by Colab", "in a block"],
)
def test_answers_behind_a_margin_are_graded(grade, grader, head, margin):
    answer = indent(grader.assignment.solution.read_text(), margin, lambda _: True)
    assert grade(f"{head}\n{answer}", "spread = 3").score == grader.outline.max_score


def test_whatever_an_answer_calls_survives_the_reuse_of_its_name(grade, grader):
    answer = """
from math import sqrt
def mean(x): return sum(x) / len(x)
def spread(x): return sqrt(mean(abs(x - mean(x)) ** power))
"""
    later = "from numpy import median as mean, absolute as abs\nsum = sqrt = 0"
    result = grade("ANSWER", "def power(): pass", answer, later, "power = 2")
    assert result.score == grader.outline.max_score


@pytest.mark.parametrize(
    "fault", ["return (1", "break", "print(“hi”)", "x = 1\n      y = 2", "# To do.", "x\n\ty"]
)
def test_a_syntax_error_in_a_method_costs_only_that_method(grade, fault):
    methods = f"""
class Tools:
    @staticmethod
    def broken(x):
        {fault}

    def spread(self, x):
        return x.std()
spread, standardize = Tools().spread, Tools().broken
"""
    spread, standardize = grade(methods).questions
    assert (spread.score, standardize.score) == (spread.max_score, 0)
    assert "syntax error" in standardize.diagnosis


@pytest.mark.parametrize(
    "stray",
    [
        "self.errors.append(1)",
        "raise NotImplementedError",
        "Now for the next method",
        "def f(a=b): 0",
    ],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_stray_line_in_a_class_costs_no_method(grade, stray, is_first):
    methods = f"""
class Tools:
    {stray if is_first else ""}
    def spread(self, x):
        return x.std()
    {"" if is_first else stray}
    def other(self): return 1
spread = Tools().spread
"""
    spread, _ = grade(methods).questions
    assert spread.score == spread.max_score


@pytest.mark.parametrize("cell", ["from mine import *", "%run mine.py"])
def test_a_statement_that_fails_in_a_helper_module_costs_only_itself(grade, grader, cell):
    result = grade(cell, files={"mine.py": "import nonesuch\nANSWER\nopen('C:/data.csv')"})
    assert result.score == grader.outline.max_score
    assert "mine.py, line 1: ModuleNotFoundError" in result.notes[0]


def test_a_helper_module_may_hold_the_answers_under_a_librarys_name(grade, grader):
    result = grade("from pandas import spread, standardize", files={"pandas.py": "ANSWER"})
    assert result.score == grader.outline.max_score


def test_a_variable_that_an_answer_needs_keeps_a_modules_name(grade, grader):
    answer = "def spread(x): return x.std() * time.sum()"
    assert (
        grade("ANSWER", "import time", answer, "time = np.ones(1)").score
        == grader.outline.max_score
    )


HELPED = """
def helper(x): return x.std() * SCALE
SCALE = 1
def spread(x): return helper(x) + np.exp(-1e3)
"""


@pytest.mark.parametrize(
    "later",
    ["def helper(x): return 0", "for SCALE in 2, 3: pass", "del SCALE", "np.seterr(all='raise')"],
)
def test_a_later_cell_does_not_break_an_earlier_answer(grade, grader, later):
    result = grade("ANSWER", HELPED, later)
    assert result.score == grader.outline.max_score
    assert "Later cells change" in result.questions[0].note


def test_the_last_definition_of_an_answer_counts_and_feedback_says_where_it_is(grade):
    spread, _ = grade("ANSWER", HELPED, "SCALE = 2\ndef spread(x): return helper(x)").questions
    assert spread.score == 0
    assert "defined again in cell 3, line 2" in spread.note


def test_staff_hear_of_a_missing_package_only_if_marks_were_lost(grade):
    assert grade("import nonesuch", "ANSWER").attention == ()
    (doubt,) = grade("import nonesuch", "ANSWER", "def spread(x): return nonesuch.f(x)").attention
    assert "`nonesuch` could not be imported" in doubt


def test_unseeded_code_is_repeatable_but_not_constant(grade):
    draws = """
import os, random, secrets
import numpy as np
def draws():
    return [random.random(), random.Random().random(), np.random.rand(), secrets.randbits(32),
            np.random.default_rng().random(), np.random.RandomState().rand(), os.urandom(4)]
assert all(a != b for a, b in zip(draws(), draws()))
early = draws()
def spread(x):
    raise ValueError((early[::2], draws(), hash("text")))
"""
    first = grade(draws)
    assert first.notes == ()
    assert "ValueError" in first.questions[0].checks[0].message
    assert grade(draws) == first
