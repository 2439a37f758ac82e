"""Each input keeps the name that it has in the output folder, and no other input gets that name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from . import entries
from .entries import Entry
from .planning import folded, identity
from .tasks import Task


def settle(tasks: Sequence[Task]) -> list[Task]:
    """The tasks come with the names that they would have in an empty folder.

    The answer stays the same as any of them get done, so a farm's jobs agree with its --list.
    """
    out = tasks[0].out
    found = {entry.name: entry for entry in entries.all_in(out)}
    found |= {
        t.name: e for t in tasks if t.name not in found and (e := Entry(out, t.name)).exists()
    }
    names = _known_names(tasks, list(found.values()))
    holders = {folded(name): entry for name, entry in found.items()}
    taken = {*holders, *(folded(task.name) for task in tasks)}
    for task in tasks:
        if task.name not in names and (holder := holders.get(folded(task.name))):
            others = _other_names(task, holder.source)
            names[task.name] = next(
                name
                for name in others
                if folded(name) not in taken
                and (not (entry := Entry(out, name)).exists() or belongs(entry, task))
            )
            taken.add(folded(names[task.name]))
    settled = (replace(task, name=names.get(task.name, task.name)) for task in tasks)
    return sorted(settled, key=lambda task: task.name)


def belongs(entry: Entry, task: Task) -> bool:
    return key_of(entry.source) == key_of(task.source) or entry.has_moved_to(
        task.source, task.limits
    )


def key_of(source: Path | None) -> object:
    """Equal for two ways to spell one input. Links to one file are inputs of their own."""
    return source and (identity(source.parent), folded(source.name), identity(source))


def _known_names(tasks: Sequence[Task], found: Sequence[Entry]) -> dict[str, str]:
    """From the tasks' names to those of their earlier results."""
    by_input, unclaimed = defaultdict(list), defaultdict(list)
    for entry in found:
        by_input[key_of(entry.source)].append(entry)
    names, new = {}, []
    for task in tasks:
        # Version 0.1.0 could give one input several names.
        if own := by_input.pop(key_of(task.source), None):
            names[task.name] = max(own, key=lambda e: (e.name == task.name, e.is_ok)).name
        else:
            new.append(task)
    for entry in (entry for left in by_input.values() for entry in left):
        unclaimed[entry.source and entry.source.name].append(entry)
    for is_same_name in (True, False):
        for task in (task for task in new if task.name not in names):
            for entry in (rivals := unclaimed[task.source_name]):
                if (entry.name == task.name) == is_same_name and belongs(entry, task):
                    names[task.name] = entry.name
                    rivals.remove(entry)
                    break
    return names


def _other_names(task: Task, rival: Path | None) -> Iterator[str]:
    """What tells it from its rival: the suffix, else the nearest folder, else a number."""
    if task.source:
        own, other = (
            [path.suffix[1:].lower(), *(each.name for each in path.parents)] if path else [""]
            for path in (task.source, rival)
        )
        if tag := next((a for a, b in zip(own, other, strict=False) if a != b), ""):
            yield f"{task.name}_{tag}"
    for number in count(2):
        yield f"{task.name}_{number}"
