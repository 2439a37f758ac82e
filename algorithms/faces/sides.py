"""Left and right in the names of shape keys."""

import re
from collections.abc import Collection

_OTHER = {"left": "right", "l": "r", "左": "右"}
_OTHER |= {right: left for left, right in _OTHER.items()}
# A word of its own: eyeBlinkLeft, Brow_L, smile.r, LeftWink, BlinkR, but not "cleft" or "brighten".
_SIDE = re.compile(
    r"(?<![A-Za-z])(?:left|right|[lr])(?![a-z])|(?:Left|Right)(?![a-z])"
    r"|(?<![A-Z])(?:LEFT|RIGHT)(?![A-Z])|(?<![A-Z])[LR](?=[A-Z][a-z]|[^A-Za-z]|$)|[左右]"
)
_JOINED = re.compile(r"(?:left|right)$")  # eyeblinkleft, which counts only if it has a twin


def _other_side(match: re.Match[str]) -> str:
    word, other = match[0], _OTHER[match[0].lower()]
    return other.upper() if word.isupper() else other.title() if word.istitle() else other


def twins(names: Collection[str]) -> dict[str, str]:
    """The key that does on the other side what each does. A key without one is left out."""
    found = {}
    for name in (each for each in names if len(each) > 1):  # L and R alone are sounds
        others = [each.sub(_other_side, name) for each in (_SIDE, _JOINED)]
        others.append(name + "右" if "右" not in name else name.removesuffix("右"))  # MMD's winks
        if twin := next((each for each in others if each != name and each in names), None):
            found[name] = twin
    return found


def is_sided(name: str) -> bool:
    return len(name) > 1 and bool(_SIDE.search(name))
