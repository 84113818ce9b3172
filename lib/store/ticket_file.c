#include "store/ticket_file.h"

#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/file.h"
#include "util/paths.h"

/* The format's version is in the name, so that two releases never read each other's. */
#define TICKETS_PATH RUN_FOLDER "/tickets.1"
#define PLACES 4096

static off_t place_of(uint32_t job)
{
	return (off_t)(job % PLACES * sizeof(struct ticket));
}

int ticket_file_open(struct error *error)
{
	return file_open_private(TICKETS_PATH, error);
}

void ticket_file_load(int fd, uint32_t job, struct ticket *ticket)
{
	if (pread(fd, ticket, sizeof(*ticket), place_of(job)) != sizeof(*ticket) || ticket->job != job)
		*ticket = (struct ticket){ .job = job };
	ticket->mode[sizeof(ticket->mode) - 1] = '\0';
	ticket->moved[sizeof(ticket->moved) - 1] = '\0';
}

int ticket_file_save(int fd, const struct ticket *ticket, struct error *error)
{
	struct ticket stored;

	ticket_file_load(fd, ticket->job, &stored);
	if (memcmp(&stored, ticket, sizeof(stored)) == 0 ||
	    pwrite(fd, ticket, sizeof(*ticket), place_of(ticket->job)) == sizeof(*ticket))
		return 0;
	return error_system(error, "write", TICKETS_PATH);
}

uint32_t ticket_file_claim(int fd, uint32_t job, uint32_t topics)
{
	struct error ignored; /* better told twice than never */
	struct ticket ticket;

	if (!topics || file_lock(fd, clock_uptime() + SECOND) < 0)
		return topics;
	ticket_file_load(fd, job, &ticket);
	topics &= ~ticket.told;
	ticket.told |= topics;
	ticket_file_save(fd, &ticket, &ignored);
	flock(fd, LOCK_UN);
	return topics;
}
