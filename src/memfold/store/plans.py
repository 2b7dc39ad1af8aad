"""Validate a `--plan` argument against its schema, and check that the files it was made from have not changed."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from memfold.errors import MemfoldError, UsageError

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\r\n]+$", max_length=200)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


Plan = TypeVar("Plan", bound=Part)


def read_plan(kind: type[Plan], given: Mapping[str, Any] | str) -> Plan:
    try:
        return kind.model_validate_json(given) if isinstance(given, str) else kind.model_validate(given)
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, each['loc'])) or 'the plan'}: {each['msg']}" for each in error.errors()[:5]]
        keys = ", ".join(kind.model_fields)
        message = f"{'; '.join(problems)}. A plan has {keys}; run the command without --plan for its schema."
        raise UsageError("bad-plan", message) from None


def basis_of(versions: Iterable[tuple[str, str]]) -> str:
    """Return one hash for these files, each given as its path and its own hash."""
    return hashlib.sha256(repr(sorted(set(versions))).encode()).hexdigest()[:16]


def require_basis(stated: str, current: str) -> None:
    if stated != current:
        message = "the files have changed since this plan was made. Run this without --plan, and then revise the plan."
        raise MemfoldError("stale-plan", message)
