"""Search and splice on real takes. The ten hours are varied copies of those takes."""

import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.motion.resampling import interpolate
from ..algorithms.numerics.arrays import length
from ..algorithms.retrieval.index import Entry
from ..algorithms.retrieval.puppet import RATE, mirrored
from ..algorithms.retrieval.regions import Region
from ..algorithms.retrieval.relations import words
from ..algorithms.retrieval.search import Library, Query, search
from ..scene import caches
from ..workflows.library import folders
from .common import load, print_table, seconds
from .editing_playback import Played, addon, ops, walk
from .figures import save_sheet
from .in_blender import staged

QUERY = 3.0  # seconds
HOURS = 10
WALKS = ("16_15", "16_21", "16_32", "16_47")
OTHERS: dict[str, list[tuple[str, float]]] = {  # clips, and the second from which two are the query
    "walk": [("actions/143_32", 1), ("styles/91_13", 5), ("locomotion/16_47", 0.5)],
    "run": [("locomotion/16_35", 0), ("locomotion/16_55", 0)],
    "jump": [("actions/16_01", 0.3), ("actions/16_05", 0.3)],
    "punch": [
        ("actions/143_23", 1),
        ("actions/143_23", 4),
        ("actions/13_17", 2),
        ("actions/13_17", 8),
    ],
    "kick": [("actions/143_24", 1), ("actions/143_24", 4.3)],
}


def entry_of(path: Path) -> Entry:
    motion = load(path)
    return Entry.of(motion, find_anatomy(motion))


def labelled(captures: Path) -> list[tuple[Entry, list[Any]]]:
    labels = json.loads((captures / "takes" / "labels.json").read_text(encoding="utf-8"))
    return [(entry_of(captures / "takes" / f"{name}.bvh"), found) for name, found in labels.items()]


