"""The compiled loops behind `trees` and `kernels`. Closeness is (rows, factors, centres).

A row's *misses* are the factors, as bits, on which it falls outside a leaf's box. A hybrid of a row and a
background row reaches the leaf when it takes the background's misses from the row, and the row's misses
from the background. That needs the two sets to be disjoint, and then their sizes alone fix the credit.
"""

import numpy as np
from numpy.typing import NDArray

from ... import cache
from ...arrays import Floats, Ints

compiled = cache.compiled(nogil=True)
SLOTS = 4093  # A prime, for the table of the misses seen so far. A clash only repeats a little work.

vectorised = cache.compiled(nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")


@compiled
def lower_credit(
    credit: Floats,
    inputs: NDArray[np.float32],
    source: Ints,
    roots: Ints,
    feature: Ints,
    left: Ints,
    right: Ints,
    threshold: Floats,
    value: Floats,
    weights: Floats,
    levels: int,
) -> None:
    """Fills the lower triangle of `credit` (n, p, p). `inputs` is (d, n explained + b background rows)."""
    count, total, most = len(credit), inputs.shape[1], len(weights)
    misses = np.zeros((levels + 1, total), np.int64)
    path, lengths = np.zeros(most, np.int64), np.zeros(levels + 1, np.int64)
    stack = np.zeros((levels + 2, 3), np.int64)  # Node, its parent, its level.
    seen, kind = np.zeros(SLOTS, np.int64), np.zeros(total, np.int64)
    kinds, tallies = np.zeros((2, total), np.int64), np.zeros((2, total), np.int64)
    table = np.zeros((count, most * (most + 1) // 2))
    for root in roots:
        stack[0, 0], stack[0, 2], top = root, 0, 1
        while top:
            top -= 1
            node, parent, level = stack[top, 0], stack[top, 1], stack[top, 2]
            if level:
                bit = 0
                while bit < lengths[level - 1] and path[bit] != source[feature[parent]]:
                    bit += 1
                path[bit], lengths[level] = source[feature[parent]], max(lengths[level - 1], bit + 1)
                column, limit, went_left = inputs[feature[parent]], threshold[parent], node == left[parent]
                before, after = misses[level - 1], misses[level]
                for row in range(total):
                    after[row] = before[row] | (np.int64((column[row] <= limit) != went_left) << bit)
            if left[node] >= 0:
                for child in (left[node], right[node]):
                    stack[top, 0], stack[top, 1], stack[top, 2] = child, node, level + 1
                    top += 1
                continue
            others = _distinct(misses[level, count:], seen, kind, kinds[1], tallies[1])
            own = _distinct(misses[level, :count], seen, kind, kinds[0], tallies[0])
            share, length = value[node] / (total - count), lengths[level]
            live = _tabulate(table, kinds[0, :own], kinds[1, :others], tallies[1], length, share, weights)
            _look_up(credit, table, live, kind, path[:length])


@compiled
def _distinct(misses: Ints, seen: Ints, kind: Ints, kinds: Ints, tallies: Ints) -> int:
    """Lists the distinct misses in `kinds`, with their `tallies` and each row's `kind`. Says how many."""
    found = 0
    for row in range(len(misses)):
        slot = np.uint64(misses[row]) % np.uint64(SLOTS)
        index = seen[slot]
        if index >= found or kinds[index] != misses[row]:
            index = seen[slot] = found
            kinds[index], tallies[index] = misses[row], 0
            found += 1
        kind[row] = index
        tallies[index] += 1
    return found


@compiled
def _bits(mask: int, positions: Ints, length: int) -> int:
    """Lists the set bits in `positions`, and says how many there are."""
    found = 0
    for bit in range(length):
        positions[found] = bit
        found += (mask >> bit) & 1
    return found


@compiled
def _tabulate(
    table: Floats, own: Ints, others: Ints, tallies: Ints, length: int, share: float, weights: Floats
) -> NDArray[np.bool_]:
    """One leaf's credit for each kind of row, as a packed lower triangle. Says which kinds get any."""
    live, crossed = np.zeros(len(own), np.bool_), np.zeros(length + 1)
    needs, sizes = np.zeros((len(others), length + 1), np.int64), np.zeros(len(others), np.int64)
    bars, partners = np.zeros(length + 1, np.int64), np.zeros(len(others) + 1, np.int64)
    for other in range(len(others)):
        sizes[other] = _bits(others[other], needs[other], length)
    for kind in range(len(own)):
        found = 0
        for other in range(len(others)):
            partners[found] = other
            found += (own[kind] & others[other]) == 0
        if not found:
            continue
        live[kind], barred, alone, paired = True, _bits(own[kind], bars, length), 0.0, 0.0
        for entry in range(length * (length + 1) // 2):
            table[kind, entry] = 0.0
        for i in range(length):
            crossed[i] = 0.0
        for partner in range(found):
            other = partners[partner]
            needed, worth = sizes[other], share * tallies[other]
            players = needed + barred
            alone -= worth * weights[players, needed]
            paired += worth * weights[players - 1, needed] / 2
            single = worth * weights[players, needed - 1]
            across = worth * weights[players - 1, needed - 1] / 2
            within = worth * weights[players - 1, needed - 2] / 2
            for a in range(needed):
                i = needs[other, a]
                table[kind, i * (i + 3) // 2] += single
                crossed[i] -= across
                for b in range(a):
                    table[kind, i * (i + 1) // 2 + needs[other, b]] += within
        for a in range(barred):
            i = bars[a]
            for j in range(length):
                table[kind, max(i, j) * (max(i, j) + 1) // 2 + min(i, j)] += crossed[j]
            table[kind, i * (i + 3) // 2] = alone
            for b in range(a):
                table[kind, i * (i + 1) // 2 + bars[b]] = paired
    return live


@compiled
def _look_up(credit: Floats, table: Floats, live: NDArray[np.bool_], kind: Ints, path: Ints) -> None:
    factors, entries = credit.shape[1], len(path) * (len(path) + 1) // 2
    flat, places = credit.reshape(len(credit), factors * factors), np.zeros(entries, np.uint64)
    for i in range(len(path)):
        for j in range(i + 1):
            places[i * (i + 1) // 2 + j] = max(path[i], path[j]) * factors + min(path[i], path[j])
    for row in range(len(credit)):
        if live[kind[row]]:
            target, added = flat[row], table[kind[row]]
            for entry in range(entries):
                target[places[entry]] += added[entry]


@vectorised
def _fill_products(products: Floats, closeness: Floats) -> None:
    """Row S of `products` becomes the product over the factors in S. Row 0 holds ones already."""
    for factor in range(len(closeness)):
        for coalition in range(1 << factor):
            without, grown = products[coalition], products[coalition + (1 << factor)]
            for centre in range(len(grown)):
                grown[centre] = without[centre] * closeness[factor, centre]


@vectorised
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


@vectorised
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


@vectorised
def _add(total: Floats, more: Floats) -> None:
    for i in range(len(total)):
        for j in range(i):
            total[i, j] += more[i, j]
