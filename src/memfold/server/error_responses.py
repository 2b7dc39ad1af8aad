"""Turn an error into an HTTP response, with the status that fits its code."""

from starlette.responses import JSONResponse

from memfold.errors import MemfoldError, UsageError

_CODES_BY_STATUS = {
    400: ("bad-usage",),
    401: ("unauthorized",),
    403: ("forbidden", "foreign-host"),
    404: ("not-found", "moved", "no-route"),
    405: ("bad-method",),
    413: ("over-limit",),
    429: ("rate-limited",),
    503: ("engine-unavailable", "unavailable", "locked", "io-error", "write-failed", "no-store", "bad-tokens"),
}
_HEADERS_BY_STATUS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}


def error_response(error: MemfoldError) -> JSONResponse:
    default = 400 if isinstance(error, UsageError) else 409
    status = next((status for status, codes in _CODES_BY_STATUS.items() if error.code in codes), default)
    message = error.message[:4000].encode(errors="replace").decode()
    return JSONResponse(
        {"error": {"code": error.code, "message": message}, "warnings": [], "warning_codes": []},
        status,
        _HEADERS_BY_STATUS.get(status),
    )
