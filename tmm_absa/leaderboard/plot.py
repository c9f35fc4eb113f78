"""Accuracy against speed as SVG, one panel for each test set. All the points share one hardware."""

import math
from collections import Counter
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tmm_absa.leaderboard.page import by_test_set, title
from tmm_absa.leaderboard.rows import Row

WIDTH, HEIGHT = 860, 470
LEFT, RIGHT, TOP, BOTTOM = 60, 840, 44, 410
LETTER_WIDTH, LINE_HEIGHT = 6.8, 13
Box = tuple[float, float, float, float]


def draw_plot(rows: list[Row]) -> tuple[str, str] | None:
    """The picture and its caption, unless no run has a speed."""
    predicting = any(row.get("speed") for row in rows)
    speeds = [_predicting(row) if predicting else _training(row) for row in rows]
    if not (counts := Counter(hardware for of_row in speeds for hardware in of_row)):
        return None
    ((hardware, count),) = counts.most_common(1)
    plotted = [row | {"x": speed[hardware]} for row, speed in zip(rows, speeds, strict=True) if hardware in speed]
    axis = "prediction, aspects a second" if predicting else "training, texts a second"
    caption = f"Accuracy against prediction speed on {hardware}."
    if not predicting:
        caption = f"Prediction was not timed, so this is accuracy against training throughput on {hardware}."
    if count < len(rows):
        caption += f" Rows left out, having no such figure: {len(rows) - count}."
    panels = [{"title": title(table, plotted), **_panel(table)} for table in by_test_set(plotted)]
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    frame = {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "top": TOP, "bottom": BOTTOM}
    picture = templates.get_template("plot.svg.jinja").render(
        panels=panels, axis=f"{axis} (log scale), on {hardware}", split=rows[0]["split"], caption=caption, **frame
    )
    return "".join(letter for letter in picture if letter.isprintable() or letter == "\n") + "\n", caption


def _predicting(row: Row) -> dict[str, float]:
    return {row["speed"]["hardware"]: row["speed"]["aspects_per_second"]} if row.get("speed") else {}


def _training(row: Row) -> dict[str, float]:
    return {one["hardware"]: one["texts_per_second"] for one in row["training"] if one["texts_per_second"]}


def _panel(rows: list[Row]) -> dict[str, Any]:
    slowest, fastest = min(row["x"] for row in rows) / 1.6, max(row["x"] for row in rows) * 1.6
    ends = [100 * (row["accuracy"] + sign * (row["accuracy_std"] or 0)) for row in rows for sign in (-1, 1)]
    step = next((step for step in (1, 2, 5, 10) if max(ends) - min(ends) <= 8 * step), 20)
    lowest, highest = step * math.floor(min(ends) / step - 0.2), step * math.ceil(max(ends) / step + 0.2)

    def x(speed: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * math.log(speed / slowest) / math.log(fastest / slowest), 1)

    def y(percent: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (percent - lowest) / (highest - lowest), 1)

    points = [
        {
            "x": x(row["x"]),
            "y": y(100 * row["accuracy"]),
            "spread": round(y(0) - y(100 * (row["accuracy_std"] or 0)), 1),
            "label": _label(row),
            "is_tmm": row["model"] == "tmm",
        }
        for row in rows
    ]
    _place_labels(points)
    ticks = (digit * 10.0**power for power in range(-3, 9) for digit in (1, 2, 5))
    return {
        "points": points,
        "has_extra_data": any(row["extra_data"] for row in rows),
        "x_ticks": {f"{tick:,.9g}": x(tick) for tick in ticks if slowest <= tick <= fastest},
        "y_ticks": {tick: y(tick) for tick in range(lowest, highest + 1, step) if 0 <= tick <= 100},
    }


def _label(row: Row) -> str:
    name = row["name"].removeprefix(f"{row['dataset']}-{row['task']}-")
    return (name if row["model"] in name else f"{row['model']}: {name}") + "*" * bool(row["extra_data"])


def _place_labels(points: list[dict[str, Any]]) -> None:
    """Each label takes the nearest free place beside its point."""
    taken: list[Box] = [(point["x"] - 5, point["y"] - 5, point["x"] + 5, point["y"] + 5) for point in points]
    for point in points:
        width = LETTER_WIDTH * len(point["label"])
        boxes = [
            (left, point["y"] + shift - LINE_HEIGHT / 2, left + width, point["y"] + shift + LINE_HEIGHT / 2)
            for shift in sorted(range(-84, 85, 7), key=abs)
            for left in (point["x"] + 9, point["x"] - 9 - width)
        ]
        inside = (box for box in boxes if box[0] > LEFT and box[1] > TOP and box[2] < WIDTH and box[3] < BOTTOM)
        box = next((box for box in inside if not any(_overlap(box, other) for other in taken)), boxes[0])
        taken.append(box)
        point.update(side=1 if box[0] > point["x"] else -1, label_y=round(box[1] + LINE_HEIGHT / 2, 1))


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
