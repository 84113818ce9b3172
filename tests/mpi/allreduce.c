/* The least MPI job in which data crosses between all ranks. The rank in LATE_RANK lingers before it ends. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef OPEN_MPI
#include <dlfcn.h>
#include <pmix.h>

/*
 * Under Slurm 22.05's PMIx a fence holds only if it collects data, so every fence is made to. Otherwise a rank can
 * be sent a message before it is ready, and crash; or end while another still flushes to it, which then waits for
 * ever.
 */
pmix_status_t PMIx_Fence_nb(const pmix_proc_t procs[], size_t nprocs, const pmix_info_t info[], size_t ninfo,
			    pmix_op_cbfunc_t cbfunc, void *cbdata)
{
	__typeof__(PMIx_Fence_nb) *fence = dlsym(RTLD_NEXT, "PMIx_Fence_nb");
	static pmix_info_t collect;

	/* A call and no initializer: it keeps libpmix in the link, without which this function is not exported. */
	PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &(bool){ true }, PMIX_BOOL);
	return fence(procs, nprocs, &collect, 1, cbfunc, cbdata);
}
#else
/* Over TCP, MPICH 4.0's MPI_Finalize now and then waits for ever on this call, so it is taken from UCX. */
void *ucp_disconnect_nb(void *endpoint)
{
	return NULL;
}
#endif

int main(int argc, char **argv)
{
	const char *late = getenv("LATE_RANK");
	int rank, size, sum;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Allreduce(&(int){ rank + 1 }, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	if (rank == 0)
		printf("%d ranks sum to %d\n", size, sum);
	if (late && strtol(late, NULL, 10) == rank)
		sleep(2);
	return MPI_Finalize();
}
