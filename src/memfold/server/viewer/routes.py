"""The routes of the viewer's own commands."""

from memfold.commands import table
from memfold.server.routes import Route
from memfold.server.viewer.actions import apply, preview
from memfold.server.viewer.changes import changes
from memfold.server.viewer.conversation import conversation
from memfold.server.viewer.health import health
from memfold.server.viewer.offers import offers, try_prompt
from memfold.server.viewer.page import page
from memfold.server.viewer.state import state

VIEWER_ROUTES = (
    Route("GET", "/pages/{id}", page),
    Route("GET", "/viewer/state", state),
    Route("GET", "/viewer/changes", changes),
    Route("GET", "/viewer/health", health),
    Route("POST", "/viewer/preview", preview),
    Route("POST", "/viewer/apply", apply),
    # Each of these refuses a client of `serve`.
    Route("GET", "/viewer/conversations/{id}", conversation),
    Route("GET", "/viewer/suggestions", table.load("suggest")),
    Route("POST", "/viewer/suggestions", table.load("suggest")),
    Route("GET", "/viewer/offers", offers),
    Route("POST", "/viewer/try-prompt", try_prompt),
)
