// Gives consecutive places to some of a workgroup's invocations. The whole workgroup makes each call.

shared uint shared_places;
uint places;

void begin_places() {
    places = 0u;
    if (gl_NumSubgroups > 1u) {
        shared_places = 0u;
        barrier();
    }
}

uint take_place(bool wanted) {
    uvec4 ballot = subgroupBallot(wanted);
    uint first = places;
    places += subgroupBallotBitCount(ballot);
    if (gl_NumSubgroups > 1u) {
        if (subgroupElect()) first = atomicAdd(shared_places, subgroupBallotBitCount(ballot));
        first = subgroupBroadcastFirst(first);
    }
    return first + subgroupBallotExclusiveBitCount(ballot);
}

// How many were taken. It is also a barrier.
uint end_places() {
    barrier();
    return gl_NumSubgroups > 1u ? shared_places : places;
}
