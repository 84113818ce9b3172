/*
 * What a step's command line and its scripts suggest. Each is a guess from their words, so it may keep a variable
 * out or bring a warning, but never refuses a step.
 */
#pragma once

#include "model/variable.h"

/* Programs by name, without folder or suffix. */
#define SHELLS "sh,bash,dash,ksh,zsh,csh,tcsh,fish"
#define MPI_LAUNCHERS "mpirun,mpiexec,orterun,prterun,oshrun"

/* In the step that mpirun starts for its daemons, this variable holds mpirun's own command line. */
#define LAUNCHER_VARIABLE "IB_CHECK_LAUNCHER"

/* Until the step's files have been searched, this one holds the value of pyxis's --container-mounts. */
#define MOUNTS_VARIABLE "IB_CHECK_MOUNTS"

/* Flags only: settings/job_files.c checks it byte by byte. */
struct script {
	bool is_absent;	     /* the step runs one compiled program, so nothing changes before that starts */
	bool names_launcher; /* such as mpirun */
	bool names_ssh;
	bool raises_memlock;
	bool enters_container;
	bool cleans_environment;       /* for that container, as with Apptainer's --cleanenv */
	bool changes_libraries;	       /* with a module, a sourced file or a variable */
	bool assigns[VAR_COUNT];       /* it, or a file that it leads the library to, gives the variable a value */
	bool sets_conflict[VAR_COUNT]; /* it sets, or may set, something that conflicts with that list of ours */
};
