"""Digests of components that stay the same when a later release adds a field.

Approvals and verdicts are bound to these digests, so a changed digest would void them.
"""

from msgspec import Struct
from msgspec.structs import fields

from woodshed.core.records import fingerprint

_FIRST_RELEASE = {
    "Adapter": "agents",
    "Allowance": "seconds memory_mb disk_mb",
    "Argument": "description required",
    "Capsule": "agents tools commands clauses team unlocked expires_at",
    "Change": "add remove",
    "Example": "agents",
    "Guard": "agents",
    "Lesson": "agents",
    "Manifest": "interactions general requests",
    "Parameter": "description examples after before",
    "Plan": "agents cues parameters",
    "Rule": "passes distinct_tasks max_permission_prompts min_review",
    "Setting": "agents",
    "Specification": "arguments returns access",
    "Step": "command preconditions retries backoff_seconds fallback expects forbids",
    "Tool": "agents usage cautions allowance",
}
"""The fields that count even at their default, as they did in the first release. Never add one."""


def digest_of(*parts: object) -> str:
    """Any other field counts only when it differs from its default."""
    return fingerprint(*map(_contents, parts))


def _contents(value: object) -> object:
    if isinstance(value, tuple):
        return [_contents(each) for each in value]
    if not isinstance(value, Struct):
        return value
    always = _FIRST_RELEASE.get(type(value).__name__, "").split()
    contents = {
        field.encode_name: _contents(held)
        for field in fields(value)
        if (held := getattr(value, field.name)) != field.default or field.name in always
    }
    config = value.__struct_config__
    return contents | ({config.tag_field: config.tag} if config.tag_field else {})
