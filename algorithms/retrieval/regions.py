"""The parts of a body that can be searched for and spliced."""

from enum import Enum, IntEnum
from typing import TYPE_CHECKING

from ..body.roles import Part
from ..motion.errors import UserError

if TYPE_CHECKING:
    from ..body.anatomy import Anatomy


class Group(IntEnum):
    """What has relations and inverted lists of its own."""

    LEFT_ARM = 0
    RIGHT_ARM = 1
    LEFT_LEG = 2
    RIGHT_LEG = 3
    TRUNK = 4
    HIPS = 5

    @property
    def twin(self) -> "Group":
        return Group(self ^ 1) if self < Group.TRUNK else self


UPPER = (Group.LEFT_ARM, Group.RIGHT_ARM, Group.TRUNK)
LOWER = (Group.LEFT_LEG, Group.RIGHT_LEG, Group.HIPS)


class Region(Enum):
    WHOLE_BODY = UPPER + LOWER
    UPPER_BODY = UPPER
    LOWER_BODY = LOWER
    LEFT_ARM = (Group.LEFT_ARM,)
    RIGHT_ARM = (Group.RIGHT_ARM,)
    LEFT_LEG = (Group.LEFT_LEG,)
    RIGHT_LEG = (Group.RIGHT_LEG,)

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


def groups_of(anatomy: "Anatomy") -> tuple[Group, ...]:
    return (UPPER if anatomy.arms else ()) + (LOWER if anatomy.legs else ())


def require(anatomy: "Anatomy", region: Region) -> tuple[Group, ...]:
    """The region's groups. The whole body is whatever the rig has."""
    groups = tuple(group for group in region.value if group in groups_of(anatomy))
    if not groups:
        limbs = "arms" if region.value[0] in UPPER else "legs"
        raise UserError(
            f"No {limbs if anatomy.arms or anatomy.legs else 'pair of arms or legs'} "
            f"can be found on this rig, so it has no {region.label} to work on: "
            "choose their bones under Bone Roles"
        )
    return groups


def spine_of(anatomy: "Anatomy") -> list[int]:
    """From the hips up to the chest, without the bones that carry the legs too."""
    skeleton = anatomy.skeleton
    carriers = [anatomy.hips, *(leg.upper for leg in anatomy.legs)]
    below = {bone for carrier in carriers for bone in skeleton.chain(carrier)}
    return [bone for bone in skeleton.chain(anatomy.chest or 0) if bone not in below]


def bones_of(anatomy: "Anatomy", groups: tuple[Group, ...]) -> list[int]:
    """Those below the hips in the tree, parents first."""
    skeleton, parts = anatomy.skeleton, anatomy.parts()
    body = skeleton.subtree(anatomy.hips)[1:]
    spine = spine_of(anatomy)
    upper = set(skeleton.subtree(spine[0])) if spine else set()

    def group(bone: int) -> Group:
        if parts[bone] not in (Part.TORSO, Part.HEAD):
            return Group[parts[bone].name]
        return Group.TRUNK if bone in upper or parts[bone] is Part.HEAD else Group.HIPS

    return [bone for bone in body if group(bone) in groups]
