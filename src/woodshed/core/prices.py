"""What tokens cost at vendors' list prices, from the tables that `genai-prices` ships."""

from functools import lru_cache
from typing import NamedTuple

from woodshed.core.events import Usage

_PROBE_TOKENS = 1000


class Rates(NamedTuple):
    """Dollars for one token, at the lowest tier."""

    input: float
    output: float
    cache_read: float
    cache_write: float


@lru_cache(maxsize=256)
def rates(model: str | None) -> Rates | None:
    """None for a model with no list price."""
    if not model:
        return None
    import genai_prices  # It takes 0.4 s to load.

    def rate(**tokens: int) -> float:
        price = genai_prices.calc_price(genai_prices.Usage(**tokens), model.rpartition("/")[2])
        return float(price.total_price) / _PROBE_TOKENS

    try:
        return Rates(
            input=rate(input_tokens=_PROBE_TOKENS),
            output=rate(output_tokens=_PROBE_TOKENS),
            cache_read=rate(input_tokens=_PROBE_TOKENS, cache_read_tokens=_PROBE_TOKENS),
            cache_write=rate(input_tokens=_PROBE_TOKENS, cache_write_tokens=_PROBE_TOKENS),
        )
    except LookupError:
        return None


def dollars(usage: Usage, model: str | None) -> float | None:
    if (price := rates(model)) is None:
        return None
    return (
        (usage.input_tokens or 0) * price.input
        + (usage.output_tokens or 0) * price.output
        + (usage.cache_read_tokens or 0) * price.cache_read
        + (usage.cache_write_tokens or 0) * price.cache_write
    )
