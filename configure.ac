AC_PREREQ([2.69])
AC_INIT([ib-check], [0.3.0])
AC_CONFIG_SRCDIR([spank/plugin.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([autoconf.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static pic-only])

# Autoconf 2.69 has no --runstatedir.
AS_IF([test -z "$runstatedir"], [AC_SUBST([runstatedir], ['${localstatedir}/run'])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])
IB_CHECK_WARNINGS

IB_CHECK_SLURM
IB_CHECK_LIBRARY([JSON], [json-c], [json_object_new_double_s], [json-c/json.h], [libjson-c-dev], [json-c-devel])
IB_CHECK_LIBRARY([ARCHIVE], [archive], [archive_read_extract], [archive.h], [libarchive-dev], [libarchive-devel])
IB_CHECK_LIBRARY([VERBS], [ibverbs], [ibv_get_device_list], [infiniband/verbs.h], [libibverbs-dev], [rdma-core-devel])
IB_CHECK_LIBRARY([UMAD], [ibumad], [umad_init], [infiniband/umad.h], [libibumad-dev], [rdma-core-devel])
IB_CHECK_LIBRARY([MAD], [ibmad], [mad_rpc_open_port], [infiniband/mad.h], [libibmad-dev], [rdma-core-devel])
AC_CHECK_LIB([dl], [dlopen], [AC_SUBST([DL_LIBS], [-ldl])])
IB_CHECK_STOP_IF_MISSING

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
