import base64
import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from vetka.domain.clock import LATEST
from vetka.domain.cursors import (
    Position,
    decode_cursor,
    decode_posts_cursor,
    encode_cursor,
    encode_posts_cursor,
)
from vetka.domain.errors import Refusal
from vetka.domain.paths import END, KEY_SIZE

ids = st.uuids().map(str)
positions = st.builds(Position, st.integers(0, LATEST), ids, st.integers(0, 10**6))
values = st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), st.text(), ids)
dates = st.datetimes().map(lambda moment: moment.isoformat() + "+14:00")
forged = st.one_of(
    st.tuples(st.just("top"), st.integers() | values, ids | values, st.integers() | values),
    st.fixed_dictionaries(
        {"ContractVersion": st.just(1), "LastRootCreatedAt": dates | values, "LastRootId": ids}
    ),
).map(lambda value: base64.urlsafe_b64encode(json.dumps(value).encode()).decode())


@given(positions)
def test_cursors_round_trip(position):
    assert decode_cursor("top", encode_cursor("top", position)) == position
    assert decode_posts_cursor(encode_posts_cursor(position)) == position._replace(votes=0)


@given(positions, positions)
def test_keys_sort_by_time_then_id(a, b):
    assert (a.key < b.key) == (a[:2] < b[:2])


@given(forged | st.text(min_size=1))
def test_a_forged_cursor_is_refused_or_usable(cursor):
    for decode in (decode_posts_cursor, lambda text: decode_cursor("top", text)):
        with suppress(Refusal):
            key = decode(cursor).key
            assert len(key) == KEY_SIZE
            assert key < END
