/* A ping-pong's result, for people and as JSON. */
#pragma once

#include "cli/pingpong/pingpong.h"
#include "output/paint.h"

void output_table(const struct pingpong *pingpong, const struct painter *painter);
void output_json(const struct pingpong *pingpong, FILE *out);
