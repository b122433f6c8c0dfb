AC_INIT([tally], [1.0])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
LT_INIT
AC_CHECK_HEADERS([unistd.h no_such_header.h])
AC_CHECK_FUNCS([strnlen no_such_function])
AC_CHECK_DECL([strchr], [], [AC_MSG_ERROR([strchr is declared])])
AC_CHECK_DECL([no_such_function], [AC_MSG_ERROR([no_such_function is not declared])])
AC_CHECK_SIZEOF([long])
AC_SEARCH_LIBS([pow], [m])
AC_C_BIGENDIAN([AC_MSG_ERROR([this machine is little-endian])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
