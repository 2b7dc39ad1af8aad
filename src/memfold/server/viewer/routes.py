"""The routes of the viewer's own commands."""

from memfold.server.page import page
from memfold.server.routes import Route

VIEWER_ROUTES = (Route("GET", "/pages/{id}", page),)
