"""Serve MCP over standard input and output: one JSON-RPC message on each line.

`mcp-types`, the SDK's own schemas, checks each request and shapes each result for the client's protocol version. The
rest of the SDK is left to the `web` extra, because its HTTP and OAuth libraries would add 30 MB to every install.
"""

import json
import logging
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO
from weakref import WeakValueDictionary

import mcp_types as types
from mcp_types.methods import CLIENT_REQUESTS, serialize_server_result, validate_client_request
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_HANDSHAKE_VERSION, MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from memfold.agents.mcp.connection import Connection, source_name
from memfold.agents.mcp.paging import to_json
from memfold.agents.mcp.wording import INSTRUCTIONS
from memfold.store.audience import called_by
from memfold.version import __version__

_METHODS = ("initialize", "server/discover", "ping", "tools/list", "tools/call")
_SERVER = types.Implementation(name="memfold", version=__version__)
_CAPABILITIES = types.ServerCapabilities(tools=types.ToolsCapability(list_changed=False))


def serve(connection: Connection) -> None:
    """Answer a client until it closes its end, and then finish the calls that it has made."""
    # A library or a child process that used the standard streams would corrupt the messages.
    with open(os.dup(0), "rb") as reader, open(os.dup(1), "wb") as writer, open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        server = _Server(connection, writer)
        try:
            for line in filter(bytes.strip, reader):
                server.receive(line)
            server.tool_thread.shutdown()
        finally:
            server.tool_thread.shutdown(cancel_futures=True)  # after Ctrl-C, only the running call is finished


class _RequestError(Exception):
    def __init__(self, code: int, message: str, **data: object) -> None:
        self.reply = {"error": {"code": code, "message": message} | ({"data": data} if data else {})}


class _Server:
    def __init__(self, connection: Connection, writer: BinaryIO) -> None:
        self._connection, self._writer, self._writing = connection, writer, threading.Lock()
        # What a client said in `initialize`. Newer clients send no handshake, and say it with each request.
        self._version = LATEST_HANDSHAKE_VERSION
        self._client: types.Implementation | None = None
        # Tools run in the order asked, in their own thread, so that a ping or a cancellation does not wait for one.
        self.tool_thread = ThreadPoolExecutor(1, "tools")
        self._cancellations: WeakValueDictionary[int | str, threading.Event] = WeakValueDictionary()

    def receive(self, line: bytes) -> None:
        try:
            message = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            self._send(None, _RequestError(types.PARSE_ERROR, "the line is not JSON").reply)
            return
        match message:
            case {"method": "notifications/cancelled", "params": {"requestId": int() | str() as request_id}}:
                if cancelled := self._cancellations.get(request_id):
                    cancelled.set()
            case {"jsonrpc": "2.0", "method": "tools/call", "id": int() | str() as request_id}:
                cancelled = self._cancellations[request_id] = threading.Event()
                self.tool_thread.submit(self._call_tool, request_id, message.get("params"), cancelled)
            case {"jsonrpc": "2.0", "method": str(method), "id": int() | str() as request_id}:
                self._send(request_id, self._reply_to(method, message.get("params")))
            case {"method": str(method)} if "id" not in message or method.startswith("notifications/"):
                pass  # a notification gets no reply
            case {"result": _} | {"error": _}:
                pass  # nor does a reply
            case _:
                refusal = _RequestError(types.INVALID_REQUEST, "the line is not one JSON-RPC 2.0 request")
                given_id = message.get("id") if isinstance(message, dict) else None
                self._send(given_id if isinstance(given_id, int | str) else None, refusal.reply)

    def _call_tool(self, request_id: int | str, params: Any, cancelled: threading.Event) -> None:
        """A call that is cancelled while it runs is finished, so that a write is whole, but it gets no reply."""
        if not cancelled.is_set():
            reply = self._reply_to("tools/call", params)
            if not cancelled.is_set():
                self._send(request_id, reply)

    def _reply_to(self, method: str, params: Any) -> dict[str, Any]:
        try:
            return {"result": self._result(method, params)}
        except _RequestError as error:
            return error.reply
        except Exception:  # without a reply, the client would wait for ever
            logging.getLogger("memfold").exception("%s failed", method)
            return _RequestError(types.INTERNAL_ERROR, "memfold hit a bug, shown in the server's log").reply

    def _result(self, method: str, params: Any) -> dict[str, Any]:
        version = self._version_of(method, params)
        if method not in _METHODS or (method, version) not in CLIENT_REQUESTS:
            raise _RequestError(types.METHOD_NOT_FOUND, f"there is no method `{method[:80]}` in MCP {version}")
        try:
            validate_client_request(method, version, params)
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"]))
            raise _RequestError(types.INVALID_PARAMS, f"`{field}` is missing or has the wrong type") from None
        result = self._run(method, params or {}, version)
        if version in MODERN_PROTOCOL_VERSIONS:
            result.meta = {types.SERVER_INFO_META_KEY: _SERVER}
        return serialize_server_result(method, version, result.model_dump(by_alias=True, exclude_none=True))

    def _version_of(self, method: str, params: Any) -> str:
        match params:
            case {"_meta": {types.PROTOCOL_VERSION_META_KEY: str(version)}} if method != "initialize":
                if version in MODERN_PROTOCOL_VERSIONS:
                    return version
                code, message = types.UNSUPPORTED_PROTOCOL_VERSION, "this version of MCP is not supported"
                raise _RequestError(code, message, supported=MODERN_PROTOCOL_VERSIONS, requested=version)
        return self._version

    def _run(self, method: str, params: dict[str, Any], version: str) -> types.Result:
        match method:
            case "initialize":
                asked, self._client = params["protocolVersion"], types.Implementation(**params["clientInfo"])
                self._version = asked if asked in HANDSHAKE_PROTOCOL_VERSIONS else LATEST_HANDSHAKE_VERSION
                return types.InitializeResult(
                    protocol_version=self._version,
                    capabilities=_CAPABILITIES,
                    server_info=_SERVER,
                    instructions=INSTRUCTIONS,
                )
            case "server/discover":
                return types.DiscoverResult(
                    supported_versions=[*MODERN_PROTOCOL_VERSIONS],
                    capabilities=_CAPABILITIES,
                    instructions=INSTRUCTIONS,
                )
            case "tools/list":
                return types.ListToolsResult(tools=self._connection.toolbox.tools)
            case "tools/call":
                named = version in MODERN_PROTOCOL_VERSIONS and params["_meta"].get(types.CLIENT_INFO_META_KEY)
                with called_by(source_name(types.Implementation(**named) if named else self._client)):
                    return self._connection.answer(params["name"], params.get("arguments") or {})
            case _:
                return types.EmptyResult()

    def _send(self, request_id: int | str | None, reply: dict[str, Any]) -> None:
        line = to_json({"jsonrpc": "2.0", "id": request_id, **reply})
        with self._writing:
            self._writer.write(f"{line}\n".encode(errors="backslashreplace"))  # JSON's own escape for a lone surrogate
            self._writer.flush()
