"""Saying what is wrong with a setting, and what would be right."""

from collections.abc import Mapping
from difflib import get_close_matches

import msgspec
from msgspec import inspect as types

_OTHER_TOOLS_NAMES = {"num_speakers": "speakers", "n_speakers": "speakers", "num_workers": "workers"}
_OPTIONS = ("out", "models", "engine", "address", "workers", "relabel", "reextract", "retry_failed", "drop_failures")


def mistake_in(choices: Mapping[str, object], section: type[msgspec.Struct], prefix: str = "") -> str | None:
    """The first name or value that does not fit the section, if any."""
    fields = {field.name: field.type for field in msgspec.structs.fields(section)}
    for name, value in choices.items():
        if name not in fields:
            return _unknown(str(name), fields, prefix)
        if _is_section(fields[name]) and isinstance(value, Mapping):
            if inner := mistake_in(value, fields[name], f"{prefix}{name}."):
                return inner
            continue
        try:
            msgspec.convert(value, fields[name])
        except msgspec.ValidationError:
            return f"{prefix}{name} is {value!r}; give {_described(types.type_info(fields[name]))}"
    return None


def _is_section(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


def _unknown(name: str, fields: Mapping[str, type], prefix: str) -> str:
    plain = name.lower().replace("-", "_")
    plain = _OTHER_TOOLS_NAMES.get(plain, plain)
    if plain in _OPTIONS and not prefix:
        return f"there is no setting {name!r}; {plain} is an option of `run`"
    inner = {one: f"{table}.{one}" for table, kind in fields.items() for one in getattr(kind, "__struct_fields__", ())}
    known = inner | {field: field for field in fields}
    if close := get_close_matches(plain, known, n=1, cutoff=0.7):
        return f"there is no setting {prefix + name!r}; did you mean {prefix + known[close[0]]!r}?"
    return f"there is no setting {prefix + name!r}; there are {', '.join(fields)}"


def _described(kind: types.Type) -> str:
    match kind:
        case types.UnionType():
            given = " or ".join(_described(one) for one in kind.types if not isinstance(one, types.NoneType))
            return f"{given}, or leave it out" if kind.includes_none else given
        case types.LiteralType():
            return f"one of {', '.join(map(repr, kind.values))}"
        case types.IntType() | types.FloatType():
            limits = {"above": kind.gt, "from": kind.ge, "up to": kind.le}
            number = "a whole number" if isinstance(kind, types.IntType) else "a number"
            return number + "".join(f" {word} {limit:g}" for word, limit in limits.items() if limit is not None)
        case types.BoolType():
            return "true or false"
        case types.StructType():
            return "a table of settings"
    return "text"
