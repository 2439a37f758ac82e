"""How the common rigs and suits name their bones."""

SLOTS = "hips spine neck head collar upper_arm forearm hand thigh shin foot toe twist"
# The words for left and right, then a name for each of SLOTS. `*` is the side, `#` a number, `@`
# the name of the bone that a twist bone serves, and `~` a space.
_TABLE = {
    "mixamo": "Left Right Hips Spine# Neck# Head *Shoulder *Arm *ForeArm *Hand *UpLeg *Leg *Foot "
    "*ToeBase @Roll",
    "unreal": "l r pelvis spine_0# neck_0# head clavicle_* upperarm_* lowerarm_* hand_* thigh_* "
    "calf_* foot_* ball_* @_twist_01",
    "vrm": "L R C_Hips C_Spine# C_Neck# C_Head *_Shoulder *_UpperArm *_LowerArm *_Hand *_UpperLeg "
    "*_LowerLeg *_Foot *_ToeBase Roll_@",
    "vrchat": "Left Right Hips Spine# Neck# Head *~shoulder *~arm *~elbow *~wrist *~leg *~knee "
    "*~ankle *~toe @~twist",
    "mmd": "左 右 腰 上半身# 首# 頭 *肩 *腕 *ひじ *手首 *足 *ひざ *足首 *つま先 @捩",
    "rigify": "L R pelvis spine.00# spine.01# spine.020 shoulder.* upper_arm.* forearm.* hand.* "
    "thigh.* shin.* foot.* toe.* @.001",
    "biped": "L R Pelvis Spine# Neck# Head *~Clavicle *~UpperArm *~Forearm *~Hand *~Thigh *~Calf "
    "*~Foot *~Toe0 @Twist",
    "daz": "l r hip abdomen# neck# head *Collar *ShldrBend *ForearmBend *Hand *ThighBend *Shin "
    "*Foot *Toe @Twist",
    "character creator": "L R Hip Spine0# NeckTwist0# Head *_Clavicle *_Upperarm *_Forearm *_Hand "
    "*_Thigh *_Calf *_Foot *_ToeBase @Twist01",
    "smpl": "left right pelvis spine# neck# head *_collar *_shoulder *_elbow *_wrist *_hip *_knee "
    "*_ankle *_foot @_twist",
    "xsens": "Left Right Hips Chest# Neck# Head *Collar *Shoulder *Elbow *Wrist *Hip *Knee *Ankle "
    "*Toe @Twist",
    "mocopi": "l r root torso_# neck_# head *_shoulder *_up_arm *_low_arm *_hand *_up_leg "
    "*_low_leg *_foot *_toes @_twist",
    "rokoko": "Left Right Hips Spine# Neck# Head *Shoulder *Arm *ForeArm *Hand *Thigh *Shin *Foot "
    "*Toe @Twist",
}
_PREFIXES = {
    "mixamo": "mixamorig:",
    "vrm": "J_Bip_",
    "rigify": "DEF-",
    "biped": "Bip01 ",
    "character creator": "CC_Base_",
}
CONVENTIONS = tuple(_TABLE)


def spelled(convention, slot, side=0, number=0, serves=""):
    """`side` is 1 for the left. A slot that no convention has, such as hair, is its own name."""
    left, right, *patterns = _TABLE[convention].split()
    pattern = dict(zip(SLOTS.split(), patterns, strict=True)).get(
        slot, f"{slot}#{'_*' * abs(side)}"
    )
    name = pattern.replace("*", left if side > 0 else right).replace("#", str(number))
    prefix = _PREFIXES.get(convention, "")
    return prefix + name.replace("~", " ").replace("@", serves.removeprefix(prefix))
