"""Greedy searches, which take one step at a time in every fit at once."""

import numpy as np

from ..core.arrays import Floats, Ints, Mask
from .binned import grouped, members
from .constraints import Constraints, reachable
from .score import LINE, OMITTED, Score

TABU_LENGTH = 10
# Each fit has its own faint preference for each arrow, so that chance and not position breaks ties.
TIE_BREAK, MIN_GAIN = 1e-6, 1e-4
REVERSE = 3  # the move after the three forms


def climb(
    score: Score,
    constraints: Constraints,
    rng: np.random.Generator,
    *,
    patience: int = 0,
    among: Mask | None = None,
) -> Mask:
    """Add, remove or reverse the arrow that helps most, until none does. Return [fit, from, to].

    With ``patience`` this is tabu search: it takes that many steps more, never to a graph just
    seen, and keeps the best. ``among`` marks the pairs that each fit may join.
    """
    shape = (score.n_fits, *constraints.allowed.shape)
    richest = score.richest * (np.ones(shape, dtype=bool) if among is None else among)
    arrows = np.zeros(shape, dtype=bool)
    for group in constraints.groups():
        required = constraints.required[:, group]
        arrows[..., group] = _climb(score, group, richest[..., group], required, patience, rng)
    return arrows


def _climb(
    score: Score,
    group: Ints,
    richest: Ints,
    required: Mask,
    patience: int,
    rng: np.random.Generator,
) -> Mask:
    """Arrays are indexed [fit, parent, child in the group, form or move]."""
    forms = np.broadcast_to(LINE * required, richest.shape).copy()
    best, gains = forms.copy(), np.zeros((*forms.shape, 3))
    each_form = np.arange(3)
    in_range = (each_form <= richest[..., None]) & (each_form >= required[..., None])
    tie_break = rng.uniform(0, TIE_BREAK, richest.shape)
    # A graph's signature is the sum of a random number for each of its arrows.
    signs = rng.integers(2**48, size=(*required.shape, 3))
    recent = np.zeros((score.n_fits, max(patience, 1)), dtype=np.int64)
    below_best, stale = np.zeros(score.n_fits), np.zeros(score.n_fits, dtype=np.intp)
    position = np.zeros(len(required), dtype=np.intp)
    position[group] = np.arange(len(group))

    def rescore(fits: Ints, children: Ints) -> None:
        now, wanted = forms[fits, :, children], richest[fits, :, children] > OMITTED
        gains[fits, :, children] = score.gains(fits, group[children], now, wanted)

    fits = np.arange(score.n_fits)
    for member in range(len(group)):
        rescore(fits, np.full(score.n_fits, member))
    while fits.size:
        now = forms[fits]
        moves: Floats = _moves(now, np.where(in_range[fits], gains[fits], -np.inf), group)
        moves += tie_break[fits, ..., None]
        cases, moves = np.arange(len(fits)), moves.reshape(len(fits), -1)
        undecided, chosen = cases, np.zeros(len(fits), dtype=np.intp)
        while undecided.size:  # take the best move that is not to a recent graph
            chosen[undecided] = moves[undecided].argmax(axis=1)
            parent, child, move = np.unravel_index(chosen, (*required.shape, 4))
            flips, after = move == REVERSE, now.copy()
            after[cases, parent, child] = np.where(flips, OMITTED, move)
            after[cases[flips], group[child[flips]], position[parent[flips]]] = LINE
            seen = (_signature(after[undecided], signs)[:, None] == recent[fits[undecided]]).any(1)
            undecided = undecided[seen & (moves[undecided, chosen[undecided]] > -np.inf)]
            moves[undecided, chosen[undecided]] = -np.inf

        gain = moves[cases, chosen]
        improves = gain > below_best[fits] + MIN_GAIN
        best[fits[improves]] = after[improves]
        below_best[fits] = np.where(improves, 0, below_best[fits] - gain)
        stale[fits] = np.where(improves, 0, stale[fits] + 1)
        recent[fits] = np.column_stack([_signature(now, signs), recent[fits, :-1]])
        forms[fits] = after
        goes_on = (gain > -np.inf) & (stale[fits] <= patience)
        flips &= goes_on
        if goes_on.any():
            rescore(
                np.concatenate([fits[goes_on], fits[flips]]),
                np.concatenate([child[goes_on], position[parent[flips]]]),
            )
        fits = fits[goes_on]
    return best > OMITTED


def _moves(forms: Ints, gains: Floats, group: Ints) -> Floats:
    """Return the gain from each change of form and from reversal, or -inf if it is not lawful."""
    moves = np.full((*forms.shape, 4), -np.inf)
    moves[..., :REVERSE] = np.where(forms[..., None] == np.arange(3), -np.inf, gains)
    inside, arrows = moves[:, group], forms[:, group] > OMITTED
    reaches = reachable(arrows)
    other_path = arrows.astype(np.float32) @ reaches.astype(np.float32) > 0
    flipped = inside[..., OMITTED] + inside[..., LINE].swapaxes(1, 2)
    inside[reaches.swapaxes(1, 2)] = -np.inf
    inside[..., REVERSE] = np.where(arrows & ~other_path, flipped, -np.inf)
    moves[:, group] = inside
    return moves


def _signature(forms: Ints, signs: Ints) -> Ints:
    return signs[(*np.indices(signs.shape[:2]), forms)].sum(axis=(1, 2))


def max_min_neighbours(score: Score, constraints: Constraints, alpha: float) -> Mask:
    """Mark [fit, a, b] where each chooses the other as a neighbour, by tests alone.

    This is the first phase of MMHC (Tsamardinos, Brown and Aliferis 2006).
    """
    possible = constraints.allowed | constraints.allowed.T
    forced = constraints.required | constraints.required.T
    chosen = np.stack(
        [_neighbours(score, v, possible[v], forced[v], alpha) for v in range(len(possible))], axis=1
    )
    return chosen & chosen.swapaxes(1, 2)


def _neighbours(score: Score, target: int, possible: Mask, forced: Mask, alpha: float) -> Mask:
    # The largest p-value of each variable, given any subset of those chosen so far.
    weakest = np.tile(np.where(possible & ~forced, 0.0, 1.0), (score.n_fits, 1))
    chosen = np.tile(forced, (score.n_fits, 1))
    subsets = np.zeros((score.n_fits, 1), dtype=np.intp)
    for v in np.flatnonzero(forced).tolist():
        subsets = np.hstack([subsets, subsets | 1 << v])

    fits, untested = np.arange(score.n_fits), subsets
    while fits.size:
        for subset, cells in grouped(untested.ravel()):
            asking, given = fits[cells // untested.shape[1]], members(subset)
            alive = weakest[asking] <= alpha
            for v in {*np.flatnonzero(alive.any(axis=0)).tolist()} - {*given}:
                own = asking[alive[:, v]]
                weakest[own, v] = np.maximum(weakest[own, v], score.p_values(v, target, given, own))
        waiting = np.where(chosen[fits], np.inf, weakest[fits])
        goes_on = waiting.min(axis=1) <= alpha
        fits, subsets, new = fits[goes_on], subsets[goes_on], waiting.argmin(axis=1)[goes_on]
        chosen[fits, new] = True
        untested = subsets | 1 << new[:, None]
        subsets = np.hstack([subsets, untested])
    # Those chosen early were tested against the later ones too, which is the backward phase.
    return forced | chosen & (weakest <= alpha)
