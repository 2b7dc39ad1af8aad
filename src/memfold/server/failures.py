"""A refusal as an HTTP response."""

from starlette.responses import JSONResponse

from memfold.errors import MemfoldError, UsageError

_STATUSES = {
    400: ("bad-usage",),
    401: ("unauthorized",),
    403: ("forbidden", "foreign-host"),
    404: ("not-found", "moved", "no-route"),
    405: ("bad-method",),
    413: ("over-limit",),
    429: ("rate-limited",),
    503: ("engine-unavailable", "unavailable", "locked", "io-error", "write-failed", "no-store", "bad-tokens"),
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}


def failure(error: MemfoldError) -> JSONResponse:
    usual = 400 if isinstance(error, UsageError) else 409
    status = next((status for status, codes in _STATUSES.items() if error.code in codes), usual)
    message = error.message[:4000].encode(errors="replace").decode()
    return JSONResponse(
        {"error": {"code": error.code, "message": message}, "warnings": [], "warning_codes": []},
        status,
        _HEADERS.get(status),
    )
