// The keeper's second part, which runs within a confinement.
#ifndef WARPLAB_INSIDE_H
#define WARPLAB_INSIDE_H

// `arguments` are those after KEEPER_INSIDE. Returns an exit status.
int inside_main(char **arguments);

#endif
