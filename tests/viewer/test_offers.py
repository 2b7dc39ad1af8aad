"""The record of what the hooks offered."""

import json
import os
from contextlib import closing
from pathlib import Path

import pytest
from support import lay_out

from memfold.agents.hooks import offer_log
from memfold.server.viewer.offers import offers, try_prompt
from memfold.store.session import Call, Session


def offered(store=None):
    with closing(Session(store)) as session:
        replies = (reply for each in offers(Call(session)).conversations for reply in each.replies)
        return [(each.title, each.scope, each.reason) for reply in replies for each in reply.offered]


@pytest.mark.slow
def test_a_start_is_recorded_and_a_named_store_sees_only_its_own_notes(shop, cli):
    cli("hook", "session-start", "--harness", "codex", stdin=json.dumps({"session_id": "a", "cwd": os.getcwd()}))
    shop.forget("staging")
    assert offered() == [("Answers", "user", "start"), (None, "local", "start"), ("Releases", "project", "start")]
    assert offered(Path(".agents/memory")) == [("Releases", None, "start")]


def test_the_record_keeps_only_the_latest_replies(folder, stop_clock):
    move_clock, file = stop_clock("2031-03-05T09:30:00"), offer_log.file_of(folder)
    for number in range(200):
        offer_log.record(folder, "codex", str(number), "prompt", [offer_log.Offer(str(folder), "n" * 5000, "words")])
    assert file.stat().st_size < 410_000
    assert [each.conversation for each in offer_log.replies_in(file)][-2:] == ["198", "199"]
    move_clock("2031-04-05T09:30:00")
    assert list(offer_log.replies_in(file)) == []


@pytest.mark.models
def test_a_prompt_is_tried_with_the_model_as_the_hook_would(folder, model, cli):
    notes = {"dog.md": "The dog is due for its rabies jab in May.\n", "kiln.md": "The kiln cools overnight.\n"}
    cli.json("recall", "kiln", "--semantic", "--store", lay_out(folder, notes))
    prompt = "book the puppy in at the vet for a vaccination"
    reply = cli("hook", "prompt", "--store", folder, stdin=json.dumps({"session_id": "a", "prompt": prompt})).out
    with closing(Session(folder)) as session:
        tried = try_prompt(Call(session), prompt)
    assert [(each.id, each.reason) for each in tried.offered] == [("dog", "meaning")]
    assert tried.text == json.loads(reply)["hookSpecificOutput"]["additionalContext"]
