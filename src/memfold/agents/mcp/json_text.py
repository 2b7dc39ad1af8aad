"""A result as the compact JSON that a model is sent."""

import json

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=vars).encode
