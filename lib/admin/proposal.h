#pragma once

#include <stdio.h>

#include "admin/survey.h"

/* Prints config lines for a survey that kinds_settle() has been through, with the odd nodes named in comments. */
int proposal_print(const struct survey *survey, FILE *out, struct error *error);
