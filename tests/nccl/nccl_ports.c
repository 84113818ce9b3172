/*
 * Has the real NCCL at LIBRARY choose its ports, and log them. That needs no GPU, and sends nothing.
 *
 * Up to 2.12, ncclGetUniqueId() chooses. Later releases choose in ncclCommInitRank(), after they have found a GPU.
 * So their internal ncclNetInit(), at the offset NET_INIT, is called with a blank communicator.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_TO_CHOOSE_LATE 21300
#define COMMUNICATOR_SIZE (64 << 20) /* more than enough */

#ifndef LIBRARY /* for the linter */
#define LIBRARY "libnccl.so.2"
#define NET_INIT 0
#endif

int main(void)
{
	setenv("NCCL_DEBUG", "INFO", 1);
	setenv("NCCL_SOCKET_IFNAME", "lo", 1);
	setenv("NCCL_RAS_ENABLE", "0", 1);
	void *nccl = dlopen(LIBRARY, RTLD_LAZY);
	struct link_map *map;
	char id[128];
	int version = 0;

	if (!nccl || dlinfo(nccl, RTLD_DI_LINKMAP, (void *)&map) != 0) {
		puts(dlerror());
		return EXIT_FAILURE;
	}
	((int (*)(int *))dlsym(nccl, "ncclGetVersion"))(&version);
	int result = ((int (*)(char *))dlsym(nccl, "ncclGetUniqueId"))(id);

	if (result == 0 && version >= FIRST_TO_CHOOSE_LATE)
		// NOLINTNEXTLINE(performance-no-int-to-ptr): the function is not exported
		result = ((int (*)(void *))(map->l_addr + NET_INIT))(calloc(1, COMMUNICATOR_SIZE));
	fflush(stdout);
	_Exit(result); /* NCCL's threads are still waiting */
}
