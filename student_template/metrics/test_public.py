import metrics_tools as tools
import numpy as np

from autograder import check, expect

LESSON = tools.labels(tn=127, fp=18, fn=27, tp=128)
TARGETS = np.array([1.0, 2, 4, 9])


@check("confusion_matrix")
def test_matrix_example(student):
    """The lesson's test has the matrix [[127, 18], [27, 128]]."""
    expect.close(student.confusion_matrix(*LESSON), [[127, 18], [27, 128]])


@check("confusion_matrix", points=0.5, hint=tools.ABSENT)
def test_one_class_example(student):
    """The matrix is 2 by 2 even if every label is 1."""
    expect.close(student.confusion_matrix(*tools.labels(0, 0, 0, 3)), [[0, 0], [0, 3]])


@check("accuracy")
def test_accuracy_example(student):
    """The lesson's test has accuracy 255 / 300."""
    expect.close(student.accuracy(*LESSON), 255 / 300)


@check("precision")
def test_precision_example(student):
    """The lesson's test has precision 128 / 146."""
    expect.close(student.precision(*LESSON), 128 / 146)


@check("precision", points=0.5, hint=tools.ZERO_DENOMINATOR)
def test_no_predicted_positives_example(student):
    """Precision is 0 with no predicted positives, and 1 with a single one that is right."""
    expect.close(student.precision(*tools.labels(2, 0, 2, 0)), 0)
    expect.close(student.precision(*tools.labels(2, 0, 1, 1)), 1)


@check("recall")
def test_recall_example(student):
    """The lesson's test has recall 128 / 155."""
    expect.close(student.recall(*LESSON), 128 / 155)


@check("recall", points=0.5, hint=tools.ZERO_DENOMINATOR)
def test_no_positives_example(student):
    """Recall is 0 with nobody to find, and 1 with a single person who is found."""
    expect.close(student.recall(*tools.labels(2, 2, 0, 0)), 0)
    expect.close(student.recall(*tools.labels(2, 1, 0, 1)), 1)


@check("f1_score")
def test_f1_example(student):
    """The lesson's test has F1 256 / 301."""
    expect.close(student.f1_score(*LESSON), 256 / 301)


@check("f1_score", points=0.5, hint=tools.NO_HITS)
def test_no_hits_example(student):
    """F1 is 0 with no true positives, and 0.5 with one outcome of each kind."""
    expect.close(student.f1_score(*tools.labels(1, 1, 1, 0)), 0)
    expect.close(student.f1_score(*tools.labels(1, 1, 1, 1)), 0.5)


@check("roc_curve")
def test_curve_example(student):
    """Six different scores give seven points."""
    fpr, tpr = np.array([0, 0, 1, 2, 2, 3, 4]) / 4, np.array([0, 1, 1, 1, 2, 2, 2]) / 2
    tools.expect_curve(student, [0, 1, 0, 1, 0, 0], [0.7, 0.4, 0.1, 0.9, 0.6, 0.2], fpr, tpr)


@check("roc_curve", hint=tools.TIES)
def test_ties_example(student):
    """Two rows with the same score give one point."""
    fpr, tpr = [0, 0, 0.5, 1], [0, 0.5, 1, 1]
    tools.expect_curve(student, [1, 0, 1, 0], [0.8, 0.5, 0.5, 0.3], fpr, tpr)


@check("auc")
def test_area_example(student):
    """The area under (0, 0), (0.1, 0.4), (0.4, 0.8), (1, 1) is 0.74."""
    expect.close(student.auc(np.array([0, 0.1, 0.4, 1]), np.array([0, 0.4, 0.8, 1])), 0.74)


@check("auc", points=0.5, hint=tools.VERTICAL)
def test_vertical_example(student):
    """The area under (0, 0), (0, 0.4), (0.25, 0.8), (1, 1) is 0.825."""
    expect.close(student.auc(np.array([0, 0, 0.25, 1]), np.array([0, 0.4, 0.8, 1])), 0.825)


@check("mean_squared_error")
def test_error_example(student):
    """Errors of 0.5, -1, 0 and 2 have a mean square of 1.3125."""
    expect.close(student.mean_squared_error(TARGETS, np.array([1.5, 1, 4, 11])), 1.3125)


@check("r_squared")
def test_r_squared_example(student):
    """A residual sum of squares of 5.25, out of a total of 38, gives 1 - 5.25 / 38."""
    expect.close(student.r_squared(TARGETS, np.array([1.5, 1, 4, 11])), 1 - 5.25 / 38)


@check("r_squared", points=0.5, hint=tools.NEGATIVE)
def test_negative_example(student):
    """Predictions that are worse than the mean score below zero."""
    expect.close(student.r_squared(TARGETS, np.array([9.0, 5, 2, 1])), 1 - 141 / 38)
