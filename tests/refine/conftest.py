import mujoco
import numpy as np
import pytest

SPEED_LIMITS = {"hip_pitch": 14, "knee": 14, "leg": 12, "waist": 12, "arm": 10}


@pytest.fixture(scope="session")
def replay():
    """Asserts that an exported folder is physical, with stock MuJoCo and none of our code."""

    def check(folder):
        model = mujoco.MjModel.from_xml_path(str(folder / "scene.xml"))
        data, motion = mujoco.MjData(model), dict(np.load(folder / "motion.npz"))
        qpos, qvel, ctrl = motion["qpos"], motion["qvel"], motion["ctrl"]
        assert model.opt.timestep <= 0.005 and model.opt.gravity.tolist() == [0, 0, -9.81]
        assert model.geom_friction[:, 0].max() <= 1.2 and model.geom_condim.max() == 3
        assert model.actuator_forcelimited.all() and model.actuator_gainprm[:, 0].max() <= 300
        names = [model.actuator(index).name for index in range(model.nu)]
        limits = [next(v for part, v in SPEED_LIMITS.items() if part in name) for name in names]
        driven = np.zeros(len(qpos))
        for t in range(len(qpos) - 1):
            mujoco.mj_resetData(model, data)
            data.qpos, data.qvel, data.ctrl = qpos[t], qvel[t], ctrl[t]
            for _ in range(round(1 / motion["fps"] / model.opt.timestep)):
                mujoco.mj_step(model, data)
                use = np.sign(data.actuator_force) * data.qvel[6:] / limits
                driven[t] = max(driven[t], use.max())
                assert data.contact.dist.min(initial=0) > -0.05
            np.testing.assert_allclose(data.qpos, qpos[t + 1], atol=0.001)
            np.testing.assert_allclose(data.qvel[:3], qvel[t + 1, :3], atol=0.005)
        assert driven.max() <= 1.5 and np.mean(driven > 1) <= 0.02

    return check
