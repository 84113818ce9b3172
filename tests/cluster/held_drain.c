/* Preloaded, it makes the file "held" before a node is changed, and then waits for the file "go". */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <fcntl.h>
#include <slurm/slurm.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

int slurm_update_node(update_node_msg_t *update)
{
	close(creat("held", 0644));
	while (access("go", F_OK) < 0)
		usleep(10000);
	return REAL(slurm_update_node)(update);
}
