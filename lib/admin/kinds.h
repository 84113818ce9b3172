/*
 * Tells a node that has lost something from a node of another kind. The evidence is its name, its cards, its own
 * findings, how much it lacks, and how many nodes lack the same.
 */
#pragma once

#include "admin/survey.h"

/* Reorders the nodes, and sets each one's `standard` and `better`. */
int kinds_settle(struct survey *survey, struct error *error);
