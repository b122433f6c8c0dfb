#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(test) ((test) ? (void)0 : (printf("%s:%d: %s\n", __FILE__, __LINE__, #test), exit(1)))
