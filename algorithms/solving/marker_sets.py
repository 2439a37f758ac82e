"""What the names of the common marker sets and trackers mean.

Skin markers: Plug-in Gait and CMU's variant, Vicon Shogun, Helen Hayes, Qualisys (CAST and its
sports and animation sets), OptiTrack, and OpenSim's and OpenCap's. Joints: OpenPose, COCO, Halpe,
MediaPipe, Human3.6M, SMPL, Kinect, and the bones of rigs. The places are estimates for the average
figure, each with a spread within which the take decides.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from . import figure
from .sites import EXACT, Site

BONY, SOFT, ROUGH = 0.012, 0.025, 0.05  # metres of spread
AMONG_SKIN = 0.015  # of a joint's centre that was estimated from markers, or beside them
FEWEST_ON_SKIN = 4  # names that only skin markers have, from which "LKnee" is one too
COPY = re.compile(r"\.\d{3}$")  # what Blender adds to a name that is taken
_SIDES = (
    re.compile(r"(?P<side>left|right|l|r)(?P<stem>.+)"),
    re.compile(r"(?P<stem>.+?)(?P<side>left|right|l|r)"),
    re.compile(r"(?P<stem>waist)(?P<side>l|r)(?P<rest>.+)"),
)
_at, _joint = Site.at, Site.joint


def _on(bone: str) -> Site:
    return Site.on(figure.KINDS.index(bone))


def _table(*rows: tuple[str, Site]) -> dict[str, Site]:
    return {name: site for names, site in rows for name in names.split()}


_SKIN_MIDDLE = _table(
    ("sacr sacrum sacral vsacral waistback", _at("Hips", (0, 0.12, 1.02), SOFT)),
    ("c7 cv7 backtop", _at("Chest", (0, 0.075, 1.5), BONY * 1.5)),
    ("t2 tv2 spinethoracic2 spinetop", _at("Chest", (0, 0.1, 1.45), SOFT)),
    ("t7 tv7 t8 tv8", _at("Chest", (0, 0.125, 1.31), SOFT)),
    ("t10 tv10", _at("Ribs", (0, 0.12, 1.25), (BONY, SOFT, ROUGH))),
    ("t12 tv12 spinethoracic12", _at("Ribs", (0, 0.11, 1.18), SOFT)),
    ("lv1 lv3 lv5", _at("Spine", (0, 0.1, 1.1), (BONY, SOFT, ROUGH))),
    ("clav snj sjn jn ij", _at("Chest", (0, -0.06, 1.43), BONY * 1.5)),
    ("strn sxs xiph px", _at("Chest", (0, -0.115, 1.27), (BONY, SOFT, SOFT))),
    ("sternum chest sme", _at("Chest", (0, -0.09, 1.36), (BONY, SOFT, ROUGH))),
    ("headtop tophead ariel", _at("Head", (0, 0, 1.76), SOFT)),
    ("headfront fronthead forehead sgl", _at("Head", (0, -0.105, 1.69), SOFT)),
    ("headback rearhead backhead", _at("Head", (0, 0.1, 1.67), SOFT)),
    ("head headside", _on("Head")),
    ("pv pelvis", _on("Hips")),
    ("trunk thorax torso", _on("Chest")),
)
_SKIN = _table(
    ("asi asis ias", _at("Hips", (0.12, -0.07, 0.995), (SOFT, BONY, BONY))),
    ("psi psis ips", _at("Hips", (0.048, 0.115, 1.025), BONY * 1.5)),
    ("fwt waistfront", _at("Hips", (0.125, -0.075, 1.0), SOFT)),
    ("bwt waistback", _at("Hips", (0.075, 0.115, 1.02), SOFT)),
    ("waist mwt ic ict", _at("Hips", (0.16, 0.01, 1.04), SOFT)),
    ("ftc gtro troch gt trochanter hip", _at("Thigh", (0.185, 0.005, 0.91), SOFT)),
    ("kne knee fle lfc lek kneeout kneelat", _at("Thigh", (0.15, 0, 0.495), BONY)),
    ("knm kni kneem mknee fme mfc mek kneein kneemed", _at("Thigh", (0.03, 0, 0.495), BONY)),
    ("fax", _at("Shin", (0.145, 0.015, 0.44), SOFT)),
    ("ttc tt", _at("Shin", (0.09, -0.055, 0.425), SOFT)),
    ("ank ankle fal lmal lm ankleout anklelat", _at("Shin", (0.135, 0.007, 0.075), BONY)),
    ("med ankm mankle tam mmal mm anklein anklemed", _at("Shin", (0.047, -0.007, 0.085), BONY)),
    ("hee hel heel fcc cal calc heelback", _at("Foot", (0.09, 0.07, 0.045), BONY)),
    ("toe fm2 mt2 forefoot2", _at("Foot", (0.085, -0.135, 0.048), (BONY, SOFT, BONY))),
    (
        "mt5 fm5 5meta vmh toeout toelat forefoot5 forefootout",
        _at("Foot", (0.14, -0.11, 0.03), 0.018),
    ),
    ("mt1 fm1 fmh 1meta toein toemed forefootin", _at("Foot", (0.045, -0.135, 0.035), 0.018)),
    ("toetip", _at("Toe", (0.085, -0.2, 0.035), 0.018)),
    ("fhd hdf headfront temple", _at("Head", (0.065, -0.08, 1.69), (BONY, SOFT, SOFT))),
    ("bhd hdb headback", _at("Head", (0.065, 0.075, 1.675), (BONY, SOFT, SOFT))),
    ("head ah", _at("Head", (0.09, 0, 1.67), SOFT)),
    ("bak bac scap back offset sia", _at("Chest", (0.085, 0.12, 1.33), ROUGH)),
    ("sternum", _at("Chest", (0.03, -0.075, 1.4), SOFT)),
    (
        "sho shoulder saj sae acr acromion acromium shouldertop",
        _at("Shoulder", (0.175, 0.015, 1.475), (0.018, 0.018, BONY)),
    ),
    ("shoulderback psh bsh", _at("Shoulder", (0.16, 0.085, 1.42), SOFT)),
    ("ash fsh", _at("Shoulder", (0.17, -0.055, 1.42), SOFT)),
    ("elb elbow hle lel lee lelbow elbowlat elbowout", _at("UpperArm", (0.46, 0.02, 1.46), 0.015)),
    ("elm iel hme mel mee melbow elbowmed elbowin", _at("UpperArm", (0.46, 0.02, 1.375), 0.015)),
    (
        "wra rsp lwrist wristradius faradius wristin wristlat iwr",
        _at("Forearm", (0.715, -0.028, 1.425), 0.015),
    ),
    (
        "wrb usp uhe mwrist wristulna faulna wristout wristmed owr",
        _at("Forearm", (0.715, 0.048, 1.425), 0.015),
    ),
    ("wrist wri", _at("Forearm", (0.72, 0.01, 1.45), 0.018)),
    ("fin hand finger", _at("Hand", (0.8, 0.005, 1.448), (SOFT, 0.018, BONY))),
    ("hm2 hand2 handin ihand", _at("Hand", (0.805, -0.018, 1.445), 0.018)),
    ("hm5 handout ohand", _at("Hand", (0.795, 0.042, 1.44), 0.018)),
    ("thi th thigh wand1 femur", _on("Thigh")),
    ("tib shn sh sk tb shin shank wand2 tibia", _on("Shin")),
    ("ft foot midfoot", _on("Foot")),
    ("upa ua arm uarm upperarm humerus hum bicep wand3", _on("UpperArm")),
    ("frm fa farm forearm fasuperior wand4", _on("Forearm")),
)
_WHERE = re.compile(r"(\d|front|rear|back|upper|lower|high|low|side|ant|post|sup|inf|lat|med)+")
_CENTRES = _table(
    *(
        (names, _joint(bone, AMONG_SKIN))
        for names, bone in (
            *(("hjc hjcreg", "Thigh"), ("kjc", "Shin"), ("ajc", "Foot")),
            *(("sjc", "UpperArm"), ("ejc", "Forearm"), ("wjc", "Hand")),
        )
    )
)
_ALONG = (0.005, 0.03, ROUGH)  # on the body's middle, at a height on which trackers differ
_JOINTS_MIDDLE = _table(
    (
        "pelvis hip hips midhip chip hipcenter hipscenter spinebase",
        _at("Hips", (0, 0, 0.95), _ALONG),
    ),
    ("spine1 lowerback spinenavel", _at("Spine", (0, 0.02, 1.1), _ALONG)),
    ("spine spine2 spinemid torso ribs", _at("Ribs", (0, 0.02, 1.2), _ALONG)),
    ("spine3 chest upperchest spinechest", _at("Chest", (0, 0.02, 1.3), _ALONG)),
    ("neck thorax neckcenter spineshoulder shouldercenter", _at("Chest", (0, 0.02, 1.47), _ALONG)),
    ("head headcenter", _at("Head", (0, 0, 1.65), (0.005, SOFT, 0.08))),
    ("headtop tophead headend site", _at("Head", (0, 0, 1.74), SOFT)),
    ("nose", _at("Head", (0, -0.11, 1.61), (0.005, SOFT, SOFT))),
    ("jaw chin necknose", _at("Head", (0, -0.06, 1.57), (0.005, ROUGH, ROUGH))),
)
_JOINTS = _table(
    ("hip upleg upperleg thigh", _joint("Thigh")),
    ("knee leg lowerleg shin calf", _joint("Shin")),
    ("ankle", _joint("Foot")),
    ("foot toe toes toebase ball", _at("Foot", (0.09, -0.135, 0.02), (SOFT, SOFT, BONY))),
    ("heel", _at("Foot", (0.09, 0.055, 0.03), BONY * 1.5)),
    ("bigtoe", _at("Foot", (0.07, -0.175, 0.02), (BONY, SOFT, BONY))),
    ("footindex", _at("Foot", (0.09, -0.17, 0.02), (BONY, SOFT, BONY))),
    ("smalltoe", _at("Foot", (0.13, -0.14, 0.02), (BONY, SOFT, BONY))),
    ("collar clavicle", _at("Chest", (0.06, 0.01, 1.41), 0.04)),
    ("shoulder arm upperarm", _joint("UpperArm")),
    ("elbow forearm lowerarm", _joint("Forearm")),
    ("wrist", _joint("Hand")),
    ("hand", _at("Hand", (0.81, 0.01, 1.42), (SOFT, BONY, BONY))),
    ("index index1", _at("Hand", (0.815, -0.015, 1.42), (SOFT, BONY, BONY))),
    ("pinky pinky1", _at("Hand", (0.8, 0.04, 1.42), (SOFT, BONY, BONY))),
    ("thumb thumb1", _at("Hand", (0.77, -0.025, 1.405), SOFT)),
    ("eye", _at("Head", (0.033, -0.085, 1.645), BONY * 1.5)),
    ("eyeinner", _at("Head", (0.02, -0.087, 1.645), BONY * 1.5)),
    ("eyeouter", _at("Head", (0.046, -0.08, 1.645), BONY * 1.5)),
    ("ear", _at("Head", (0.078, 0, 1.63), BONY * 1.5)),
    ("mouth", _at("Head", (0.025, -0.09, 1.575), BONY * 1.5)),
)
_STEMS = {*_SKIN, *_CENTRES, *_JOINTS}
_MIDDLES = {*_SKIN_MIDDLE, *_JOINTS_MIDDLE}


def parsed(name: str) -> tuple[int, str] | None:
    """A known name's side (1 for left, -1 for right, or 0) and stem, without a subject's prefix."""
    plain = re.sub(r"[\W_]|study$", "", COPY.sub("", name).rpartition(":")[2].casefold())
    sided = [
        (1 if found["side"][0] == "l" else -1, found["stem"] + found.groupdict().get("rest", ""))
        for found in filter(None, (pattern.fullmatch(plain) for pattern in _SIDES))
    ]
    for side, stem in [(0, plain), *sided]:
        if stem in (_STEMS if side else _MIDDLES):
            return side, stem
    # One of a cluster, such as "r_thigh3" or "LShinFrontHigh", says only which bone it is on.
    for side, stem in [*sided, (0, plain)]:
        for end in range(len(stem) - 1, 1, -1):
            site = (_SKIN if side else _SKIN_MIDDLE).get(stem[:end])
            is_bone = site and (not site.is_landmark or stem[:end] in ("hand", "head"))
            if is_bone and _WHERE.fullmatch(stem[end:]):
                return side, stem[:end] + "#"
    return None


def sites_by_name(names: Sequence[str]) -> list[Site | None]:
    """Some words have two meanings, and the set's other names tell which."""
    found = [parsed(name) for name in names]
    stems = {each[1] for each in found if each}
    on_skin = [
        each
        for each in filter(None, found)
        if each[1] not in (*_JOINTS, *_JOINTS_MIDDLE, *_CENTRES) and not each[1].endswith("#")
    ]
    is_skin = len(on_skin) >= FEWEST_ON_SKIN or not stems & {
        "knee",
        "leg",
        "lowerleg",
        "calf",
        "shin",
    }
    # OpenCap and Pose2Sim keep the tracker's joints beside the markers that they infer from them.
    is_mixed = any(name.endswith("_study") for name in names)
    sites: list[Site | None] = []
    for name, each in zip(names, found, strict=True):
        site = None
        if each and is_skin and (not is_mixed or name.endswith("_study")):
            site = _skin_site(*each) or _joint_site(*each, stems)
        elif each:
            site = _joint_site(*each, stems)
        if site and is_skin and max(site.spread) == EXACT:
            site = replace(site, spread=(AMONG_SKIN,) * 3)
        sites.append(site.mirrored() if site and each and each[0] < 0 else site)
    return sites


def _skin_site(side: int, stem: str) -> Site | None:
    site = (_SKIN | _CENTRES if side else _SKIN_MIDDLE).get(stem.rstrip("#"))
    return Site.on(site.bone) if site and stem.endswith("#") else site


def _joint_site(side: int, stem: str, stems: set[str]) -> Site | None:
    """A rig names each joint after the bone that starts there."""
    if not side:
        return _JOINTS_MIDDLE.get("jaw" if stem == "neck" and "thorax" in stems else stem)
    if stem == "shoulder" and stems & {"arm", "upperarm"} and "elbow" not in stems:
        stem = "collar"
    joint = {"foot": "ankle", "hand": "wrist"}.get(stem, stem)
    return (_JOINTS | _CENTRES).get(stem if joint in stems else joint)
