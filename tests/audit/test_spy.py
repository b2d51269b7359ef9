import argparse

from autograder.remote.link import Link
from autograder.remote.spy import calls_to

SOURCE = """
def describe():
    import argparse
    parser = argparse.ArgumentParser(prog="first")
    parser.add_subparsers(title="one")
    parser.prog = "second"
"""


def test_calls_are_seen_as_they_were_and_the_method_is_put_back():
    names, original = {}, argparse.ArgumentParser.add_subparsers
    exec(SOURCE, names)
    student = Link.local(names).student
    with calls_to("argparse.ArgumentParser.add_subparsers", student) as calls:
        student.describe()
    assert [(call["self"].prog, call["kwargs"]) for call in calls] == [("first", {"title": "one"})]
    assert argparse.ArgumentParser.add_subparsers is original
