"""Plain Python lists, and the standard library's generator."""

import math
import random


def normalize(X, method):
    columns = list(zip(*X.tolist(), strict=True))
    if method == "min_max":
        term1, term2 = [min(c) for c in columns], [max(c) for c in columns]
    elif method == "z_score":
        term1, term2 = [], []
        for column in columns:
            mean = sum(column) / len(column)
            variance = sum((value - mean) ** 2 for value in column) / len(column)
            term1.append(mean)
            term2.append(math.sqrt(variance) if len(set(column)) > 1 else 0)
    else:
        raise ValueError(method)
    return [apply_normalization(X, term1, term2, method), term1, term2]


def spreads(term1, term2, method):
    return [b - a if method == "min_max" else b for a, b in zip(term1, term2, strict=True)]


def apply_normalization(X, term1, term2, method):
    spread = spreads(term1, term2, method)
    return [
        [(x - term1[j]) / spread[j] if spread[j] else 0 for j, x in enumerate(row)] for row in X
    ]


def denormalize(Z, term1, term2, method):
    spread = spreads(term1, term2, method)
    return [[term1[j] + z * spread[j] for j, z in enumerate(row)] for row in Z]


def train_test_split(X, y, test_size, seed):
    pairs = list(zip(X.tolist(), y.tolist(), strict=True))
    random.Random(seed).shuffle(pairs)
    cut = len(pairs) - math.ceil(len(pairs) * test_size)
    rows, labels = zip(*pairs, strict=True)
    return rows[:cut], rows[cut:], labels[:cut], labels[cut:]
