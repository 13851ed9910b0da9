// Lets a peer.cu say what it is. ./grade bench finds the text in the compiled file, so it names
// what was really built, whichever CUB the compiler found.
#ifndef WARPLAB_PEER_H
#define WARPLAB_PEER_H

#define PEER_TEXT(number) #number

// `cub_version` is CUB_VERSION, or 0 for a peer that does not use CUB.
#define PEER(task, cub_version, description)                                                       \
    extern "C" const char peer_of_##task[] =                                                       \
        "warplab peer of " #task ": " PEER_TEXT(cub_version) " " description

#endif
