/* The least MPI job in which data crosses between all ranks. */
#include <mpi.h>
#include <stdio.h>

#ifdef MPICH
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
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Allreduce(&(int){ rank + 1 }, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	if (rank == 0)
		printf("%d ranks sum to %d\n", size, sum);
	return MPI_Finalize();
}
