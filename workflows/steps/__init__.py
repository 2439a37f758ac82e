"""Every tool that turns a take into a take. A new one is a file here, and a line below.

The batch reads its flags from these files before it starts a Blender, and Blender reads them at
every start. So they import `scene`, and the larger algorithms, inside their functions.
"""

from . import (
    change_jump,
    drop_segment,
    equalize,
    fill,
    ground,
    keep_limbs_out,
    lock_feet,
    make_loop,
    make_physical,
    mirror,
    move_travel,
    pose_hands,
    reduce_keys,
    restore,
    retime,
    smooth,
    solve_goals,
    splice,
    time_warp,
    trim,
    warp,
)

# In the order in which one job runs several of them.
STEPS = {
    module.STEP.name: module.STEP
    for module in (
        restore,
        fill,
        smooth,
        ground,
        lock_feet,
        trim,
        drop_segment,
        equalize,
        splice,
        warp,
        solve_goals,
        change_jump,
        make_physical,
        mirror,
        pose_hands,
        keep_limbs_out,
        time_warp,
        retime,
        make_loop,
        move_travel,
        reduce_keys,
    )
}
