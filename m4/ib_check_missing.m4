# IB_CHECK_MISSING(WHAT, DEBIAN-PACKAGE, RPM-PACKAGE): notes a missing dependency, so that all are named at once.
AC_DEFUN([IB_CHECK_MISSING], [ib_missing="$ib_missing
  $1: install $2 (Debian, Ubuntu) or $3 (RPM systems)"])

# IB_CHECK_STOP_IF_MISSING: ends configure if any was noted.
AC_DEFUN([IB_CHECK_STOP_IF_MISSING], [
	AS_IF([test -n "$ib_missing"], [AC_MSG_ERROR([these are missing:$ib_missing])])
])

# IB_CHECK_LIBRARY(VARIABLE, LIBRARY, FUNCTION, HEADER, DEBIAN-PACKAGE, RPM-PACKAGE): sets VARIABLE_LIBS.
AC_DEFUN([IB_CHECK_LIBRARY], [
	AC_SUBST([$1_LIBS], [])
	AC_CHECK_HEADER([$4], [AC_CHECK_LIB([$2], [$3], [$1_LIBS=-l$2])])
	AS_IF([test -z "$$1_LIBS"], [IB_CHECK_MISSING([lib$2], [$5], [$6])])
])
