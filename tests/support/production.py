"""The trees of production rigs, rebuilt at rest from their published bone lists."""

import numpy as np

from smooth_and_segment.algorithms.motion.model import Motion, Skeleton

# A line is a chain that hangs from its first word. A bone is `name@place`, or `name@place=role`;
# the place is one of PLACES, or x,y,z in centimetres. `*` is the side, and `~` a space.
PLACES = {
    "floor": "0,0,0",
    "pelvis": "0,0,97",
    "waist": "0,0,107",
    "ribs": "0,0,120",
    "chest": "0,1,132",
    "neck": "0,2,148",
    "head": "0,0,158",
    "collar": "3,0,143",
    "shoulder": "17,2,142",
    "biceps": "27,2,132",
    "elbow": "37,2,122",
    "ulna": "46,0,113",
    "wrist": "55,-2,104",
    "knuckle": "61,-3,98",
    "hip": "9,0,92",
    "femur": "9.5,-1,71",
    "knee": "10,-2,50",
    "calf": "10.5,0,29",
    "ankle": "11,2,8",
    "ball": "12,-12,2",
}
TREES = {
    "mmd": """左 右
        - 全ての親@floor センター@0,0,55 グルーブ@0,0,57 腰@0,2,92=hips
        腰 上半身@0,0,103 上半身2@ribs=chest
        上半身2 首@neck 頭@head=head 両目@0,-3,185
        頭 *目@3,-5,164
        頭 *髪1@8,5,172 *髪2@16,9,145 *髪3@19,11,118 *髪4@20,12,95
        上半身2 *肩P@collar *肩@collar *肩C@shoulder *腕@shoulder=upper_arm *腕捩@biceps
        *腕捩 *ひじ@elbow=forearm *手捩@ulna *手首@wrist=hand *中指1@knuckle
        腰 下半身@0,0,103 腰キャンセル*@hip *足@hip *ひざ@knee *足首@ankle *つま先@12,-18,0
        腰キャンセル* *足D@hip=thigh *ひざD@knee=shin *足首D@ankle=foot *足先EX@ball=toe
        全ての親 *足IK親@11,2,0 *足IK@ankle *つま先IK@12,-18,0""",
    "character creator": """L R
        - CC_Base_BoneRoot@floor CC_Base_Hip@pelvis=hips CC_Base_Waist@waist CC_Base_Spine01@0,0,111
        CC_Base_Spine01 CC_Base_Spine02@0,1,125=chest CC_Base_NeckTwist01@neck
        CC_Base_NeckTwist01 CC_Base_NeckTwist02@0,1,152 CC_Base_Head@head=head
        CC_Base_Head CC_Base_FacialBone@head CC_Base_*_Eye@3,-7,165
        CC_Base_Spine02 CC_Base_*_RibsTwist@10,-12,130 CC_Base_*_Breast@10,-14,130
        CC_Base_Spine02 CC_Base_*_Clavicle@collar CC_Base_*_Upperarm@shoulder=upper_arm
        CC_Base_*_Upperarm CC_Base_*_UpperarmTwist01@shoulder CC_Base_*_UpperarmTwist02@biceps
        CC_Base_*_Upperarm CC_Base_*_Forearm@elbow=forearm CC_Base_*_Hand@wrist=hand
        CC_Base_*_Forearm CC_Base_*_ForearmTwist01@elbow CC_Base_*_ForearmTwist02@ulna
        CC_Base_*_Forearm CC_Base_*_ElbowShareBone@elbow
        CC_Base_Hip CC_Base_Pelvis@0,0,99 CC_Base_*_Thigh@hip=thigh CC_Base_*_Calf@knee=shin
        CC_Base_*_Thigh CC_Base_*_ThighTwist01@hip CC_Base_*_ThighTwist02@femur
        CC_Base_*_Calf CC_Base_*_CalfTwist01@knee CC_Base_*_CalfTwist02@calf
        CC_Base_*_Calf CC_Base_*_Foot@ankle=foot CC_Base_*_ToeBaseShareBone@ball
        CC_Base_*_Foot CC_Base_*_ToeBase@ball=toe CC_Base_*_BigToe1@10,-15,2""",
    "daz": """l r
        - hip@0,0,104=hips abdomenLower@waist abdomenUpper@0,0,114 chestLower@ribs
        chestLower chestUpper@chest=chest neckLower@neck neckUpper@0,1,154 head@head=head
        head upperFaceRig@0,-3,165 *BrowInner@2,-9,168
        chestLower *Pectoral@4,2,128
        chestUpper *Collar@collar *ShldrBend@shoulder=upper_arm *ShldrTwist@biceps
        *ShldrTwist *ForearmBend@elbow=forearm *ForearmTwist@ulna *Hand@wrist=hand
        *Hand *Carpal2@56,-2,103 *Mid1@knuckle
        hip pelvis@0,0,106 *ThighBend@hip=thigh *ThighTwist@femur *Shin@knee=shin *Foot@ankle=foot
        *Foot *Metatarsals@11,0,6
        *Foot *Toe@ball=toe *BigToe@10,-14,2""",
    "unreal": """l r
        - root@floor pelvis@pelvis=hips spine_01@0,0,100 spine_02@waist spine_03@0,0,114
        spine_03 spine_04@ribs spine_05@0,1,140=chest neck_01@neck neck_02@0,1,153 head@head=head
        spine_05 clavicle_*@collar upperarm_*@shoulder=upper_arm lowerarm_*@elbow=forearm
        lowerarm_* hand_*@wrist=hand middle_metacarpal_*@57,-2,102 middle_01_*@knuckle
        upperarm_* upperarm_twist_01_*@biceps upperarm_bicep_*@27,-3,132
        lowerarm_* lowerarm_correctiveRoot_*@elbow lowerarm_out_*@39,2,124
        hand_* wrist_inner_*@53,-2,102
        pelvis thigh_*@hip=thigh calf_*@knee=shin foot_*@ankle=foot ball_*@ball=toe
        thigh_* thigh_twist_01_*@femur thigh_twistCor_01_*@femur
        calf_* calf_correctiveRoot_*@knee calf_knee_*@10,-7,50
        foot_* ankle_fwd_*@11,-4,9
        root ik_foot_root@floor ik_foot_*@ankle
        root ik_hand_root@floor ik_hand_gun@-55,-2,104 ik_hand_*@wrist""",
    "biped": """L R
        - Bip01@0,0,92 Bip01~Pelvis@0,0,92=hips Bip01~Spine@0,0,102 Bip01~Spine1@ribs=chest
        Bip01~Spine1 Bip01~Neck@neck Bip01~Head@head=head Bip01~HeadNub@0,0,178
        Bip01 Bip01~Footsteps@floor
        Bip01~Head Bip01~Ponytail1@0,9,168 Bip01~Ponytail11@0,14,150
        Bip01~Neck Bip01~*~Clavicle@collar Bip01~*~UpperArm@shoulder=upper_arm
        Bip01~*~UpperArm Bip01~*~Forearm@elbow=forearm Bip01~*~Hand@wrist=hand
        Bip01~*~UpperArm Bip01~*~ForeTwist@elbow Bip01~*~ForeTwist1@ulna
        Bip01~Spine Bip01~*~Thigh@hip=thigh Bip01~*~Calf@knee=shin Bip01~*~Foot@ankle=foot
        Bip01~*~Foot Bip01~*~Toe0@ball=toe Bip01~*~Toe0Nub@12,-19,2""",
    "smpl": """L R
        - m_avg_root@floor m_avg_Pelvis@0,0,101=hips m_avg_Spine1@0,2,112 m_avg_Spine2@0,0,125
        m_avg_Spine2 m_avg_Spine3@0,-2,130=chest m_avg_Neck@0,2,151 m_avg_Head@0,-3,158=head
        m_avg_Spine3 m_avg_*_Collar@8,1,142 m_avg_*_Shoulder@shoulder=upper_arm
        m_avg_*_Shoulder m_avg_*_Elbow@elbow=forearm m_avg_*_Wrist@wrist=hand m_avg_*_Hand@knuckle
        m_avg_Pelvis m_avg_*_Hip@hip=thigh m_avg_*_Knee@knee=shin m_avg_*_Ankle@ankle=foot
        m_avg_*_Ankle m_avg_*_Foot@ball=toe""",
    "rigify's deforming bones": """L R
        - DEF-spine@pelvis=hips DEF-spine.001@waist DEF-spine.002@ribs DEF-spine.003@chest=chest
        DEF-spine.003 DEF-spine.004@neck DEF-spine.005@0,1,153 DEF-spine.006@head=head
        - DEF-breast.*@10,0,130
        - DEF-nose@0,-10,164
        - DEF-upper_arm.*@shoulder=upper_arm DEF-upper_arm.*.001@biceps DEF-forearm.*@elbow=forearm
        DEF-forearm.* DEF-forearm.*.001@ulna DEF-hand.*@wrist=hand DEF-f_middle.01.*@knuckle
        - DEF-thigh.*@hip=thigh DEF-thigh.*.001@femur DEF-shin.*@knee=shin DEF-shin.*.001@calf
        DEF-shin.*.001 DEF-foot.*@ankle=foot DEF-toe.*@ball=toe""",
}


