"""Values survive the trip, and no reply can do more than fail."""

import builtins

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.remote import wire
from autograder.remote.failure import Failure
from autograder.remote.forms import BUILDERS
from autograder.remote.link import Link, StudentError
from autograder.remote.messages import Garbled, Raised, Reply, decode

quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)
scalars = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text()
values = st.recursive(
    scalars
    | st.binary()
    | st.dates()
    | st.datetimes()
    | st.times()
    | st.timedeltas()
    | arrays.arrays(st.sampled_from("?bifdD"), arrays.array_shapes(min_dims=0, min_side=0)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)
forged = st.recursive(
    scalars
    | st.builds(
        wire.Array,
        st.sampled_from(["<f8", "|O", "|V8", "<U0", "|b1", "<f3", "f8,O"]),
        st.lists(st.integers(-2, 2) | st.just(10**12), max_size=3),
        st.sampled_from([b"", bytes(8), bytes(16)]),
    )
    | st.builds(
        wire.Handle,
        st.sampled_from(["student", "checks"]),
        st.integers(-9, 9),
        st.text(),
        st.booleans(),
    ),
    lambda inner: (
        st.builds(wire.Items, st.sampled_from(["list", "set"]), st.lists(inner))
        | st.builds(wire.Pairs, st.lists(inner), st.lists(inner))
        | st.builds(wire.Made, st.sampled_from([*BUILDERS, "eval"]), st.lists(inner, max_size=3))
    ),
    max_leaves=6,
)


def receive(data):
    """What a check gets when the student's process replies with these bytes."""

    def transport(*_):
        reply = decode(data)
        if not isinstance(reply, Reply):
            raise Garbled
        return reply

    return Link(transport).student([1])


def encode(value):
    return msgspec.msgpack.encode(Reply(Link.local({}).pack(value)))


@quick
@given(values)
def test_plain_data_comes_back_equal(value):
    back = receive(encode(value))
    assert type(back) is type(value)
    np.testing.assert_equal(back, value)


DAYS = pd.to_datetime(["2030-03-30 12:00", None, "2030-04-01 12:00"])
TABLE = pd.DataFrame(
    {
        "day": DAYS,
        "zoned": DAYS.tz_localize("Europe/Berlin"),
        "month": DAYS.to_period("M"),
        "wait": DAYS - DAYS[0],
        "region": ["north", None, "north"],
        "mixed": [1, "a", np.nan],
        "size": pd.Categorical(["s", "l", None], ["s", "l"], ordered=True),
        "band": pd.cut([1, 5, 9], [0, 4, 10]),
        "count": pd.array([1, None, 3], "Int64"),
        "price": [1.5, np.nan, 2.5],
    }
)
TABLES = {
    "every kind of column": TABLE,
    "no rows": TABLE[:0],
    "no columns": TABLE[[]],
    "empty": pd.DataFrame(),
    "grouped": TABLE.groupby(["region", "day"]).agg({"price": ["sum", "max"]}),
    "one label twice": TABLE[["price", "price"]].set_axis([7, 7, 3]),
    "counts": TABLE["band"].value_counts(),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_tables_keep_their_labels_and_types(table):
    back = Link.local({"same": lambda value: value}).student.same(table)
    same = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    same(back, table)


def test_a_change_to_a_table_is_noticed_or_let_through():
    link, table = Link.local({"add": lambda rows: rows.insert(0, "new", 1)}), TABLE.copy()
    with pytest.raises(Failure, match="Argument 1"):
        link.student.add(table)
    link.in_place = True
    link.student.add(table)
    assert list(table.columns) == ["new", *TABLE.columns]


@quick
@given(st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 127)), min_size=1, max_size=2))
def test_a_damaged_table_gives_data_or_a_failure(damage):
    data = bytearray(encode(TABLE))
    for position, byte in damage:
        data[position % len(data)] = byte
    assert_harmless(data)


@quick
@given(values, st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), min_size=1))
def test_damaged_bytes_give_data_or_a_failure(value, damage):
    data = bytearray(encode(value))
    for position, byte in damage:
        data[position % len(data)] = byte
    assert_harmless(data)


@quick
@given(forged, st.dictionaries(st.integers(-2, 2), forged, max_size=1))
def test_forged_nodes_give_data_or_a_failure(node, changed):
    assert_harmless(msgspec.msgpack.encode(Reply(node, changed=changed)))


def assert_harmless(data):
    try:
        value = receive(data)
    except (Failure, StudentError):
        return
    assert not isinstance(value, np.ndarray) or not value.dtype.hasobject


def test_no_claimed_exception_can_end_the_grader():
    for name in [*dir(builtins), "nonesuch"]:
        with pytest.raises((StudentError, Failure)) as caught:
            receive(msgspec.msgpack.encode(Reply(raised=Raised(name, name, "text"))))
        assert not isinstance(caught.value, SystemExit | KeyboardInterrupt | StopIteration)
        assert str(caught.value)


@pytest.mark.parametrize("depth", [wire.MAX_DEPTH + 5, 200_000])
def test_deep_nesting_is_refused(depth):
    level = msgspec.msgpack.encode(wire.Items("list", [None]))[:-1]
    with pytest.raises(Failure):
        receive(msgspec.msgpack.encode(Reply(True))[:-1] + level * depth + b"\xc0")
