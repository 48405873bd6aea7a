"""Whether a candidate hands on values of the shape that the working script did."""

from collections.abc import Iterator
from typing import Any

_KINDS = {str: "text", int: "a number", float: "a number", bool: "True or False", list: "a list", dict: "a dict"}


def differences(old: list[Any], new: list[Any], place: str, script: str) -> Iterator[str]:
    """`old` and `new` are all the values seen at one place. Only the fields that the old `script` names count."""
    was, now = _kinds(old), _kinds(new)
    if not was:
        return
    if not now:
        yield f"{place} used to be {' or '.join(sorted(was))}, and is now empty or missing."
    elif not was & now:
        yield f"{place} used to be {' or '.join(sorted(was))}, and is now {' or '.join(sorted(now))}."
    elif was == now == {"a list"}:
        yield from differences(_members(old), _members(new), f"each item of {place}", script)
    elif was == now == {"a dict"}:
        yield from _field_differences(list(filter(None, old)), list(filter(None, new)), place, script)


def _field_differences(old: list[dict[str, Any]], new: list[dict[str, Any]], place: str, script: str) -> Iterator[str]:
    old, new = list(map(_unwrapped, old)), list(map(_unwrapped, new))
    had, has = ({field for record in records for field in record} for records in (old, new))
    named = [field for field in sorted(had) if f'"{field}"' in script or f"'{field}'" in script]
    needed = [field for field in named if all(_is_filled(record.get(field)) for record in old)]
    # A site may rename a field of the records that a script hands on as they are.
    renamed = len(set(needed) - has) <= len(has - had)
    for field in needed:
        if field in has or not renamed:
            was, now = ([record.get(field) for record in records] for records in (old, new))
            yield from differences(was, now, f"{field!r} in {place}", script)


def _unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """A site may also move fields into a record within the record."""
    inner = (part for part in record.values() if isinstance(part, dict))
    return {field: value for part in (*inner, record) for field, value in part.items()}


def _kinds(values: list[Any]) -> set[str]:
    return {_KINDS[type(value)] for value in values if _is_filled(value)}


def _is_filled(value: Any) -> bool:
    return (value.strip() if isinstance(value, str) else value) not in (None, "", [], {})


def _members(lists: list[Any]) -> list[Any]:
    return [member for members in lists for member in members or ()]
