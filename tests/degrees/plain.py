"""Plain master equations, typed by hand for the tests. They know nothing of the rate terms."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve


def changes(gain, loss):
    """Return the matrix of a site that gains and loses links at these rates, by degree."""
    return sparse.diags_array([gain[:-1], -gain - loss, loss[1:]], offsets=[-1, 0, 1])


def stationary(born, gain, loss, renewal=1):
    matrix = renewal * sparse.eye_array(len(born)) - changes(gain, loss)
    return spsolve(matrix.tocsc(), renewal * born)


def joint_changes(gains, losses=(0, 0)):
    """Return the matrix of a site's (k_in, k_out), flattened. At the last degrees gains stop."""
    size = len(gains[0])
    up, same = sparse.eye_array(size, k=-1), sparse.eye_array(size)
    moves = [sparse.kron(up, same), sparse.kron(same, up)]
    matrix = 0
    for move, rate in zip([*moves, *(x.T for x in moves)], [*gains, *losses], strict=True):
        flow = move @ sparse.diags_array((rate * np.ones((size, size))).ravel())
        matrix = matrix + flow - sparse.diags_array(flow.sum(axis=0))
    return matrix


def joint_stationary(born, gains, losses=(0, 0), renewal=1):
    matrix = renewal * sparse.eye_array(born.size) - joint_changes(gains, losses)
    return spsolve(matrix.tocsc(), renewal * born.ravel()).reshape(born.shape)


def marginal(joint, of):
    k_in, k_out = np.indices(joint.shape)
    return np.bincount({"k_in": k_in, "k_out": k_out, "k": k_in + k_out}[of].ravel(), joint.ravel())
