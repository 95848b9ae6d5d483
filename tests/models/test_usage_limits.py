from datetime import UTC, datetime

import pytest

from woodshed.core.usage_limits import is_limit, seconds_left

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
LATER = int(NOW.timestamp()) + 600


@pytest.mark.parametrize(
    ("said", "seconds"),
    [
        ("You've hit your session limit · resets 5:40pm (Europe/Berlin)\n/login to switch", None),
        ("You've hit your weekly limit", None),
        ("5-hour limit reached ∙ resets 3am", None),
        (f"Claude AI usage limit reached|{LATER}", 600),
        ("Credit balance is too low", None),
        (f'{{"error": {{"type": "usage_limit_reached", "resets_at": {LATER}}}}}', 600),
        ('{"error": {"type": "usage_limit_reached", "resets_at": 1500000000}}', 0),
        ("You've hit your usage limit. Try again at 1:30 PM.", 5460),
        ("You've hit your usage limit. Upgrade, or try again at Mar 2nd, 2026 12:00 PM.", 86460),
        ("Quota exceeded. Check your plan and billing details.", None),
        ('{"status": "RESOURCE_EXHAUSTED", "details": [{"retryDelay": "37s"}]}', 37),
    ],
)
def test_a_limit_is_known_by_each_vendors_words(said, seconds):
    assert is_limit(said) and seconds_left(said, NOW, UTC) == seconds


@pytest.mark.parametrize(
    "said", ["Prompt is too long", "Context limit reached", "Not logged in", "request req_14290"]
)
def test_other_errors_are_no_usage_limit(said):
    assert not is_limit(said)
