/* The least MPI job in which data crosses between all ranks. */
#include <mpi.h>
#include <stdio.h>

#ifdef OPEN_MPI
#include <pmix.h>

/*
 * Under Slurm 22.05's PMIx a fence holds only if it collects data, and those in MPI_Init and MPI_Finalize do not. A
 * rank that is sent a message before it is ready crashes, and leaves the other waiting.
 */
static void await_all_ranks(void)
{
	pmix_info_t collect = { .key = PMIX_COLLECT_DATA, .value = { .type = PMIX_BOOL, .data.flag = true } };

	PMIx_Fence(NULL, 0, &collect, 1);
}
#else
static void await_all_ranks(void)
{
}

/* Over TCP, MPICH 4.0's MPI_Finalize now and then waits for ever on this call, so it is taken from UCX. */
void *ucp_disconnect_nb(void *endpoint)
{
	return NULL;
}
#endif

int main(int argc, char **argv)
{
	int rank, size, sum;

	MPI_Init(&argc, &argv);
	await_all_ranks();
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Allreduce(&(int){ rank + 1 }, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	if (rank == 0)
		printf("%d ranks sum to %d\n", size, sum);
	await_all_ranks();
	return MPI_Finalize();
}
