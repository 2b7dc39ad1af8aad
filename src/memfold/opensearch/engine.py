"""One store's index in OpenSearch, and all that is said to it. It holds terms and numbers: no text, title or path."""

import os
import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import opensearchpy
from opensearchpy import OpenSearch, OpenSearchException, TransportError
from opensearchpy.helpers import streaming_bulk

from memfold.catalog.tables import Terms
from memfold.catalog.text_index import NAMES_BOOST
from memfold.errors import MemfoldError, UsageError
from memfold.opensearch.index_owner import IndexOwner
from memfold.opensearch.replica_tables import Sums

_SECONDS_TO_ANSWER, _SECONDS_TO_WRITE = 3, 60
_SECONDS_FOR_A_PROBE = 0.2
# The most hits that the engine gives at once.
_PAGE = 10_000
_TERMS = {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
# Shards and replicas are left to the cluster's own index templates.
_DEFINITION = {
    "settings": {"max_terms_count": 2**31 - 1},
    "mappings": {
        "dynamic": "strict",
        "_source": {"enabled": False},
        "properties": {"note": {"type": "long"}, "version": {"type": "long"}, "names": _TERMS, "text": _TERMS},
    },
}


class UnavailableError(MemfoldError):
    """The engine cannot be used just now."""


class TransientError(Exception):
    """The engine answered with an error, as it does while another replica replaces the index."""


class Held(NamedTuple):
    """A document in the engine. A write that names its `turn` fails if any other write has come since."""

    version: int
    turn: Mapping[str, int]


class Write(NamedTuple):
    """Without `terms`, a deletion."""

    note: int
    over: Held | None
    version: int = 0
    terms: Terms | None = None


class _QuietConnection(opensearchpy.Urllib3HttpConnection):
    def log_request_fail(self, *arguments: Any, **options: Any) -> None:
        """The client would log a traceback for each failure, and at its debug level the request too."""


def _parse(url: str) -> tuple[OpenSearch, str]:
    """The client, and the name that ends the URL. No message repeats the URL, which may hold a password."""
    try:
        parts = urlsplit(url)
        under, _, name = parts.path.rstrip("/").rpartition("/")
        is_plain = not (parts.query or parts.fragment or "@" in parts.path)
        if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", parts.hostname or "") or not is_plain:
            raise ValueError
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        message = "the index URL must be http[s]://[USER:PASSWORD@]HOST:PORT[/NAME]. Percent-encode the password."
        raise UsageError("bad-url", message) from None
    if not re.fullmatch(r"[a-z0-9_-]{0,100}", name):
        raise UsageError("bad-url", "the name that ends the index URL may have up to 100 of a-z, 0-9, _ and -.")
    client = OpenSearch(
        [{"host": parts.hostname, "port": port, "url_prefix": under, "use_ssl": parts.scheme == "https"}],
        http_auth=(unquote(parts.username), unquote(parts.password or "")) if parts.username else None,
        connection_class=_QuietConnection,
        timeout=_SECONDS_TO_ANSWER,
        max_retries=0,
    )
    return client, name


class Engine:
    """An index is called memfold.NAME.OWNER.VERSION, so stores that are given one name still have one each.

    Documents are reached through a random alias that is made with the index. So a replica that paused while the index
    was replaced cannot write in the new one, nor read it half filled. The alias also records which purges came before
    the index, so the first replica to see a later purge deletes the index, whoever made that purge.
    """

    def __init__(self, url: str, owner: Callable[[], IndexOwner]) -> None:
        self._client, self._name = _parse(url)
        self._owner, self._family = owner, f"memfold.{self._name or 'default'}."
        self._key, self._version, self._alias = "", 0, ""
        self._outage: str | None = None
        self._probe = threading.Thread()

    def choose_index(self, key: str, version: int) -> None:
        """Each version has its own index, so replicas can be upgraded one at a time. `key` is the path's."""
        self._key, self._version = key, version

    @property
    def _index(self) -> str:
        return f"{self._family}{self._owner().name}.{self._version}"

    def close(self) -> None:
        """A later request connects again."""
        for connection in self._client.transport.connection_pool.connections:
            connection.close()

    def fail(self, reason: str) -> UnavailableError:
        """Until a probe succeeds, requests are refused without waiting for the engine."""
        self._outage = reason
        advice = "Check the engine and the index URL, then retry. Notes can still be read and written."
        return UnavailableError("engine-unavailable", f"the search engine {reason}. {advice}")

    def _check_for_recovery(self) -> None:
        with suppress(OpenSearchException):
            self._client.count(index=f"{self._family}*")
            self._outage = None

    @contextmanager
    def _asking(self) -> Iterator[None]:
        if self._outage and not self._probe.is_alive():
            self._probe = threading.Thread(target=self._check_for_recovery, name="memfold-probe", daemon=True)
            self._probe.start()
            self._probe.join(_SECONDS_FOR_A_PROBE)
        if outage := self._outage:
            raise self.fail(outage)
        try:
            yield
        except opensearchpy.ConnectionTimeout:
            raise self.fail("did not answer in time") from None
        except opensearchpy.SSLError:
            raise self.fail("failed the TLS handshake (SSL_CERT_FILE can name its authority)") from None
        except opensearchpy.ConnectionError:
            raise self.fail("cannot be reached") from None
        except (opensearchpy.AuthenticationException, opensearchpy.AuthorizationException):
            raise self.fail("refused the credentials, or what was asked with them") from None
        except TransportError as error:
            self._alias = ""
            kind = error.error if re.fullmatch(r"\w+", str(error.error)) else "an error"
            raise TransientError(f"answered {error.status_code}, {kind}") from None
        except (opensearchpy.SerializationError, opensearchpy.ImproperlyConfigured, LookupError, TypeError):
            raise self.fail("does not answer as OpenSearch does") from None

    def _target(self) -> str:
        if self._alias and self._alias.startswith(f"{self._index}.{self._owner().purges}."):
            return self._alias
        indexes = self._indexes()
        self._owner().claim()  # only now, so that a mistaken URL leaves the store as it was
        index, purges = self._index, self._owner().purges
        aliases = self._drop_outdated(indexes, purges)
        if index not in aliases:
            aliases[index] = f"{index}.{purges}.{os.urandom(6).hex()}"
            body = {**_DEFINITION, "aliases": {aliases[index]: {}}}
            self._client.indices.create(index=index, body=body, request_timeout=_SECONDS_TO_WRITE)
        self._alias = aliases[index]
        return self._alias

    def _indexes(self, family: str | None = None) -> dict[str, list[str]]:
        """Return the aliases of each index that has this store's name, including those of other stores."""
        found = self._client.indices.get_alias(index=f"{family or self._family}*")
        return {index: list(about["aliases"]) for index, about in dict.items(found)}  # TypeError for any other JSON

    def _own(self, indexes: Iterable[str]) -> list[str]:
        prefixes = tuple(f"{self._family}{name}." for name in self._owner().all_names())
        return [index for index in indexes if index.startswith(prefixes)]

    def _drop_outdated(self, indexes: Mapping[str, list[str]], purges: str) -> dict[str, str]:
        """Delete this store's indexes that predate a purge or have lost their alias. Return the others' aliases."""
        kept = {}
        for index in self._own(indexes):
            if current := [alias for alias in indexes[index] if alias.startswith(f"{index}.{purges}.")]:
                kept[index] = min(current)
            else:
                self._delete(index)
        return kept

    def _delete(self, index: str) -> None:
        self._client.indices.delete(index=index, ignore=404, request_timeout=_SECONDS_TO_WRITE)

    def count_documents(self) -> int:
        """How many this store's index holds. Unlike the other requests, this makes no index that is missing."""
        with self._asking():
            return int(self._client.count(index=self._index, ignore_unavailable=True)["count"])

    def count_other_stores(self) -> int:
        """Return how many other stores have an index under this store's name."""
        with self._asking():
            indexes = self._indexes() if self._name else {}
        return len({index.split(".")[2] for index in indexes.keys() - self._own(indexes) if index.count(".") == 3})

    def drop(self) -> None:
        self._alias = ""
        with self._asking():
            self._delete(self._index)

    def erase(self, *, only_outdated: bool = False) -> None:
        """Delete every index that may hold the terms of a purged note, or only those made before the last notice."""
        self._alias = ""
        with self._asking():
            indexes = self._indexes()
            if only_outdated:
                self._drop_outdated(indexes, self._owner().purges)
            else:
                for index in self._own(indexes):
                    self._delete(index)
            # An index called memfold.NAME.VERSION names no owner, and any store with that name may have filled it.
            for name in [self._name] if self._name else {self._key, self._owner().first_key()}:
                for index in self._indexes(f"memfold.{name}."):
                    if index.count(".") == 2:
                        self._delete(index)

    def _search(self, **body: Any) -> Any:
        return self._client.search(
            index=self._target(), body=body | {"track_total_hits": False}, allow_partial_search_results=False
        )

    def _hits(self, limit: int, **body: Any) -> Iterator[Any]:
        """`body` sorts, last by note and version, so that each hit has both and a page can follow it."""
        while limit > 0:
            page = self._search(**body, size=min(limit, _PAGE))["hits"]["hits"]
            yield from page
            if len(page) < _PAGE:
                return
            limit, body["search_after"] = limit - _PAGE, page[-1]["sort"]

    def sums(self, width: int) -> Sums:
        ranges = {"field": "note", "interval": width, "min_doc_count": 1}
        summed = {"histogram": ranges, "aggs": {"versions": {"sum": {"field": "version"}}}}
        with self._asking():
            found = self._search(size=0, aggs={"ranges": summed})["aggregations"]["ranges"]["buckets"]
            return {int(each["key"]): (each["doc_count"], int(each["versions"]["value"])) for each in found}

    def held(self, starts: Collection[int], width: int) -> dict[int, Held]:
        query = {"bool": {"should": [{"range": {"note": {"gte": start, "lt": start + width}}} for start in starts]}}
        with self._asking():
            hits = self._hits(2**63, query=query, sort=["note", "version"], seq_no_primary_term=True)
            return {
                hit["sort"][0]: Held(
                    hit["sort"][1], {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
                )
                for hit in hits
            }

    def search(
        self, weights: Mapping[str, float], limit: int, only: list[int] | None, never: list[int]
    ) -> list[tuple[int, int]]:
        """Each of the best notes, with its version."""
        query = {
            "should": [
                {"term": {field: {"value": term, "boost": weight * boost}}}
                for term, weight in weights.items()
                for field, boost in (("text", 1.0), ("names", NAMES_BOOST))
            ],
            "minimum_should_match": 1,
            "filter": [] if only is None else [{"terms": {"note": only}}],
            "must_not": [{"terms": {"note": never}}] if never else [],
        }
        with self._asking():
            hits = self._hits(limit, query={"bool": query}, sort=["_score", "note", "version"], stored_fields="_none_")
            return [(hit["sort"][1], hit["sort"][2]) for hit in hits]

    def write(self, writes: Iterable[Write]) -> bool:
        """False if another replica got to some note first. All that was written can be found at once."""
        is_whole = True
        with self._asking():
            results = streaming_bulk(
                self._client,
                writes,
                max_chunk_bytes=5_000_000,
                expand_action_callback=_action,
                raise_on_error=False,
                yield_ok=False,
                index=self._target(),
                require_alias=True,  # or a write to a deleted index would make a new one
                request_timeout=_SECONDS_TO_WRITE,
            )
            for _, result in results:
                (failed,) = result.values()
                if "error" in failed and failed["status"] != 409:
                    raise TransportError(failed["status"], failed["error"]["type"], {})
                is_whole = False
            self._client.indices.refresh(index=self._alias, request_timeout=_SECONDS_TO_WRITE)
        return is_whole


def _action(write: Write) -> tuple[dict[str, Any], dict[str, Any] | None]:
    where = {"_id": str(write.note), **(write.over.turn if write.over else {})}
    if not write.terms:
        return {"delete": where}, None
    document = {"note": write.note, "version": write.version, "names": write.terms.names, "text": "".join(write.terms)}
    return {"index" if write.over else "create": where}, document
