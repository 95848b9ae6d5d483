"""The log of model calls."""

from collections.abc import Sequence

from woodshed.cli.views.terminal import fields, next_step, plain, show, table
from woodshed.core.models import LoggedCall
from woodshed.core.text import count, one_line


def _tokens(calls: Sequence[LoggedCall]) -> str:
    total = sum(call.reply.usage.fresh_tokens for call in calls if call.reply)
    return f"{total:,}" if total else "?"


def _cost(calls: Sequence[LoggedCall]) -> str:
    prices = [call.reply.cost_usd for call in calls if call.reply]
    known = [price for price in prices if price is not None]
    if not known:
        return "?"
    return f"${sum(known):.4f}" + (" or more" if len(known) < len(prices) else "")


def show_calls(calls: Sequence[LoggedCall], filtered: bool) -> None:
    if not calls:
        show("No call matches." if filtered else "No model has been called.")
        show(*(() if filtered else [next_step("woodshed models check", "to try yours")]))
        return
    rows = [
        (
            call.id[:8],
            f"{call.at.astimezone():%b %d %H:%M}",
            call.purpose,
            one_line(call.model.rpartition("/")[2], 24),
            _tokens([call]),
            _cost([call]),
            plain(one_line(call.error, 60), "red") if call.error else one_line(_said(call), 60),
        )
        for call in calls
    ]
    show(table(["id", "when", "purpose", "model", "tokens", "cost", "reply"], rows), "")
    show(f"{count(len(calls), 'call')} shown. Tokens: {_tokens(calls)}. Cost: {_cost(calls)}.")


def _said(call: LoggedCall) -> str:
    return call.reply.text if call.reply else ""


def show_call(call: LoggedCall) -> None:
    odds = (call.reply and call.reply.probabilities) or {}
    rows = {
        "Model": call.model,
        "When": f"{call.at.astimezone():%Y-%m-%d %H:%M:%S}, for {call.seconds:.1f} s",
        "Purpose": call.purpose,
        "About": call.subject,
        "Tokens": _tokens([call]),
        "Cost": _cost([call]),
        "Images": f"{call.images}, not kept" if call.images else None,
        "Choices": ", ".join(f"{choice} {share:.0%}" for choice, share in odds.items()) or None,
        "Error": call.error,
    }
    show(fields(rows.items()))
    for turn in call.prompt:
        show("", plain(turn.role, "bold"), plain(turn.text))
    if call.reply:
        show("", plain("reply", "bold"), plain(call.reply.text))


def show_check(call: LoggedCall) -> None:
    spent = f"Tokens: {_tokens([call])}. Cost: {_cost([call])}."
    show(plain(f"{call.model} gave a typed reply in {call.seconds:.1f} s. {spent}"))
