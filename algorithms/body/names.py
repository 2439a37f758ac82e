"""What a bone's name says, in the conventions of the common rigs and suits.

One vocabulary serves Mixamo, Unreal, VRM, MMD, Rigify, Biped, Daz, Character Creator, SMPL,
OpenSim, Kinect and the suits. They disagree on some words: a "leg" is Mixamo's shin and MMD's
thigh, and Xsens's "shoulder" is an upper arm. So a word only lists what it may be.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

EXTRA = "extra"  # hair, clothes, props, controls and helpers, which have no role
_SPELLINGS = {
    "thigh": "thigh upleg upperleg legupper legup femur",
    "hip": "hip",
    "leg": "leg 足",
    "shin": "shin calf knee lowerleg lowleg leglower leglow downleg foreleg tibia crus ひざ 膝",
    "ankle": "ankle talus 足首",
    "foot": "foot",
    "toe": "toe toes ball つま先 足先",
    "collar": "collar clavicle clav scapula 肩",
    "shoulder": "shoulder",
    "upper_arm": "upperarm uparm armupper armup shldr humerus bicep",
    "arm": "arm 腕",
    "forearm": "forearm lowerarm lowarm armlower armlow elbow radius ulna ひじ 肘",
    "wrist": "wrist 手首",
    "hand": "hand",
    "hips": "hips pelvis 下半身 腰",
    "spine": "spine chest torso abdomen thorax 上半身",
    "neck": "neck 首",
    "head": "head 頭",
    EXTRA: "hair ponytail twintail braid bang bangs skirt dress coat cape cloak cloth scarf sleeve "
    "ribbon tail wing ear breast bust armor armour prop weapon sword shield socket slot attach "
    "ik pole target control ctrl mch vis tweak twist roll share helper dummy sec aim "
    "end nub tip leaf top finger thumb index ring pinky eye jaw heel "
    "髪 スカート 袖 尻尾 羽 胸 指 捩 目 先 キャンセル ダミー",
}
_WORDS = {each: word for word, spellings in _SPELLINGS.items() for each in spellings.split()}
_SIDES = dict.fromkeys(("l", "left", "lft", "左"), 1) | dict.fromkeys(
    ("r", "right", "rgt", "右"), -1
)
_KANJI = sorted((each for each in (*_WORDS, *_SIDES) if not each.isascii()), key=len, reverse=True)
_TOKEN = re.compile("|".join([*_KANJI, r"[A-Z]?[a-z]+", r"[A-Z]+(?![a-z])"]))
_JOINED_SIDE = re.compile(r"(left|right|l|r)(.+)")


@dataclass(frozen=True)
class Meaning:
    word: str  # a key of _SPELLINGS, or empty
    side: int  # 1 for left, -1 for right, or 0


@lru_cache(maxsize=8)
def meanings(names: tuple[str, ...]) -> tuple[Meaning, ...]:
    """What nearly all of the names share is the character's name, and says nothing."""
    tokens = [_tokens(name) for name in names]
    counts = Counter(token for own in tokens for token in set(own))
    shared = {token for token, count in counts.items() if count > max(0.8 * len(names), 8)}
    return tuple(_meaning([token for token in own if token not in shared]) for own in tokens)


def _tokens(name: str) -> list[str]:
    tokens: list[str] = []
    for token in _TOKEN.findall(unicodedata.normalize("NFKC", name).rpartition(":")[2]):
        token = token.lower()
        joined = None if token in _WORDS else _JOINED_SIDE.fullmatch(token)
        tokens += joined.groups() if joined and joined[2] in _WORDS else [token]
    return tokens


def _meaning(tokens: Sequence[str]) -> Meaning:
    side = next((_SIDES[token] for token in tokens if token in _SIDES), 0)
    rest = [token for token in tokens if token not in _SIDES]
    spelled = [*map("".join, pairwise(rest)), *rest[::-1]]
    words = [_WORDS[each] for each in spelled if each in _WORDS]
    word = EXTRA if EXTRA in words and "neck" not in words else ""  # as in CC_Base_NeckTwist01
    word = word or next((each for each in words if each != EXTRA), "")
    return Meaning("hips" if word == "hip" and not side else word, side)
