/*
 * What a step's command line and its scripts suggest. Each is a guess from their words, so it may keep a variable
 * out or bring a warning, but never refuses a step.
 */
#pragma once

#include "model/variable.h"

/* Programs by name, without folder or suffix. */
#define SHELLS "sh,bash,dash,ksh,zsh,csh,tcsh,fish"
#define MPI_LAUNCHERS "mpirun,mpiexec,orterun,prterun,oshrun"

/* Flags only: settings/answer.c checks it byte by byte. */
struct script {
	bool is_absent;	     /* the step runs one compiled program, so nothing changes before that starts */
	bool names_launcher; /* such as mpirun */
	bool raises_memlock;
	bool enters_container;
	bool changes_libraries; /* with a module, a sourced file or a variable */
	bool sets_conflict[VAR_COUNT];
};
