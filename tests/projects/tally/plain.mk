# By hand, with make's built-in rules.
# distcc preprocesses without -o, so the rule needs its file and its target named.
CPPFLAGS += -I. -Iinclude -MMD -MP -MF $(@:.o=.d) -MT $@

tally: src/main.o libtally.a
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ src/main.o -L. -ltally -lm

libtally.a: src/tally.o
	$(AR) rcs $@ $^

src/tally.o: config.h

config.h:
	printf '#define %s\n' 'HAVE_UNISTD_H 1' 'HAVE_STRNLEN 1' 'SIZEOF_LONG __SIZEOF_LONG__' > $@

-include src/*.d
