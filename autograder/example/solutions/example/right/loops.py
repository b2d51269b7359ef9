"""Plain Python, with no NumPy."""


def spread(x):
    mean = sum(x) / len(x)
    return (sum((value - mean) ** 2 for value in x) / len(x)) ** 0.5


def standardize(x):
    if len(set(x)) == 1:
        return [0] * len(x)
    mean, sigma = sum(x) / len(x), spread(x)
    return [(value - mean) / sigma for value in x]
