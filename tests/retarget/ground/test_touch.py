import pytest

from mocap2e1.contacts import SITES
from mocap2e1.retarget.ground import GroundError, find_stretches
from mocap2e1.retarget.ground.touch import find_contacts
from mocap2e1.terrain import Solid, Terrain


def sites(contacts, frame):
    return {site for site in SITES if contacts.site(site)[frame]}


def box(height):
    """The box that `Puppet.cross` steps on."""
    return Terrain((Solid.block((2.4, 0), (0.7, 1, height)),))


def test_a_foot_touches_while_it_is_planted_and_not_in_swing(puppet):
    contacts = find_contacts(puppet().walk(4).motion(), Terrain())
    assert sites(contacts, 10) == {"l_heel", "l_toe", "r_heel", "r_toe"}
    assert sites(contacts, 38) == {"r_heel", "r_toe"}
    assert sites(contacts, 68) == {"l_heel", "l_toe"}
    assert contacts.touching.any(axis=1).all()


def test_nothing_touches_in_flight(puppet):
    touching = find_contacts(puppet().jump(1).motion(), Terrain()).touching.any(axis=1)
    assert not touching[48:82].any()
    assert touching[:45].all() and touching[85:].all()


def test_hands_and_knees_touch_on_all_fours(puppet):
    reach = (0.7, 0, -0.77)
    person = puppet().move(1, pelvis=(0.45, 0, -0.45), l_hand=reach, r_hand=reach).wait(1)
    assert sites(find_contacts(person.motion(), Terrain()), -1) >= {
        "l_hand",
        "r_hand",
        "l_knee",
        "r_knee",
    }


def test_a_hand_that_hangs_beside_a_wall_does_not_touch(puppet):
    wall = Terrain((Solid.block((0, 0.8), (2, 1, 1.5)),))
    assert not find_contacts(puppet().motion(), wall).site("l_hand").any()


def test_a_given_terrain_is_kept_and_the_feet_are_put_on_it(puppet):
    terrain = box(0.48)
    (stretch,) = find_stretches(puppet().cross(0.4).motion(drift=0.01), terrain)
    assert stretch.terrain is terrain
    assert stretch.contacts.site("r_toe")[160]
    assert stretch.human.joint("r_toe")[[10, 160, 260], 2] == pytest.approx(
        [0.03, 0.51, 0.03], abs=0.025
    )


@pytest.mark.parametrize(("height", "words"), [(0.1, "0.30 m above"), (0.9, "below")])
def test_a_terrain_that_does_not_fit_is_refused_with_the_time(puppet, height, words):
    with pytest.raises(GroundError, match=f"at 2.8 s a foot stands .*{words}"):
        find_stretches(puppet().cross(0.4).motion(), box(height))
