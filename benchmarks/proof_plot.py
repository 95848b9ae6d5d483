"""Draws `proof.py`'s comparison as an SVG: a panel for each case, a bar for each method."""

from html import escape

_COLUMNS, _PANEL_WIDTH, _PANEL_HEIGHT = 3, 280, 150
_LABEL_WIDTH, _BAR_WIDTH, _ROW_HEIGHT = 72, 150, 22
_ROW_TITLES = ("Should be turned down: shorter is better", "Should be accepted: longer is better")


def plot(shares: dict[str, dict[str, float]]) -> str:
    width, height = _COLUMNS * _PANEL_WIDTH + 20, 2 * _PANEL_HEIGHT + 50
    title = "How often a change is accepted, on equal budgets"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" '
        'font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">',
        f"<title>{title}</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        _text(16, 26, title, 'font-size="16" font-weight="600"'),
    ]
    for row, heading in enumerate(_ROW_TITLES):
        parts.append(_text(16, 54 + row * _PANEL_HEIGHT, heading, 'fill="#59636e"'))
    for place, (case, methods) in enumerate(shares.items()):
        row, column = divmod(place, _COLUMNS)
        parts += _panel(16 + column * _PANEL_WIDTH, 76 + row * _PANEL_HEIGHT, case, methods)
    return "\n".join([*parts, "</svg>\n"])


def _panel(x: int, y: int, case: str, methods: dict[str, float]) -> list[str]:
    parts, left = [_text(x, y, case, 'font-weight="600"')], x + _LABEL_WIDTH
    for row, (method, share) in enumerate(methods.items()):
        top = y + 10 + row * _ROW_HEIGHT
        colour = "#0969da" if row == 0 else "#8c959f"
        bar = f'<rect x="{left}" y="{top}" height="15"'
        parts += [
            _text(x, top + 12, method),
            f'{bar} width="{_BAR_WIDTH}" fill="#eff2f5"/>',
            f'{bar} width="{share * _BAR_WIDTH:.1f}" fill="{colour}"/>',
            _text(left + _BAR_WIDTH + 6, top + 12, f"{share:.0%}"),
        ]
    return parts


def _text(x: int, y: int, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'
