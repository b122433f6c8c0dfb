/* Nothing but a macro: a build must still notice when it changes. */
#define SCALE 1
