"""A new table must be given a place in the export, and in the erasure of a person."""

from vetka.store.portable import CARRIED, LEFT_BEHIND
from vetka.store.tables import whole_schema
from vetka.store.traces import IMPERSONAL, TRACES

TABLES = whole_schema().tables


def test_every_table_is_exported_or_left_behind():
    assert sorted([*CARRIED, *LEFT_BEHIND]) == sorted(TABLES), "classify it in store/portable.py"


def test_every_table_is_erased_from_or_impersonal():
    personal = {"comments", *(trace.table.name for trace in TRACES)}
    assert sorted([*personal, *IMPERSONAL]) == sorted(TABLES), "classify it in store/traces.py"


def test_no_table_that_refers_to_an_author_is_called_impersonal():
    referring = {name for name, table in TABLES.items() if _referred(table) & {"authors"}}
    assert "votes" in referring
    assert referring.isdisjoint(IMPERSONAL)


def test_an_export_has_each_row_after_those_that_it_refers_to():
    seen = set()
    for name, carried in CARRIED.items():
        seen.add(name)
        assert _referred(carried.table) <= seen, name


def _referred(table):
    return {key.column.table.name for key in table.foreign_keys}
