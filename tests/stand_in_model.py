"""A model on loopback that speaks the protocol of each harness, so that the real programs run with no account."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Done."
THOUGHT = "zqnoise thought"


class Model:
    """It thinks, and then says `reply`. If a tool call is waiting and the request offers tools, it makes that call."""

    def __init__(self, address):
        self.address = address
        self.requests = []
        self.reply = REPLY
        self._calls = []

    def will_call(self, name, arguments, **fields):
        self._calls.append({"name": name, "arguments": json.dumps(arguments), **fields})

    def last_turn(self):
        """The last request of the agent itself. Those for a title or a summary offer no tools."""
        return [request for request in self.requests if request.get("tools")][-1]

    def events_for(self, path, request):
        self.requests.append(request)
        call = self._calls.pop(0) if self._calls and request.get("tools") else None
        protocols = {"/messages": _anthropic, "/responses": _responses, "/completions": _chat, "Content": _gemini}
        protocol = next(protocol for ending, protocol in protocols.items() if path.endswith(ending))
        return protocol(f"id{len(self.requests)}", self.reply, call)


def _anthropic(id, reply, call):
    blocks = [({"type": "thinking", "thinking": ""}, {"type": "thinking_delta", "thinking": THOUGHT})]
    if call:
        start = {"type": "tool_use", "id": id, "name": call["name"], "input": {}}
        blocks.append((start, {"type": "input_json_delta", "partial_json": call["arguments"]}))
    else:
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": reply}))
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": id, "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, (start, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(id, reply, call):
    thought = {"type": "reasoning", "id": f"rs_{id}", "summary": [{"type": "summary_text", "text": THOUGHT}]}
    said = {"type": "message", "id": f"msg_{id}", "role": "assistant"}
    said["content"] = [{"type": "output_text", "text": reply}]
    yield {"type": "response.created", "response": {"id": id}}
    for item in (thought, {"type": "function_call", "call_id": id, **call} if call else said):
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id}}


def _chat(id, reply, call):
    calls = {"tool_calls": [{"index": 0, "id": id, "type": "function", "function": call}]}
    yield {"choices": [{"index": 0, "delta": {"role": "assistant", "reasoning_content": THOUGHT}}]}
    delta, reason = (calls, "tool_calls") if call else ({"content": reply}, "stop")
    yield {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
    yield "[DONE]"


def _gemini(id, reply, call):
    part = {"functionCall": {"name": call["name"], "args": json.loads(call["arguments"])}} if call else {"text": reply}
    content = {"role": "model", "parts": [{"text": THOUGHT, "thought": True}, part]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        path, request = self.path.partition("?")[0], json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count" in path:
            self._send("application/json", json.dumps({"input_tokens": 1, "totalTokens": 1}))
        elif path.endswith(":generateContent"):
            self._send("application/json", json.dumps(*self.server.model.events_for(path, request)))
        else:
            self._send("text/event-stream", "".join(map(_as_event, self.server.model.events_for(path, request))))

    def _send(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _as_event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


@contextmanager
def stand_in_model():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.model = Model(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server.model
        finally:
            server.shutdown()
