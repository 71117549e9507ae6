"""Runs OmniRetarget on the start of one of its own climbs. `speed.py` starts this with the Python
of an environment that holds `holosoma-retargeting`.

Usage: omniretarget.py CLIMB SECONDS OUTPUT.npz
"""

import os
import sys
import time
from pathlib import Path
from typing import Any

import holosoma_retargeting
import numpy as np
from holosoma_retargeting.config_types.retargeting import RetargetingConfig
from holosoma_retargeting.config_types.robot import RobotConfig
from holosoma_retargeting.examples import robot_retarget

FPS = 30
PER_FRAME = ("human_joint_motions", "object_poses", "object_poses_augmented")


def main(climb: str, seconds: float, output: Path) -> None:
    retargeter = robot_retarget.InteractionMeshRetargeter
    solve = retargeter.retarget_motion

    def solve_the_start(self: Any, **inputs: Any) -> None:
        inputs |= {name: inputs[name][: round(seconds * FPS)] for name in PER_FRAME}
        began = time.process_time()
        solve(self, **inputs)
        spent, solved = time.process_time() - began, np.load(inputs["dest_res_path"])
        scene = str(Path(self.task_constants.SCENE_XML_FILE).resolve())
        scale = self.task_constants.ROBOT_HEIGHT / 1.78  # its figure for the actor's height
        np.savez(output, qpos=solved["qpos"], fps=FPS, seconds=spent, scene=scene, scale=scale)

    retargeter.retarget_motion = solve_the_start
    os.chdir(Path(holosoma_retargeting.__file__).parent)  # it names its models from there
    robot = RobotConfig(robot_type="g1", robot_urdf_file="models/g1/g1_29dof_spherehand.urdf")
    robot_retarget.main(
        RetargetingConfig(
            task_type="climbing",
            task_name=f"mocap_climb_seq_{climb}",
            data_format="mocap",
            data_path=Path("demo_data/climb"),
            save_dir=output.parent,
            robot_config=robot,
        )
    )


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]).resolve())
