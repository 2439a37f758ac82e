"""The roles of every skeleton among the real captures. They are model-labelled, from the trees."""

from smooth_and_segment.algorithms.body.roles import ROLES

# Hips, chest and head; a leg from thigh to toe; an arm. `*` is the side and `-` no bone.
_CMU = "Hips Spine1 Head *UpLeg *Leg *Foot *ToeBase *Arm *ForeArm *Hand", "Left Right"
_DAZ = "hip chest head *Thigh *Shin *Foot - *Shldr *ForeArm *Hand", "l r"
_MIXED = "Hips Spine Head *UpLeg *Leg *Foot *ToeBase *Arm *ForeArm *Hand", "Left Right"
_KINECT = "Waist Chest Head *UpperLeg *LowerLeg *Foot *Toes *UpperArm *Forearm *Hand", "Left Right"
_BY_NAME = {
    "kinect": _KINECT,
    "lunge": _KINECT,
    "video_": _MIXED,
    "figure_eight": _MIXED,
    "from_video": ("Hips Spine1 Neck1 *UpLeg *Leg *Foot - *Arm *ForeArm *Hand", "Left Right"),
    "dog": (
        "b_Hips b_Spine3 b_Head b_*LegUpper b_*Leg b_*Leg1 b_*Toe b_*Arm b_*ForeArm b_*Hand",
        "Left Right",
    ),
    "markerless": ("pelvis spine.001 face thigh.* shin.* foot.* - upper_arm.* forearm.* -", "L R"),
    "xsens": ("Hips Chest4 Head *Hip *Knee *Ankle *Toe *Shoulder *Elbow *Wrist", "Left Right"),
    "knight": (
        "hips chest head upperleg.* lowerleg.* foot.* toes.* upperarm.* lowerarm.* wrist.*",
        "l r",
    ),
    "unreal": (
        "pelvis spine_03 head thigh_* calf_* foot_* ball_* upperarm_* lowerarm_* hand_*",
        "l r",
    ),
    "voxel": ("Hips Chest Head *~leg *~knee *~ankle *~toe *~arm *~elbow *~wrist", "Left Right"),
    "cesium": (
        "Skeleton_torso_joint_1 torso_joint_3 Skeleton_neck_joint_2 leg_joint_*_1 leg_joint_*_2 "
        "leg_joint_*_3 leg_joint_*_5 Skeleton_arm_joint_L__4_|Skeleton_arm_joint_R "
        "Skeleton_arm_joint_L__3_|Skeleton_arm_joint_R__2_ "
        "Skeleton_arm_joint_L__2_|Skeleton_arm_joint_R__3_",
        "L R",
    ),
}


def expected_roles(path, bones):
    """The CMU takes come on two skeletons, which `bones` tells apart."""
    usual = _DAZ if "lThigh" in bones else _CMU
    text, sides = next((row for key, row in _BY_NAME.items() if path.name.startswith(key)), usual)
    words = text.replace("*", "{}").split()
    names = words[:3]
    for limb in (words[3:7], words[7:]):
        for number, side in enumerate(sides.split()):
            names += [word.split("|")[-number].format(side).replace("~", " ") for word in limb]
    return {role: name for role, name in zip(ROLES, names, strict=True) if name != "-"}
