"""Two synthetic Otter assignments, and classes in which every notebook differs."""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from otter_samples import SETUP, ok_file, write_bundle

# The share of answers that fail a public case, and the share that fail only hidden ones.
PLAINLY_WRONG, SUBTLY_WRONG = 0.05, 0.15


@dataclass(frozen=True)
class Question:
    """`answer` has a `{}` for one of `choices`: right, plainly wrong, subtly wrong."""

    answer: str
    choices: tuple[str, str, str]
    public: str
    hidden: str
    given: tuple[str, ...] = ()  # Cells that come before the answer.


@dataclass(frozen=True)
class Workload:
    imports: str
    questions: dict[str, Question]
    data: dict[str, str]

    def write_bundle(self, path: Path) -> Path:
        """Each case is worth a point."""
        tests = {
            name: ok_file(
                name,
                {"code": f">>> bool({question.public})\nTrue", "hidden": False},
                {"code": f">>> bool({question.hidden})\nTrue", "hidden": True},
                points=2,
            )
            for name, question in self.questions.items()
        }
        return write_bundle(
            path, tests, {f"files/{name}": text for name, text in self.data.items()}
        )

    def answers(self, student: int) -> dict[str, str]:
        weights = 1 - PLAINLY_WRONG - SUBTLY_WRONG, PLAINLY_WRONG, SUBTLY_WRONG
        draw = random.Random(student).choices
        return {
            name: f"# Student {student}\n" + each.answer.format(*draw(each.choices, weights))
            for name, each in self.questions.items()
        }

    def write_class(self, folder: Path, size: int) -> list[Path]:
        folder.mkdir()
        for student in range(size):
            cells = [new_code_cell(SETUP), new_code_cell(self.imports)]
            for name, answer in self.answers(student).items():
                cells.append(new_markdown_cell(f"## {name}"))
                code = [*self.questions[name].given, answer, f'grader.check("{name}")']
                cells += map(new_code_cell, code)
            write_notebook(folder / f"s{student:04}.ipynb", cells)
        return sorted(folder.iterdir())


