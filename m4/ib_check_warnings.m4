# IB_CHECK_WARNINGS: our tables leave out the last fields of a row where those are zero. gcc 8 warns of that even if
# the row is designated, as later releases do not. Such a compiler gets the flag in EXCUSED_WARNINGS.
AC_DEFUN([IB_CHECK_WARNINGS], [
	AC_CACHE_CHECK([whether $CC takes a short row in a designated table], [ib_cv_short_rows], [
		ib_flags=$CFLAGS
		CFLAGS="$CFLAGS -Werror=missing-field-initializers"
		AC_COMPILE_IFELSE([AC_LANG_SOURCE([[struct { int first, last; } table[] = { [1] = { 1 } };]])],
			[ib_cv_short_rows=yes], [ib_cv_short_rows=no])
		CFLAGS=$ib_flags])
	AS_IF([test $ib_cv_short_rows = no], [AC_SUBST([EXCUSED_WARNINGS], [-Wno-missing-field-initializers])])
])
