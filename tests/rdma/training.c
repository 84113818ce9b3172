/* Makes allreduce.c a long job, as a training run is: it goes on reducing until the file "enough" is there. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int MPI_Finalize(void)
{
	int rank, is_done = 0;

	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int step = 1; !is_done; step++) {
		MPI_Allreduce(&(int){ access("enough", F_OK) == 0 }, &is_done, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
		if (rank == 0 && step <= 3)
			dprintf(STDOUT_FILENO, "step %d\n", step);
		usleep(100000);
	}
	return PMPI_Finalize();
}