def write_notebook(path: Path, cells: list[object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def _houses() -> str:
    rng = random.Random(0)
    rows = ["town,rooms,area,age,price"]
    for _ in range(3000):
        town, rooms, age = rng.randrange(5), rng.randint(1, 7), rng.randint(0, 90)
        area = rng.gauss(30 + 20 * rooms, 12)
        price = 2 * area + 15 * town - age / 2 + rng.gauss(50, 20)
        rows.append(f"{'ABCDE'[town]},{rooms},{area:.1f},{age if age % 17 else ''},{price:.0f}")
    return "\n".join(rows)


LIGHT = Workload(
    "import numpy as np",
    {
        "q1": Question(
            "def mse(y, guess):\n    return np.mean({})",
            ("(y - guess) ** 2", "y - guess", "abs(y - guess)"),
            "mse(np.zeros(2), np.ones(2)) == 1",
            "mse(np.zeros(2), np.array([1, 3])) == 5",
        ),
        "q2": Question(
            "def standardize(x):\n    return (x - {}) / x.std()",
            ("x.mean()", "x.min()", "np.median(x)"),
            "np.allclose(standardize(np.array([0, 2])), [-1, 1])",
            "np.isclose(standardize(np.array([0, 1, 8])).mean(), 0)",
        ),
        "q3": Question(
            "def softmax(z):\n    e = np.exp({})\n    return e / e.sum()",
            ("z - z.max()", "-z", "z"),
            "softmax(np.array([0.0, 1.0]))[1] > 0.7",
            "np.allclose(softmax(np.array([1e3, 1e3])), 0.5)",
        ),
        "q4": Question(
            "def accuracy(y, guess):\n    return np.mean({})",
            ("y == guess", "y != guess", "y >= guess"),
            "accuracy(np.ones(4), np.ones(4)) == 1",
            "accuracy(np.array([1, 0]), np.array([0, 0])) == 0.5",
        ),
    },
    {},
)

REALISTIC = Workload(
    "%matplotlib inline\nimport numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt\n"
    "import seaborn as sns\nfrom sklearn.cluster import KMeans\n"
    "from sklearn.linear_model import LinearRegression, LogisticRegression\n"
    "from sklearn.model_selection import cross_val_score, train_test_split\n"
    "from sklearn.tree import DecisionTreeRegressor",
    {
        "q1": Question(
            "missing = houses[{}].isna().sum()",
            ("'age'", "'area'", "['age', 'area']"),
            "np.sum(missing) > 0",
            "np.ndim(missing) == 0",
            (
                "houses = pd.read_csv('houses.csv')\nhouses.head()",
                "houses.describe()",
                "houses.info()",
            ),
        ),
        "q2": Question(
            "filled = houses.fillna(dict(age={}))",
            ("houses.age.median()", "np.nan", "0"),
            "filled.age.notna().all()",
            "filled.age.min() > 0",
            ("houses.age.hist(bins=20);", "houses[houses.age.isna()].head()"),
        ),
        "q3": Question(
            "by_town = houses.groupby('town').price.{}()\nby_town",
            ("mean", "cumsum", "max"),
            "len(by_town) == 5",
            "abs(by_town.mean() - houses.price.mean()) < 5",
            ("houses.town.value_counts()", "sns.boxplot(houses, x='town', y='price');"),
        ),
        "q4": Question(
            "table = houses.pivot_table('price', 'town', {})\ntable",
            ("'rooms'", "'age'", "'rooms', aggfunc='sum'"),
            "table.shape == (5, 7)",
            "table.max().max() < 1000",
            ("houses.sort_values('price').tail(10)", "pd.crosstab(houses.town, houses.rooms)"),
        ),
        "q5": Question(
            "r = houses.price.{}\nr",
            ("corr(houses.area)", "cov(houses.area)", "corr(houses.age)"),
            "-1 <= r <= 1",
            "r > 0.8",
            ("plt.scatter(houses.area, houses.price, s=3)\nplt.xlabel('area')\nplt.show()",),
        ),
        "q6": Question(
            "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0, {})",
            ("test_size=0.2", "test_size=0.8", "test_size=0.25"),
            "len(X_train) > len(X_test)",
            "len(X_test) == len(X) // 5",
            (
                "X = pd.get_dummies(houses.fillna(45).drop(columns='price'), dtype=float)\nX",
                "y = houses.price\ny.describe()",
            ),
        ),
        "q7": Question(
            "line = LinearRegression().fit(X_train, y_train)\nrmse = {}",
            tuple(f"np.{how}(y_test - line.predict(X_test))" for how in ("std", "var", "median")),
            "abs(rmse) < 100",
            "15 < rmse < 25",
            ("X_train.corr().round(2)",),
        ),
        "q8": Question(
            "tree = DecisionTreeRegressor(max_depth={}, random_state=0)\n"
            "scores = cross_val_score(tree, X, y, cv=3)\nscores",
            ("5", "1", "None"),
            "scores.mean() > 0.75",
            "tree.max_depth == 5",
            ("plt.hist(y_test - line.predict(X_test), bins=20)\nplt.title('Residuals');",),
        ),
        "q9": Question(
            "dear = y > y.{}\nclassifier = LogisticRegression().fit(scaled, dear)",
            ("median()", "quantile(0.9)", "quantile(0.55)"),
            "dear.mean() > 0.4",
            "dear.mean() > 0.48 and classifier.score(scaled, dear) > 0.85",
            ("scaled = (X - X.mean()) / X.std()\nscaled.head()",),
        ),
        "q10": Question(
            "groups = KMeans({}, n_init=2, random_state=0).fit_predict(scaled)",
            ("5", "2", "6"),
            "groups.max() >= 4",
            "len(set(groups)) == 5",
            ("pd.Series(classifier.coef_[0], X.columns).plot.barh();",),
        ),
        "q11": Question(
            "rng = np.random.default_rng(0)\nprices = y.to_numpy()\n"
            "means = [rng.choice(prices, {}).mean() for _ in range(200)]",
            ("len(y)", "0", "30"),
            "abs(np.mean(means) - y.mean()) < 5",
            "np.std(means) < 3",
            ("houses.assign(group=groups).groupby('group').price.agg(['mean', 'size'])",),
        ),
    },
    {"houses.csv": _houses()},
)
