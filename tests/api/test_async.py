"""`open_async`."""

import asyncio
import contextvars
import inspect
import os
import subprocess
import sys
import threading

import pytest

import memfold
from memfold.storage.disk import locked


def test_it_has_the_methods_and_arguments_of_memory(folder):
    names = {name for name in vars(memfold.Memory) if name[0] != "_"}
    assert names == {name for name in vars(memfold.AsyncMemory) if name[0] != "_"}
    assert inspect.signature(memfold.open).parameters == inspect.signature(memfold.open_async).parameters
    blocking, awaited = memfold.open(folder), memfold.open_async(folder)
    for name in names:
        assert inspect.iscoroutinefunction(getattr(awaited, name))
        assert inspect.signature(getattr(awaited, name)) == inspect.signature(getattr(blocking, name))


def test_results_and_errors_are_those_of_memory(folder):
    async def use():
        async with memfold.open_async(folder, user="ada") as memory:
            await asyncio.gather(*(memory.remember(f"Shelf {name} holds jars.", name=name) for name in "abc"))
            with pytest.raises(memfold.UsageError, match="`k` must be a whole number"):
                await memory.recall("jars", k="2")
            return await memory.recall("jars", k=2), await memory.history()

    found, history = asyncio.run(use())
    with memfold.open(folder, user="ada") as memory:
        assert found == memory.recall("jars", k=2)
    assert [change.id for change in history.changes] == ["c", "b", "a"]


def test_a_missing_store_is_an_error_on_opening(folder):
    async def use():
        await memfold.open_async(folder / "missing")

    with pytest.raises(memfold.MemfoldError, match="does not exist"):
        asyncio.run(use())


def test_a_cancelled_write_is_whole_or_absent_and_closing_waits_for_it(folder):
    memfold.init(folder, layout="claude")
    has_begun, request = threading.Event(), contextvars.ContextVar("request")
    seen = []

    class Tags(list):
        def __iter__(self):
            seen.append(request.get())
            has_begun.set()
            return super().__iter__()

    async def use():
        memory = await memfold.open_async(folder)
        request.set("first")
        with locked(folder / ".memfold.lock", 1):  # as another writer would
            begun = asyncio.create_task(memory.remember("Fire to cone 6.", name="kiln", tag=Tags(["clay"])))
            queued = asyncio.create_task(memory.remember("Glaze with ash.", name="glaze"))
            assert await asyncio.to_thread(has_begun.wait, 30)
            begun.cancel(), queued.cancel()
            await asyncio.wait([begun, queued])
            closing = asyncio.create_task(memory.close())
            async with memfold.open_async(folder, user="ada") as other:
                await other.remember("Neither the loop nor another memory is held up.")
            assert not closing.done()
        await closing
        return sorted(name for name in os.listdir(folder) if name != ".memfold-users")

    assert asyncio.run(use()) == ["MEMORY.md", "kiln.md"]
    assert "kiln.md" in (folder / "MEMORY.md").read_text()
    assert set(seen) == {"first"}


_WATCHING_THE_LOOP = """
import asyncio, sys, threading, memfold

memfold.open_async
assert "memfold.api" not in sys.modules and "tantivy" not in sys.modules

def watch(event, arguments):
    if threading.current_thread() is threading.main_thread() and event.startswith(("import", "open", "os.", "sqlite3")):
        print(event, arguments)

async def use():
    sys.addaudithook(watch)
    async with memfold.open_async(sys.argv[1], user="ada") as memory:
        await memory.remember("Likes tea.")
        print(len((await memory.recall("tea")).hits))

asyncio.run(use())
"""


@pytest.mark.slow
def test_the_loops_thread_imports_nothing_and_opens_no_file(folder):
    done = subprocess.run([sys.executable, "-c", _WATCHING_THE_LOOP, folder], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_the_adapters_take_an_async_memory(folder):
    anthropic = pytest.importorskip("memfold.adapters.anthropic", exc_type=memfold.MemfoldError)
    langgraph = pytest.importorskip("memfold.adapters.langgraph", exc_type=memfold.MemfoldError)
    view = {"command": "view", "path": "/memories"}

    async def use():
        async with memfold.open_async(folder, user="ada") as ada, memfold.open_async(folder, user="bo") as bo:
            tool = anthropic.AsyncMemoryTool(ada)
            await tool.call({"command": "create", "path": "/memories/pet.md", "file_text": "A quokka.\n"})
            await langgraph.MemfoldStore(ada).aput(("likes",), "tea", {"text": "Oolong."})
            assert "pet.md" in await tool.call(view)
            for other in (bo, folder):
                assert "pet" not in await anthropic.AsyncMemoryTool(other).call(view)
                assert await langgraph.MemfoldStore(other).asearch((), query="oolong") == []
                assert await langgraph.MemfoldStore(other).aget(("likes",), "tea") is None
            with pytest.raises(anthropic.ToolError, match="Invalid input"):
                await tool.call({"command": "create"})
            return [hit.title for hit in (await ada.recall("oolong")).hits]

    assert asyncio.run(use()) == ["likes / tea"]
    assert [user.id for user in memfold.open(folder).users().users] == ["ada"]


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_it_works_in_a_process_that_was_forked_after_its_first_use(folder):
    program = """
import asyncio, os, signal, sys, memfold
async def use():
    async with memfold.open_async(sys.argv[1]) as memory:
        await memory.where()
asyncio.run(use())
if not os.fork():
    signal.alarm(20)
    asyncio.run(use())
    os._exit(0)
print(os.wait()[1])
"""
    assert subprocess.run([sys.executable, "-c", program, folder], capture_output=True, check=True).stdout == b"0\n"


def test_a_cancelled_block_does_not_wait_for_a_read(folder):
    has_begun, may_end = threading.Event(), threading.Event()

    class Tags(list):
        def __iter__(self):
            has_begun.set()
            may_end.wait(30)
            return super().__iter__()

    async def read():
        async with memory:
            await memory.list(tag=Tags(["clay"]))

    async def use():
        reading = asyncio.create_task(read())
        assert await asyncio.to_thread(has_begun.wait, 30)
        reading.cancel()
        done, _ = await asyncio.wait([reading], timeout=10)
        may_end.set()
        await memory.close()
        return len(done)

    memory = memfold.open_async(folder)
    assert asyncio.run(use()) == 1
