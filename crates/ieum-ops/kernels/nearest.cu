// Nearest neighbours within a block of queries.
#include "common.cuh"

enum Metric : u32 { L2, L1 };

KERNEL manhattan_costs(u32 pairs, u32 key_count, u32 width, In queries, In keys, Out costs) {
    PIECE(pair, pairs);
    const float *query = queries + pair / key_count * width, *key = keys + pair % key_count * width;
    float sum = 0;
    FOR_LANES(c, 0, width) sum += fabsf(query[c] - key[c]);
    sum = warp_sum(sum);
    if (LANE == 0) costs[pair] = sum;
}

struct Candidate {
    float cost;
    u32 key;
};

HELPER bool before(Candidate a, Candidate b) {
    return a.cost < b.cost || (a.cost == b.cost && a.key < b.key);
}

HELPER float infinity() { return __uint_as_float(0x7f800000u); }

HELPER Candidate warp_first(Candidate own) {
    for (u32 step = WARP / 2; step > 0; step /= 2) {
        const Candidate other = {__shfl_xor_sync(ALL_LANES, own.cost, step),
                                 __shfl_xor_sync(ALL_LANES, own.key, step)};
        if (before(other, own)) own = other;
    }
    return own;
}

// The first candidate after `last` among the keys from `first` up to `end`.
HELPER Candidate first_after(Candidate last, const float* costs, size_t first, size_t end) {
    Candidate next = {infinity(), ALL_LANES};
    FOR_LANES(key, first, end) {
        const Candidate own = {costs[key], (u32)key};
        if (before(last, own) && before(own, next)) next = own;
    }
    return warp_first(next);
}

// A tournament: each lane holds the leader of one part of the keys, and a round reads only the
// part whose leader won. It writes a distance and the bits of the key's number. A Euclidean cost
// is half the squared distance, less half the query's square.
KERNEL select_nearest(u32 count, u32 key_count, u32 width, u32 k, u32 metric, In queries, In,
                      In costs, Out best) {
    PIECE(query, count);
    const float square = warp_dot(queries + query * width, queries + query * width, width);
    const size_t size = (key_count + WARP - 1) / WARP;
    Candidate leader = {infinity(), ALL_LANES};
    const auto lead = [&](size_t part, Candidate last) {
        const float* own = costs + query * key_count;
        const Candidate next = first_after(last, own, part * size, end_of(part, size, key_count));
        if (LANE == part) leader = next;
    };
    for (size_t part = 0; part * size < key_count; part++) lead(part, {-infinity(), 0});
    for (u32 round = 0; round < k; round++) {
        const Candidate winner = warp_first(leader);
        if (LANE == 0) {
            float* out = best + (query * k + round) * 2;
            out[0] = metric == L1 ? winner.cost : sqrtf(fmaxf(square + 2 * winner.cost, 0));
            out[1] = __uint_as_float(winner.key);
        }
        if (winner.key != ALL_LANES) lead(winner.key / size, winner);
    }
}
