"""All the requests to OpenSearch for one store's index, which holds terms and numbers but no text, title or path."""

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
from memfold.opensearch.replica_tables import Checksums

_READ_TIMEOUT, _WRITE_TIMEOUT = 3, 60
_PROBE_WAIT = 0.2
# The most hits that the engine returns for one request.
_PAGE_SIZE = 10_000
_TERMS_FIELD = {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
# Shards and replicas are left to the cluster's own index templates.
_INDEX_DEFINITION = {
    "settings": {"max_terms_count": 2**31 - 1},
    "mappings": {
        "dynamic": "strict",
        "_source": {"enabled": False},
        "properties": {
            "note": {"type": "long"},
            "version": {"type": "long"},
            "names": _TERMS_FIELD,
            "text": _TERMS_FIELD,
        },
    },
}


class UnavailableError(MemfoldError):
    """The engine cannot be used at the moment."""


class TransientError(Exception):
    """The engine returned an error that a retry may fix, as happens while another replica replaces the index."""


class DocumentState(NamedTuple):
    """A document's state in the engine. A write that passes `precondition` fails if the document has changed since."""

    version: int
    precondition: Mapping[str, int]


class Write(NamedTuple):
    """A change to one document: a deletion if it has no `terms`, or a creation if it `replaces` nothing."""

    note: int
    replaces: DocumentState | None
    version: int = 0
    terms: Terms | None = None


class _QuietConnection(opensearchpy.Urllib3HttpConnection):
    def log_request_fail(self, *arguments: Any, **options: Any) -> None:
        """Log nothing. The client would log a traceback for each failure and, at debug level, the request too."""


def _parse_url(url: str) -> tuple[OpenSearch, str]:
    """Return a client for the URL, and the name at its end. Errors never quote the URL, which may hold a password."""
    try:
        parts = urlsplit(url)
        url_prefix, _, name = parts.path.rstrip("/").rpartition("/")
        is_plain = not (parts.query or parts.fragment or "@" in parts.path)
        if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", parts.hostname or "") or not is_plain:
            raise ValueError
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        message = "the index URL must be http[s]://[USER:PASSWORD@]HOST:PORT[/NAME]. Percent-encode the password."
        raise UsageError("bad-url", message) from None
    if not re.fullmatch(r"[a-z0-9_-]{0,100}", name):
        raise UsageError("bad-url", "the index URL ends in an invalid name. Use up to 100 of a-z, 0-9, _ and -.")
    client = OpenSearch(
        [{"host": parts.hostname, "port": port, "url_prefix": url_prefix, "use_ssl": parts.scheme == "https"}],
        http_auth=(unquote(parts.username), unquote(parts.password or "")) if parts.username else None,
        connection_class=_QuietConnection,
        timeout=_READ_TIMEOUT,
        max_retries=0,
    )
    return client, name


class Engine:
    """A client for one store's index, which is called memfold.NAME.OWNER.VERSION.

    OWNER keeps stores apart even if they are given the same NAME.

    Requests go through a random alias that is created with the index. A replica that paused while the index was
    replaced therefore cannot write to the new one, or read it half filled. The alias also records the purges that came
    before the index, so the first replica to see a later purge deletes the index, whichever replica made the purge.
    """

    def __init__(self, url: str, owner: Callable[[], IndexOwner]) -> None:
        self._client, self._name = _parse_url(url)
        self._owner, self._prefix = owner, f"memfold.{self._name or 'default'}."
        self._key, self._version, self._alias = "", 0, ""
        self._outage: str | None = None
        self._probe = threading.Thread()

    def choose_index(self, key: str, version: int) -> None:
        """Select the index for a catalog version, so that replicas can be upgraded one at a time.

        `key` is the hash of the store's path, from `homes.key_of`.
        """
        self._key, self._version = key, version

    @property
    def _index(self) -> str:
        return f"{self._prefix}{self._owner().name}.{self._version}"

    def close(self) -> None:
        """Close the connections. A later request connects again."""
        for connection in self._client.transport.connection_pool.connections:
            connection.close()

    def fail(self, reason: str) -> UnavailableError:
        """Record an outage, and return the error to raise. Requests then fail at once, until a probe succeeds."""
        self._outage = reason
        advice = "Check the engine and the index URL, then retry. Notes can still be read and written."
        return UnavailableError("engine-unavailable", f"the search engine {reason}. {advice}")

    def _check_for_recovery(self) -> None:
        with suppress(OpenSearchException):
            self._client.count(index=f"{self._prefix}*")
            self._outage = None

    @contextmanager
    def _requests(self) -> Iterator[None]:
        """Wrap requests: refuse them during an outage, and translate the client's errors into ours."""
        if self._outage and not self._probe.is_alive():
            self._probe = threading.Thread(target=self._check_for_recovery, name="memfold-probe", daemon=True)
            self._probe.start()
            self._probe.join(_PROBE_WAIT)
        if outage := self._outage:
            raise self.fail(outage)
        try:
            yield
        except opensearchpy.ConnectionTimeout:
            raise self.fail("did not answer in time") from None
        except opensearchpy.SSLError:
            raise self.fail("failed the TLS handshake (set SSL_CERT_FILE to trust its certificate authority)") from None
        except opensearchpy.ConnectionError:
            raise self.fail("cannot be reached") from None
        except (opensearchpy.AuthenticationException, opensearchpy.AuthorizationException):
            raise self.fail("refused the credentials, or they lack a permission") from None
        except TransportError as error:
            self._alias = ""
            kind = error.error if re.fullmatch(r"\w+", str(error.error)) else "an error"
            raise TransientError(f"answered {error.status_code}, {kind}") from None
        except (opensearchpy.SerializationError, opensearchpy.ImproperlyConfigured, LookupError, TypeError):
            raise self.fail("does not answer as OpenSearch does") from None

    def _current_alias(self) -> str:
        """Return the alias to send requests to. Create the index if it is missing or predates a purge."""
        if self._alias and self._alias.startswith(f"{self._index}.{self._owner().purges}."):
            return self._alias
        indexes = self._indexes()
        self._owner().claim()  # after the first request, so that a wrong URL leaves the store unchanged
        index, purges = self._index, self._owner().purges
        aliases = self._drop_outdated(indexes, purges)
        if index not in aliases:
            aliases[index] = f"{index}.{purges}.{os.urandom(6).hex()}"
            body = {**_INDEX_DEFINITION, "aliases": {aliases[index]: {}}}
            self._client.indices.create(index=index, body=body, request_timeout=_WRITE_TIMEOUT)
        self._alias = aliases[index]
        return self._alias

    def _indexes(self, prefix: str | None = None) -> dict[str, list[str]]:
        """Return the aliases of each index that has this store's name, including those of other stores."""
        found = self._client.indices.get_alias(index=f"{prefix or self._prefix}*")
        return {index: list(details["aliases"]) for index, details in dict.items(found)}  # TypeError for any other JSON

    def _own_indexes(self, indexes: Iterable[str]) -> list[str]:
        prefixes = tuple(f"{self._prefix}{name}." for name in self._owner().all_names())
        return [index for index in indexes if index.startswith(prefixes)]

    def _drop_outdated(self, indexes: Mapping[str, list[str]], purges: str) -> dict[str, str]:
        """Delete this store's indexes that predate a purge or have lost their alias. Return the others' aliases."""
        kept = {}
        for index in self._own_indexes(indexes):
            if current := [alias for alias in indexes[index] if alias.startswith(f"{index}.{purges}.")]:
                kept[index] = min(current)
            else:
                self._delete(index)
        return kept

    def _delete(self, index: str) -> None:
        self._client.indices.delete(index=index, ignore=404, request_timeout=_WRITE_TIMEOUT)

    def count_documents(self) -> int:
        """Return the size of this store's index. Unlike a search or a write, this does not create a missing index."""
        with self._requests():
            return int(self._client.count(index=self._index, ignore_unavailable=True)["count"])

    def count_other_stores(self) -> int:
        """Return how many other stores have an index under this store's name."""
        with self._requests():
            indexes = self._indexes() if self._name else {}
        return len(
            {index.split(".")[2] for index in indexes.keys() - self._own_indexes(indexes) if index.count(".") == 3}
        )

    def drop(self) -> None:
        self._alias = ""
        with self._requests():
            self._delete(self._index)

    def erase(self, *, only_outdated: bool = False) -> None:
        """Delete every index that may hold a purged note's terms or, with `only_outdated`, those older than a purge."""
        self._alias = ""
        with self._requests():
            indexes = self._indexes()
            if only_outdated:
                self._drop_outdated(indexes, self._owner().purges)
            else:
                for index in self._own_indexes(indexes):
                    self._delete(index)
            # An index from an earlier release, memfold.NAME.VERSION, has no owner and may hold this store's terms.
            for name in [self._name] if self._name else {self._key, self._owner().first_key()}:
                for index in self._indexes(f"memfold.{name}."):
                    if index.count(".") == 2:
                        self._delete(index)

    def _search(self, **body: Any) -> Any:
        return self._client.search(
            index=self._current_alias(), body=body | {"track_total_hits": False}, allow_partial_search_results=False
        )

    def _hits(self, limit: int, **body: Any) -> Iterator[Any]:
        """Yield up to `limit` hits, page by page. The sort in `body` must end with note and version, to be unique."""
        while limit > 0:
            page = self._search(**body, size=min(limit, _PAGE_SIZE))["hits"]["hits"]
            yield from page
            if len(page) < _PAGE_SIZE:
                return
            limit, body["search_after"] = limit - _PAGE_SIZE, page[-1]["sort"]

    def checksums(self, width: int) -> Checksums:
        """Return the checksums of the documents, in ranges of `width` note numbers."""
        ranges = {"field": "note", "interval": width, "min_doc_count": 1}
        summed = {"histogram": ranges, "aggs": {"versions": {"sum": {"field": "version"}}}}
        with self._requests():
            found = self._search(size=0, aggs={"ranges": summed})["aggregations"]["ranges"]["buckets"]
            return {int(each["key"]): (each["doc_count"], int(each["versions"]["value"])) for each in found}

    def document_states(self, starts: Collection[int], width: int) -> dict[int, DocumentState]:
        """Return the state of each document in the ranges that begin at `starts`, by note number."""
        query = {"bool": {"should": [{"range": {"note": {"gte": start, "lt": start + width}}} for start in starts]}}
        with self._requests():
            hits = self._hits(2**63, query=query, sort=["note", "version"], seq_no_primary_term=True)
            return {
                hit["sort"][0]: DocumentState(
                    hit["sort"][1], {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
                )
                for hit in hits
            }

    def search(
        self, weights: Mapping[str, float], limit: int, only: list[int] | None, never: list[int]
    ) -> list[tuple[int, int]]:
        """Return (note number, version) for each of the best notes."""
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
        with self._requests():
            hits = self._hits(limit, query={"bool": query}, sort=["_score", "note", "version"], stored_fields="_none_")
            return [(hit["sort"][1], hit["sort"][2]) for hit in hits]

    def write(self, writes: Iterable[Write]) -> bool:
        """Apply the writes and make them searchable at once. Return False if another replica changed a note first."""
        all_applied = True
        with self._requests():
            results = streaming_bulk(
                self._client,
                writes,
                max_chunk_bytes=5_000_000,
                expand_action_callback=_bulk_action,
                raise_on_error=False,
                yield_ok=False,
                index=self._current_alias(),
                require_alias=True,  # otherwise a write to a deleted index would create a new one
                request_timeout=_WRITE_TIMEOUT,
            )
            for _, result in results:
                (failed,) = result.values()
                if "error" in failed and failed["status"] != 409:
                    raise TransportError(failed["status"], failed["error"]["type"], {})
                all_applied = False
            self._client.indices.refresh(index=self._alias, request_timeout=_WRITE_TIMEOUT)
        return all_applied


def _bulk_action(write: Write) -> tuple[dict[str, Any], dict[str, Any] | None]:
    where = {"_id": str(write.note), **(write.replaces.precondition if write.replaces else {})}
    if not write.terms:
        return {"delete": where}, None
    document = {"note": write.note, "version": write.version, "names": write.terms.names, "text": "".join(write.terms)}
    return {"index" if write.replaces else "create": where}, document
