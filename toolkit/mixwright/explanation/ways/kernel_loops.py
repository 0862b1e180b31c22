"""The compiled loops behind `kernels`. Closeness is (rows, factors, centres)."""

import numpy as np
from numba import njit

from ...arrays import Floats

compiled = njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")


@compiled
def _fill_products(products: Floats, closeness: Floats) -> None:
    """Row S of `products` becomes the product over the factors in S. Row 0 holds ones already."""
    for factor in range(len(closeness)):
        for coalition in range(1 << factor):
            without, grown = products[coalition], products[coalition + (1 << factor)]
            for centre in range(len(grown)):
                grown[centre] = without[centre] * closeness[factor, centre]


@compiled
def coalition_values(rows: Floats, absent: Floats) -> Floats:
    """(n, 2ᵖ). `absent` (2ᵖ, centres) is the weighted mean product over the factors outside a coalition."""
    count, factors, centres = rows.shape
    half = factors // 2
    low, high = np.ones((1 << half, centres)), np.ones((1 << (factors - half), centres))
    table = np.empty((count, len(absent)))
    for row in range(count):
        _fill_products(low, rows[row, :half])
        _fill_products(high, rows[row, half:])
        for coalition in range(len(absent)):
            first, second, rest = low[coalition & (len(low) - 1)], high[coalition >> half], absent[coalition]
            total = 0.0
            for centre in range(centres):
                total += first[centre] * second[centre] * rest[centre]
            table[row, coalition] = total
    return table


@compiled
def integrated_credit(
    rows: Floats, background: Floats, weights: Floats, nodes: Floats, shares: Floats
) -> Floats:
    """(n, p, p). With uⱼ = t aⱼ + (1 − t) bⱼ and rⱼ = (aⱼ − bⱼ) / uⱼ, a factor's SHAP value is ∫ rᵢ Πu dt
    and a pair's interaction index is ∫ rᵢ rⱼ Πu dt, over 0 ≤ t ≤ 1.
    """
    count, factors, centres = rows.shape
    credit = np.empty((count, factors, factors))
    product, ratios, weighted = np.empty(centres), np.empty((factors, centres)), np.empty((factors, centres))
    for row in range(count):
        values, pairs = np.zeros(factors), np.zeros((factors, factors))
        for other in range(len(background)):
            for node in range(len(nodes)):
                t, share = nodes[node], shares[node] / len(background)
                for centre in range(centres):
                    product[centre] = share * weights[centre]
                for i in range(factors):
                    a, b, ratio = rows[row, i], background[other, i], ratios[i]
                    for centre in range(centres):
                        mixed = t * a[centre] + (1 - t) * b[centre]
                        product[centre] *= mixed
                        ratio[centre] = (a[centre] - b[centre]) / mixed
                for i in range(factors):
                    total, ratio, scaled = 0.0, ratios[i], weighted[i]
                    for centre in range(centres):
                        scaled[centre] = ratio[centre] * product[centre]
                        total += scaled[centre]
                    values[i] += total
                _add(pairs, np.dot(weighted, ratios.T))
        for i in range(factors):
            for j in range(i):
                credit[row, i, j] = credit[row, j, i] = pairs[i, j] / 2
            credit[row, i, i] = values[i]
    return credit


@compiled
def _add(total: Floats, more: Floats) -> None:
    for i in range(len(total)):
        for j in range(i):
            total[i, j] += more[i, j]