def repeated_behaviours(takes: list[tuple[Entry, list[Any]]]) -> None:
    """Three queries from each segment whose label comes again: early, in the middle and late."""
    rows = []
    for exhaustive in (False, True):
        right = []
        for entry, segments in takes:
            library, labels = Library([entry]), [segment["label"] for segment in segments]
            edges = np.r_[0, [segment["end"] for segment in segments]]
            for number, label in enumerate(labels):
                first, last = edges[number : number + 2]
                for share in (0.5, 0.2, 0.8) if labels.count(label) > 1 else ():
                    start = first + share * max(last - first - QUERY, 0)
                    query = Query(entry, start, min(start + QUERY, last), Region.WHOLE_BODY.value)
                    hits = search(library, query, exhaustive=exhaustive)
                    places = np.searchsorted(edges[1:-1], [(h.start + h.end) / 2 for h in hits])
                    right.append([labels[p] for p in places if p != number][:1] == [label])
        name = "time warping everywhere" if exhaustive else "index, then time warping"
        rows.append([name, len(right) // 3, float(np.mean(right[::3])), float(np.mean(right))])
    header = ["search", "segments", "from their middles", "from three places in each"]
    print_table("The best hit outside the query's segment has its label", header, rows)


def across_performers(captures: Path) -> None:
    others = [captures / "actions" / name for name in ("13_17.bvh", "143_32.bvh")]
    others += [*(captures / "locomotion").glob("*.bvh"), *(captures / "styles").glob("*.bvh")]
    library, punches = (
        Library(list(map(entry_of, others))),
        entry_of(captures / "actions/143_23.bvh"),
    )
    rows = []
    for part in (Region.WHOLE_BODY, Region.UPPER_BODY, Region.RIGHT_ARM):
        row: list[object] = [part.label]
        for span in (1.0, 2.0, QUERY):
            starts = np.arange(0.5, len(punches) / RATE - span - 0.5, 0.5)
            best = [search(library, Query(punches, s, s + span, part.value))[:1] for s in starts]
            row.append(f"{sum(hit.take == 0 for hits in best for hit in hits)} of {len(best)}")
        rows.append(row)
    title = (
        f"Stretches of 143_23 whose best hit is the boxing, among {len(others) - 1} walks and runs"
    )
    print_table(title, ["part", "1 s", "2 s", "3 s"], rows)


def in_subject_86(captures: Path, takes: list[tuple[Entry, list[Any]]]) -> None:
    library, rows = Library([entry for entry, _ in takes]), []
    for label, names in OTHERS.items():
        right = []
        for name, start in names:
            query = Query(
                entry_of(captures / f"{name}.bvh"), start, start + 2, Region.WHOLE_BODY.value
            )
            for hit in search(library, query)[:3]:
                ends = [segment["end"] for segment in takes[hit.take][1]][:-1]
                found = takes[hit.take][1][np.searchsorted(ends, (hit.start + hit.end) / 2)]
                right.append(label in found["label"])
        rows.append([label, f"{sum(right)} of {3 * len(names)}"])
    print_table("Other performers in subject 86's takes", ["query", "three best hits right"], rows)


def varied(entry: Entry, random: np.random.Generator) -> Entry:
    """At another tempo and reach, with another posture, and maybe mirrored."""
    vectors = entry.vectors.astype(np.float32)
    samples = np.arange(0, len(entry) - 1, random.uniform(0.75, 1.3))
    vectors, entry = (
        interpolate(vectors, samples),
        replace(entry, actions=entry.actions[samples.astype(int)]),
    )
    vectors = vectors * random.uniform(0.9, 1.1) + random.normal(0, 0.03, vectors.shape[1:])
    vectors = mirrored(vectors) if random.random() < 0.5 else vectors
    starts = np.arange(len(vectors)) == 0
    return replace(entry, vectors=vectors.astype(np.float16), words=words(vectors), starts=starts)


def ten_hours(captures: Path, entries: list[Entry]) -> None:
    random, copies = np.random.default_rng(0), list[Entry]()
    while sum(map(len, copies)) < HOURS * 3600 * RATE:
        copies += [varied(entry, random) for entry in entries]
    library, rows = Library(copies), []
    queries = [Query(e, s, s + QUERY, Region.WHOLE_BODY.value) for e in entries for s in (5, 20)]
    scores = []
    for exhaustive in (False, True):
        found, times = [], []
        for query in queries:
            started = time.perf_counter()
            found.append(search(library, query, exhaustive=exhaustive))
            times.append(time.perf_counter() - started)
        scores.append(np.mean([[hit.score for hit in hits[:10]] for hits in found]))
        name = "time warping everywhere" if exhaustive else "index, then time warping"
        rows.append([name, float(np.median(times)), max(times), float(scores[-1])])
    header = ["search", "median seconds", "most", "mean score of the ten best"]
    print_table(f"{len(queries)} queries over {len(copies)} varied copies, ten hours", header, rows)

    with tempfile.TemporaryDirectory() as name, addon():
        for number, entry in enumerate(copies):
            (path := Path(name, f"{number}.bvh")).touch()
            folders.store(Path(name), path, entry)
        caches.forget()
        staged(load(captures / "takes" / "86_01.bvh"))
        row = [seconds(lambda: ops.find_similar(frame_end=361, folder=name)) for _ in range(2)]
        size = sum(path.stat().st_size for path in Path(name).rglob("*.npz")) / 1e6
    print_table("Find Similar on that folder", ["first, seconds", "again", "MB"], [[*row, size]])


def boxing_on(captures: Path, name: str) -> tuple[Played, Played, Played, slice]:
    boxing = load(captures / "actions" / "13_17.bvh").cut(240, 720)
    source, before = Played.of(boxing), Played.of(walk(captures, name), boxing)
    span = slice(len(before.motion) // 6, 5 * len(before.motion) // 6)
    ops.splice(source="1", part="UPPER_BODY", frame_start=span.start + 1, frame_end=span.stop)
    return source, before, Played.now(), span


def splices(captures: Path) -> None:
    rows = []
    for name in WALKS:
        source, before, after, span = boxing_on(captures, name)
        reach = round(0.5 * after.motion.rate)
        ends = (slice(span.start - 9, span.start + reach), slice(span.stop - reach, span.stop + 9))
        pop = max(replace(after, points=after.points[end]).pop() for end in ends)
        moved = 1000 * float(length(after.feet() - before.feet()).max())
        rows.append([name, moved, pop / max(source.pop(), before.pop())])
    print_table("Boxing spliced onto walks", ["walk", "feet moved, mm", "pop at the ends"], rows)


def run(captures: Path) -> None:
    takes = labelled(captures)
    repeated_behaviours(takes)
    across_performers(captures)
    in_subject_86(captures, takes)
    ten_hours(captures, [entry for entry, _ in takes])
    with addon():
        splices(captures)


def draw(captures: Path) -> None:
    with addon():
        source, before, after, _ = boxing_on(captures, "16_47")
        rows = {"The walk": before, "The boxing": source, "Its upper body, spliced": after}
        Played.of(before.motion, load(captures / "actions" / "143_25.bvh").cut(50, 105))
        ops.splice(source="1", part="LEFT_ARM")
        rows["A wave from another skeleton, on the left arm"] = Played.now()
    save_sheet("splice", {title: (t.motion, t.anatomy) for title, t in rows.items()}, 2.4)
