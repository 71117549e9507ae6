"""A person's limbs from the shape of a hierarchy, whatever its bones are called."""

from itertools import combinations

import numpy as np

from mocap2e1.mocap.rotations import dot, length, normalized
from mocap2e1.mocap.skeleton.proportions import HEAD_ABOVE, LIMBS, distance, handedness, is_limb
from mocap2e1.mocap.take import Rig
from mocap2e1.units import Floats

_ARM = np.array([0.345, 0.305])  # an upper arm and a forearm, as shares of a leg
_MOST_BRANCHES, _MOST_LINKS = 8, 12  # that are searched at one bone, and along one limb

_Chain = list[int]


class Tree:
    """A rig with the lengths of its bones, from a sample (F, bones, 3) of its poses."""

    def __init__(self, rig: Rig, poses: Floats) -> None:
        self.rig, self.paths = rig, poses.swapaxes(0, 1)
        parents = np.array(rig.parents)
        lengths = length(self.paths - self.paths[parents]) * (parents >= 0)[:, None]
        self.lengths = np.median(lengths, axis=1)
        self.reach = self.lengths.copy()  # from a bone's parent to its farthest tip
        for bone in reversed(range(len(parents))):
            self.reach[bone] += max(self.reach[rig.children[bone]], default=0)

    def branches(self, bone: int) -> list[int]:
        """Return a bone's children, those that reach farthest first."""
        return sorted(self.rig.children[bone], key=lambda child: -self.reach[child])

    def chain(self, bone: int) -> _Chain:
        """Return the bones from `bone` to its farthest tip."""
        chain = [bone]
        while branches := self.branches(chain[-1]):
            chain.append(branches[0])
        return chain


def find_limbs(tree: Tree, bones: list[int]) -> dict[str, int]:
    """Return the bones of `LIMB_JOINTS` and the head, or nothing without two pairs of limbs.

    Legs are the longest pair of mirrored chains, and arms the next. Knees tell left from right.
    """
    pairs = [pair for bone in bones for pair in _mirrored_chains(tree, bone)]
    pairs.sort(key=lambda pair: -_span(tree, _longest_limb(tree, pair[0])))
    legs = pairs[0] if pairs else ([], [])
    arms = next(
        (pair for pair in pairs if {*pair[0], *pair[1]}.isdisjoint(legs[0] + legs[1])), None
    )
    if arms is None:
        return {}
    limbs = {"leg": [_longest_limb(tree, chain) for chain in legs]}
    limbs["arm"] = [_likeliest_arm(tree, chain, _span(tree, limbs["leg"][0])) for chain in arms]
    hips, shoulders = ([tree.paths[limb[0]] for limb in limbs[kind]] for kind in ("leg", "arm"))
    if dot(hips[0] - hips[1], shoulders[0] - shoulders[1]).mean() < 0:
        limbs["arm"].reverse()
    tips = {"l_toe": legs[0][-1], "r_toe": legs[1][-1]}
    at = {joint: tree.paths[bone] for joint, bone in (_named(limbs, "lr") | tips).items()}
    return _named(limbs, "lr" if handedness(at) >= 0 else "rl") | _head(tree, arms, legs)


def _mirrored_chains(tree: Tree, bone: int) -> list[tuple[_Chain, _Chain]]:
    """Return the pairs of chains from one bone that match link by link, and could be limbs."""
    branches = tree.branches(bone)[:_MOST_BRANCHES]
    if len(branches) < 2:
        return []
    pairs = []
    for a, b in combinations([_links(tree, branch) for branch in branches], 2):
        count = min(len(a), len(b), 4)
        unlike = np.abs(tree.lengths[a[:count]] - tree.lengths[b[:count]]).sum()
        alike = count >= 3 and unlike < 0.12 * tree.lengths[a[:count]].sum()
        if alike and _limbs(tree, a) and _limbs(tree, b):
            pairs.append((a, b))
    return pairs


def _links(tree: Tree, branch: int) -> _Chain:
    """Return a chain without the bones that lie on their parents."""
    chain = tree.chain(branch)
    return [bone for bone in chain if tree.lengths[bone] > 1e-3 * tree.reach[branch]][:_MOST_LINKS]


def _is_straight(tree: Tree, bones: _Chain) -> bool:
    """Tell whether bones always lie on one line, as those that only twist do."""
    directions = normalized(np.diff(tree.paths[bones], axis=0))
    return bool((dot(directions, directions[0]) > np.cos(np.radians(4))).all())


def _limbs(tree: Tree, chain: _Chain) -> list[_Chain]:
    """Return the triples along a chain that could be a limb's three joints."""
    spans = [
        (start, stop)
        for start, stop in combinations(range(len(chain)), 2)
        if stop == start + 1 or (stop < start + 4 and _is_straight(tree, chain[start : stop + 1]))
    ]
    triples = [[chain[a], chain[b], chain[d]] for a, b in spans for c, d in spans if b == c]
    return [triple for triple in triples if is_limb(*tree.paths[triple])]


def _lengths(tree: Tree, limb: _Chain) -> Floats:
    root, middle, end = tree.paths[limb]
    return np.array([distance(root, middle), distance(middle, end)])


def _span(tree: Tree, limb: _Chain) -> float:
    return float(_lengths(tree, limb).sum())


def _longest_limb(tree: Tree, chain: _Chain) -> _Chain:
    """Return the limb whose shorter bone is longest, of those that bend if any does."""
    return max(
        _limbs(tree, chain),
        key=lambda limb: _lengths(tree, limb).min() * (0.6 if _is_straight(tree, limb) else 1),
    )


def _likeliest_arm(tree: Tree, chain: _Chain, leg: float) -> _Chain:
    def misfit(limb: _Chain) -> float:
        wrist = chain.index(limb[2])
        only_twists = limb[2] != chain[-1] and _is_straight(tree, chain[wrist - 1 : wrist + 2])
        unusual = np.abs(np.log(_lengths(tree, limb) / (_ARM * leg))).sum()
        return float(unusual + 0.15 * only_twists + 0.15 * _is_straight(tree, limb))

    return min(_limbs(tree, chain), key=misfit)


def _named(limbs: dict[str, list[_Chain]], sides: str) -> dict[str, int]:
    return {
        f"{side}_{joint}": bone
        for kind, pair in limbs.items()
        for side, limb in zip(sides, pair, strict=True)
        for joint, bone in zip(LIMBS[kind], limb, strict=True)
    }


def _head(tree: Tree, arms: tuple[_Chain, _Chain], legs: tuple[_Chain, _Chain]) -> dict[str, int]:
    """Return the head: on the branch between the arms, the bone that lies where heads do."""
    lines = [tree.rig.lineage(chain[0]) for chain in (*arms, *legs)]
    chest = [a for a, b in zip(lines[0], lines[1], strict=False) if a == b][-1]
    taken = {bone for line in lines for bone in line}
    necks = [branch for branch in tree.branches(chest) if branch not in taken]
    if not necks:
        return {}
    leg = _span(tree, _longest_limb(tree, legs[0]))
    hips = tree.paths[[_longest_limb(tree, chain)[0] for chain in legs]].mean(axis=0)
    shoulders = tree.paths[[_likeliest_arm(tree, chain, leg)[0] for chain in arms]].mean(axis=0)
    usual = distance(hips, shoulders) + HEAD_ABOVE * leg
    chain = tree.chain(necks[0])
    return {"head": min(chain, key=lambda b: abs(distance(tree.paths[b], hips) - usual))}