def production_rig(name):
    """Its rest pose, its roles, and its skinned bones: all but MMD's legs, whose copies deform."""
    sides, *lines = TREES[name].splitlines()
    parents, heads, roles = {}, {}, {}
    for sign, side, prefix in zip((1, -1), sides.split(), ("left_", "right_"), strict=True):
        for line in lines:
            parent, *words = line.replace("*", side).split()
            for word, plain in zip(words, line.split()[1:], strict=True):
                bone, _, rest = word.replace("~", " ").partition("@")
                place, _, role = rest.partition("=")
                head = np.array(PLACES.get(place, place).split(","), float) / 100
                parents[bone] = parent.replace("~", " ")
                heads[bone], parent = head * (sign if "*" in plain else 1, 1, 1), bone
                roles |= {prefix * ("*" in plain) + role: bone} if role else {}
    names = list(parents)
    above = [names.index(parent) if parent != "-" else -1 for parent in parents.values()]
    offsets = [heads[bone] - heads.get(parents[bone], 0) for bone in names]
    tips = np.tile([0, 0.05, 0], (len(names), 1))  # as importers leave them, along one axis
    skeleton = Skeleton.from_bones(names, above, np.array(offsets), tips)
    skinned = {bone for bone in names if bone[1:] not in ("足", "ひざ", "足首", "つま先")}
    return Motion.at_rest(skeleton), roles, skinned
