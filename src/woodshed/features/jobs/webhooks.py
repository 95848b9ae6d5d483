"""Webhooks, both ways. They are signed as GitHub signs its own."""

import hashlib
import hmac
import http.client
import json
import time
import urllib.error
import urllib.request
from collections.abc import Mapping

import msgspec

from woodshed.core.errors import WoodshedError
from woodshed.features.jobs.records import Notice
from woodshed.features.jobs.trigger_format import WebhookError

MAX_BODY_BYTES = 1_000_000

_SIGNATURE = "X-Hub-Signature-256"
_PAUSES_SECONDS = (0, 1, 3)


def signature(secret: str, body: bytes) -> str:
    return "sha256=" + hmac.new(_bytes(secret), body, hashlib.sha256).hexdigest()


def verify(secret: str, headers: Mapping[str, str], body: bytes) -> str | None:
    """The id that the sender gave this delivery, if any."""
    given = {name.lower(): value.strip() for name, value in headers.items()}
    if len(body) > MAX_BODY_BYTES:
        raise WebhookError(413, f"The body is larger than {MAX_BODY_BYTES:,} bytes.")
    scheme, _, token = given.get("authorization", "").partition(" ")
    if signed := given.get(_SIGNATURE.lower()):
        if not hmac.compare_digest(_bytes(signed), _bytes(signature(secret, body))):
            raise WebhookError(401, f"{_SIGNATURE} is not the signature of this body.")
    elif scheme.lower() != "bearer":
        ways = f"Send `Authorization: Bearer SECRET`, or sign the body in {_SIGNATURE}."
        raise WebhookError(401, f"The call has no secret. {ways}")
    elif not hmac.compare_digest(_bytes(token.strip()), _bytes(secret)):
        raise WebhookError(401, "The secret is wrong.")
    if body and "json" in given.get("content-type", ""):
        try:
            json.loads(body)
        except (ValueError, RecursionError) as error:
            raise WebhookError(400, f"The body is not valid JSON: {error}.") from error
    return given.get("x-github-delivery") or given.get("idempotency-key")


def post(url: str, notice: Notice, secret: str | None) -> None:
    """Errors leave the address out, since a chat service's address is its password."""
    if not url.startswith(("http://", "https://")):
        raise WoodshedError("WOODSHED_NOTIFY_URL must start with http:// or https://.")
    # Chat services show `text`, and would act on a <!channel> in it.
    text = notice.message.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    body = msgspec.json.encode({**msgspec.to_builtins(notice), "text": text})
    headers = {"Content-Type": "application/json", "User-Agent": "woodshed"}
    headers |= {_SIGNATURE: signature(secret, body)} if secret else {}
    for pause in _PAUSES_SECONDS:
        time.sleep(pause)
        try:
            urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=5).close()
        except urllib.error.HTTPError as error:
            cause = f"it answered {error.code}"
            if error.code < 500 and error.code != 429:
                break
        except (ValueError, http.client.InvalidURL):
            cause = "that is not a valid address"
            break
        except (OSError, http.client.HTTPException) as error:
            cause = str(getattr(error, "reason", error))
        else:
            return
    raise WoodshedError(f"A notice did not reach WOODSHED_NOTIFY_URL: {cause}.")


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
