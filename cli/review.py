"""The review page: the files of page/ and the takes, as one index.html."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from ..workflows.files import written_whole
from .entries import Entry
from .ledger import HIDDEN
from .tasks import Report

PAGE = Path(__file__).parent / "page"
SCRIPTS = ("dom", "takes", "figure", "stage", "band", "player", "details", "table", "main")
MOST_INSIDE = 50_000_000  # bytes of stick figures; beyond that, the page fetches each when needed
BESIDE = f"{HIDDEN}/.page"


def empty_page() -> str:
    page, style, *scripts = (
        (PAGE / name).read_text(encoding="utf-8")
        for name in ("index.html", "style.css", *(f"{script}.js" for script in SCRIPTS))
    )
    return page.replace("/* style */", style).replace("/* scripts */", "\n".join(scripts))


def page(out: Path, rows: list[Report], table: str) -> str:
    """`table` names segments.csv. Also writes the stick figures that do not fit into the page."""
    rows = sorted(rows, key=lambda row: (_urgency(row), row["name"]))
    room, beside, takes = MOST_INSIDE, set(), []
    for row in rows:
        text = Entry(out, row["name"]).preview()
        preview = _parsed(text)
        if preview and len(text) > room:
            preview = {"file": _put_beside(out, text)}
            beside.add(out / preview["file"])
        elif preview:
            room -= len(text)
        takes.append(row | {"preview": preview})
    for outdated in set((out / BESIDE).glob("*.js")) - beside:
        with suppress(OSError):
            outdated.unlink()
    # With no "<" left in it, no name can end the element that holds the data.
    data = json.dumps(takes, separators=(",", ":")).replace("<", "\\u003c")
    linked = empty_page().replace('href="segments.csv"', f'href="{table}"')
    return linked.replace('"takes go here"', data)


def _urgency(row: Report) -> tuple[bool, int, int, float]:
    doubts = row.get("attention", ())
    removed = row["noise"]["removed_mm"] if doubts and row["noise"] else 0
    return row["status"] == "ok", -len(doubts), -len(row.get("remaining", ())), -removed


def _parsed(text: str) -> Report | None:
    """None for a take that failed, and for a file that a copy cut off."""
    with suppress(ValueError):
        return json.loads(text)
    return None


def _put_beside(out: Path, text: str) -> str:
    """As a script, which is all that a page may load from file://. Gives its name."""
    name = f"{BESIDE}/{hashlib.sha256(text.encode()).hexdigest()[:20]}.js"
    script = f"document.currentScript.preview = {text};"
    if not (out / name).is_file() or (out / name).stat().st_size != len(script):
        with written_whole(out / name) as temporary:
            temporary.write_bytes(script.encode())
    return name
