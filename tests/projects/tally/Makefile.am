AM_CPPFLAGS = -I$(srcdir)/include

lib_LTLIBRARIES = libcounting.la
libcounting_la_SOURCES = src/tally.c
libcounting_la_LDFLAGS = -version-info 1:0:0 -export-symbols-regex '^tally_'

bin_PROGRAMS = tally
tally_SOURCES = src/main.c
tally_LDADD = libcounting.la
tally_LDFLAGS = -pthread
