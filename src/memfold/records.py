"""Dataclasses for the modules that every search or everyday write imports.

Importing `dataclasses` and generating a few classes with it would take a fifth of a cold `recall`.
"""

from functools import cache
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)

# A default that gives each instance its own empty list.
NEW_LIST: Any = object()
_REQUIRED = object()


@dataclass_transform(kw_only_default=True)
def record(cls: Class) -> Class:
    """Do what `@dataclass(kw_only=True)` does, but leave all except `__init__` until it is first used."""
    names = (name for base in reversed(cls.__mro__[:-1]) for name in base.__annotations__)
    defaults = {name: getattr(cls, name, _REQUIRED) for name in names}

    def initialise(self: object, /, **values: object) -> None:
        for name, default in defaults.items():
            value = values.pop(name, default)
            if value is _REQUIRED:
                raise TypeError(f"{cls.__name__}() needs `{name}`")
            setattr(self, name, [] if value is NEW_LIST else value)
        if values:
            raise TypeError(f"{cls.__name__}() has no field `{min(values)}`")

    deferred = {
        name: _Deferred(cls, name) for name in ("__dataclass_fields__", "__dataclass_params__", "__eq__", "__repr__")
    }
    for name, member in {"__init__": initialise, "__hash__": None, **deferred}.items():
        setattr(cls, name, member)
    return cls


class _Deferred:
    """An attribute of a record that comes from the equivalent dataclass."""

    def __init__(self, cls: type, name: str) -> None:
        self._cls, self._name = cls, name

    def __get__(self, instance: object, owner: type) -> Any:
        member = vars(_as_dataclass(self._cls))[self._name]
        return member.__get__(instance, owner) if callable(member) else member


@cache
def _as_dataclass(cls: type) -> type:
    from dataclasses import dataclass, field

    defaults = {name: value for name, value in vars(cls).items() if name in cls.__annotations__}
    defaults |= {name: field(default_factory=list) for name, value in defaults.items() if value is NEW_LIST}
    members = {"__annotations__": cls.__annotations__, "__module__": cls.__module__, **defaults}
    return dataclass(kw_only=True)(type(cls.__name__, cls.__bases__, members))
