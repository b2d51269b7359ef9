"""Plain Python lists and loops, with no NumPy."""

import math
import random


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def columns(matrix):
    return list(zip(*matrix, strict=True))


def each(function, z):
    return [each(function, item) for item in z] if hasattr(z, "__len__") else function(z)


def logistic(z):
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


def shares(row):
    powers = [math.exp(z - max(row)) for z in row]
    return [power / sum(powers) for power in powers]


def initialize_weights(n, seed):
    random.seed(seed)
    return [[random.random()] for _ in range(n)]


def activate(z, kind):
    if kind not in ("sigmoid", "relu", "softmax"):
        raise ValueError(kind)
    if kind == "softmax":
        return [shares(row) for row in z]
    return each(logistic if kind == "sigmoid" else lambda value: max(value, 0), z)


def forward_pass(X, weights, bias):
    return [[logistic(dot(row, columns(weights)[0]) + bias)] for row in X]


def backward_pass(X, predicted, actual, learning_rate):
    d = [p * (1 - p) * (a - p) for (p,), (a,) in zip(predicted, actual, strict=True)]
    step = learning_rate / len(d)
    return [[step * dot(column, d)] for column in columns(X)], step * sum(d)


def should_stop(previous, current, tolerance, max_rise=0.2):
    if current > previous + max_rise:
        return True
    return previous - tolerance <= current <= previous + tolerance


def train_neuron(X, y, weights, bias, learning_rate, tolerance, max_rise, max_epochs):
    errors = []
    while len(errors) < max_epochs:
        predicted = forward_pass(X, weights, bias)
        errors.append(sum((a - p) ** 2 for (p,), (a,) in zip(predicted, y, strict=True)))
        if len(errors) >= 2 and should_stop(*errors[-2:], tolerance, max_rise):
            break
        steps, step = backward_pass(X, predicted, y, learning_rate)
        weights = [[w + change] for (w,), (change,) in zip(weights, steps, strict=True)]
        bias += step
    return weights, bias, errors


def network_gradients(X, y, W1, b1, W2, b2):
    m, loss, hidden, back1, back2 = len(X), 0, [], [], []
    first, second = columns(W1), columns(W2)
    for row, label in zip(X, y, strict=True):
        units = [max(dot(row, w) + b, 0) for w, b in zip(first, b1, strict=True)]
        chances = shares([dot(units, w) + b for w, b in zip(second, b2, strict=True)])
        loss -= math.log(chances[label] + 1e-12) / m
        hidden.append(units)
        back2.append([(p - int(k == label)) / m for k, p in enumerate(chances)])
        back1.append([dot(w, back2[-1]) if u else 0 for w, u in zip(W2, units, strict=True)])

    def layer(inputs, back):
        sides = columns(back)
        return [[dot(a, g) for g in sides] for a in columns(inputs)], [sum(g) for g in sides]

    return [loss, *layer(X, back1), *layer(hidden, back2)]
