#include "util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int error_set(struct error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	return -1;
}

int error_system(struct error *error, const char *action, const char *object)
{
	int cause = errno;

	error_set(error, "cannot %s \"%s\": %s", action, object, strerror(cause));
	errno = cause;
	return -1;
}
