"""Kernels. Each gives the matrix of K(aᵢ, bⱼ) for two arrays with one sample a row."""

import numpy as np

from optreport.arrays import Array


def gaussian_kernel(a: Array, b: Array, sigma: float) -> Array:
    """exp(−‖a − b‖² / (2σ²)), built in place so that it takes one matrix of memory."""
    centre = b.mean(axis=0)  # far from the origin the expansion of ‖a − b‖² would cancel
    a, b = (a - centre) / sigma, (b - centre) / sigma
    left = np.column_stack([a, -0.5 * np.sum(a * a, axis=1), np.ones(len(a))])
    right = np.column_stack([b, np.ones(len(b)), -0.5 * np.sum(b * b, axis=1)])
    exponent = left @ right.T
    # The floor keeps out subnormal numbers, which slow every later product.
    return np.exp(np.clip(exponent, -300, 0, out=exponent), out=exponent)


def polynomial_kernel(a: Array, b: Array, degree: int, offset: float = 1.0) -> Array:
    """(aᵀb + offset)^degree"""
    return (a @ b.T + offset) ** degree


def linear_kernel(a: Array, b: Array) -> Array:
    """aᵀb"""
    return a @ b.T
