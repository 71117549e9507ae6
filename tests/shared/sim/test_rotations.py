import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from mocap2e1.sim import rotations
from mocap2e1.sim.state import as_tensor

turns = st.integers(0, 10**6).map(lambda seed: Rotation.random(4, rng=seed))


def quats(turn):
    return as_tensor(turn.as_quat(scalar_first=True))


@given(turns, turns)
def test_products_and_matrices_agree_with_scipy(a, b):
    product = rotations.matrix(rotations.multiply(quats(a), quats(b)))
    np.testing.assert_allclose(product, (a * b).as_matrix(), atol=1e-5)
    vector = np.array([1.0, -2.0, 0.5])
    turned = rotations.rotate(quats(a), as_tensor(vector))
    np.testing.assert_allclose(turned, a.apply(vector), atol=1e-5)


@given(turns, st.sampled_from([1, -1]))
def test_a_small_turn_is_its_rotation_vector_whatever_the_quaternions_sign(start, sign):
    vector = np.array([0.02, -0.03, 0.01])
    end = sign * quats(Rotation.from_rotvec(vector) * start)
    np.testing.assert_allclose(rotations.turn_between(quats(start), end), [vector] * 4, atol=1e-5)


@given(st.floats(-3, 3), st.floats(-2.5, 2.5))
def test_heading_survives_leaning_past_the_horizontal(heading, lean):
    quat = quats(Rotation.from_euler("yz", [[lean, heading]]))
    ahead = torch.tensor([[[np.cos(heading), np.sin(heading), 0]]], dtype=torch.float32)
    np.testing.assert_allclose(rotations.in_heading_axes(quat, ahead), [[[1, 0, 0]]], atol=1e-5)
