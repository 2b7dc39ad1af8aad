"""Conversation logs as Claude Code and Codex write them, with the fields that their real records have."""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from uuid import UUID

Record = dict[str, object]

_USAGE = {
    "input_tokens": 4,
    "cache_creation_input_tokens": 1873,
    "cache_read_input_tokens": 61204,
    "output_tokens": 212,
    "cache_creation": {"ephemeral_5m_input_tokens": 1873, "ephemeral_1h_input_tokens": 0},
    "service_tier": "standard",
}


class Log:
    """One conversation, held in `folder`. `size` counts the bytes of its records, and `save` appends them."""

    def __init__(self, home: Path, folder: Path, start: datetime, random: Random) -> None:
        self._folder, self._now, self._random = str(folder), start, random
        self._id, self._unsaved, self.size = self._new_id(), list[bytes](), 0
        self.path = home / self._relative_path()

    def prompt(self, text: str) -> None:
        raise NotImplementedError

    def reply(self, text: str) -> None:
        raise NotImplementedError

    def use_tool(self, thought: str, command: str, output: str) -> None:
        raise NotImplementedError

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.writelines(self._unsaved)
        self._unsaved.clear()

    def _relative_path(self) -> str:
        raise NotImplementedError

    def _write(self, record: Record) -> None:
        self._unsaved.append(f"{json.dumps(record, separators=(',', ':'), ensure_ascii=False)}\n".encode())
        self.size += len(self._unsaved[-1])
        self._now += timedelta(seconds=2)

    def _new_id(self) -> str:
        return str(UUID(int=self._random.getrandbits(128), version=4))

    @property
    def _timestamp(self) -> str:
        return f"{self._now.isoformat()[:19]}.000Z"


class ClaudeCodeLog(Log):
    _last_id: str | None = None

    def prompt(self, text: str) -> None:
        self._write({"type": "queue-operation", "operation": "enqueue", "sessionId": self._id, "content": text})
        self._record(type="user", message={"role": "user", "content": text})
        self._write({"type": "last-prompt", "lastPrompt": text[:200], "sessionId": self._id})

    def reply(self, text: str) -> None:
        self._block({"type": "text", "text": text})

    def use_tool(self, thought: str, command: str, output: str) -> None:
        id = f"toolu_{self._new_id()}"
        self._block({"type": "thinking", "thinking": thought, "signature": self._random.randbytes(200).hex()})
        self._block({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}})
        message = {"role": "user", "content": [{"tool_use_id": id, "type": "tool_result", "content": output}]}
        self._record(type="user", message=message, toolUseResult={"stdout": output, "stderr": "", "interrupted": False})

    def _relative_path(self) -> str:
        return f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', self._folder)}/{self._id}.jsonl"

    def _block(self, block: Record) -> None:
        about = {"model": "model-1", "id": f"msg_{self._last_id}", "type": "message", "role": "assistant"}
        self._record(message={**about, "content": [block], "stop_reason": None, "usage": _USAGE}, type="assistant")

    def _record(self, **fields: object) -> None:
        parent, self._last_id = self._last_id, self._new_id()
        about = {"uuid": self._last_id, "timestamp": self._timestamp, "userType": "external", "cwd": self._folder}
        about |= {"sessionId": self._id, "version": "2.1.0", "gitBranch": "main"}
        self._write({"parentUuid": parent, "isSidechain": False, **fields, **about})


class CodexLog(Log):
    _task = ""

    def prompt(self, text: str) -> None:
        if not self.size:
            header = {"id": self._id, "timestamp": self._timestamp, "cwd": self._folder, "source": "cli"}
            instructions = {"text": "Follow the project's conventions.\n" * 400}
            self._record("session_meta", **header, base_instructions=instructions, history_mode="paginated")
        self._task = self._new_id()
        self._record("event_msg", type="task_started", turn_id=self._task)
        self._record("turn_context", turn_id=self._task, cwd=self._folder, model="model-1", approval_policy="never")
        self._record("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
        self._item("UserMessage", content=[{"type": "text", "text": text}])

    def reply(self, text: str) -> None:
        self._item("AgentMessage", content=[{"type": "Text", "text": text}])
        self._record("response_item", type="message", role="assistant", content=[{"type": "output_text", "text": text}])

    def use_tool(self, thought: str, command: str, output: str) -> None:
        id = f"call_{self._new_id()}"
        self._item("Reasoning", summary_text=[thought])
        self._record("response_item", type="reasoning", encrypted_content=self._random.randbytes(400).hex())
        self._record("response_item", type="function_call", name="exec_command", arguments=command, call_id=id)
        self._item("CommandExecution", command=["bash", "-lc", command], aggregated_output=output, exit_code=0)
        self._record("response_item", type="function_call_output", call_id=id, output=output)
        self._record("event_msg", type="token_count", info={"total_token_usage": _USAGE})

    def _relative_path(self) -> str:
        return f".codex/sessions/{self._now:%Y/%m/%d}/rollout-{self._now:%Y-%m-%dT%H-%M-%S}-{self._id}.jsonl"

    def _item(self, kind: str, **fields: object) -> None:
        item = {"type": kind, "id": self._new_id(), **fields}
        self._record("event_msg", type="item_completed", thread_id=self._id, turn_id=self._task, item=item)

    def _record(self, kind: str, /, **payload: object) -> None:
        self._write({"timestamp": self._timestamp, "type": kind, "payload": payload})
