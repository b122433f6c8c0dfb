/* The part of the OpenMP run time that every program needs, as one object. */

#include "environment.c"
#include "pool.c"
#include "calls.c"
