"""Our cuts, drawn under the reference's."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt

from ..algorithms.segmentation.model import Segmentation
from .common import PICTURES
from .segmentation_joins import Truth

BAR = 0.36


def draw_cuts(labels: Mapping[str, Truth], results: Sequence[Segmentation]) -> None:
    figure, axes = plt.subplots(figsize=(13, 7), layout="constrained")
    palette = plt.get_cmap("Set3")

    def bar(level: float, start: float, end: float, label: str, seen: list[str]) -> None:
        if label not in seen:
            seen.append(label)
        axes.barh(level, end - start, BAR, start, color=palette(seen.index(label)))
        text = label.replace("_", " ")[: max(int(2.1 * (end - start)), 1)]
        axes.text(start + 0.15, level - 0.03, text, size=7, va="center")

    for row, (truth, result) in enumerate(zip(labels.values(), results, strict=True)):
        upper, lower = row - 0.2, row + 0.2
        seen: list[str] = []
        for start, true in zip([0.0] + [t["band"][1] for t in truth], truth, strict=False):
            bar(upper, start, true["band"][0], true["label"], seen)
        seen = []
        for part in result.segments():
            if part.kind == "transition":
                axes.barh(lower, part.end - part.start, BAR, part.start, color="0.45")
            else:
                bar(lower, part.start, part.end, part.label, seen)
                axes.vlines(part.cycles, lower + 0.08, lower + BAR / 2, "k", linewidth=0.8)
    axes.set_yticks(range(len(labels)), list(labels))
    axes.set(xlabel="seconds", xlim=(0, None), ylim=(len(labels) - 0.5, -0.5))
    axes.set_title(
        "Above: the reference. Below: ours, with transitions in grey and cycle ticks", size=10
    )
    axes.spines[["top", "right"]].set_visible(False)
    PICTURES.mkdir(parents=True, exist_ok=True)
    figure.savefig(PICTURES / "segmentation.png", dpi=100)
