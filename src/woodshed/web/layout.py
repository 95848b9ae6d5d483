"""Lays a graph out in columns, by distance from its centre."""

from collections import defaultdict
from dataclasses import dataclass

from woodshed.core.graph import Graph, Node

WIDTH, HEIGHT = 212, 52
_COLUMN, _ROW = 268, 64
_MAX_ROWS = 12


@dataclass(frozen=True)
class Box:
    node: Node
    x: float
    y: float


@dataclass(frozen=True)
class Layout:
    boxes: list[Box]
    curves: list[tuple[str, str]]
    """Each edge's SVG path, and its relation."""
    width: float
    height: float
    box_width: float = WIDTH
    box_height: float = HEIGHT


def lay_out(graph: Graph, centre: Node) -> Layout:
    """Nodes follow the order of their neighbours to the left, so that few edges cross."""
    nodes = {node.id: node for node in graph.nodes}
    near = defaultdict(list)
    for edge in graph.edges:
        near[edge.source].append(edge.target)
        near[edge.target].append(edge.source)
    columns, seen = [[centre.id]], {centre.id}
    while fresh := [other for key in columns[-1] for other in near[key] if other not in seen]:
        columns.append(list(dict.fromkeys(fresh))[:_MAX_ROWS])
        seen.update(fresh)
    rows = max(map(len, columns))
    boxes = {
        key: Box(nodes[key], depth * _COLUMN, (place + (rows - len(column)) / 2) * _ROW)
        for depth, column in enumerate(columns)
        for place, key in enumerate(column)
    }
    curves = [
        (_curve(boxes[edge.source], boxes[edge.target]), str(edge.relation))
        for edge in graph.edges
        if edge.source in boxes and edge.target in boxes
    ]
    return Layout(list(boxes.values()), curves, len(columns) * _COLUMN - 24, rows * _ROW - 12)


def _curve(source: Box, target: Box) -> str:
    """Between two boxes of one column, it loops out to the right."""
    start = source.x + (WIDTH if source.x <= target.x else 0)
    end = target.x + (WIDTH if target.x <= source.x else 0)
    bend = start + 32 if source.x == target.x else (start + end) / 2
    high, low = source.y + HEIGHT / 2, target.y + HEIGHT / 2
    return f"M{start},{high} C{bend},{high} {bend},{low} {end},{low}"
