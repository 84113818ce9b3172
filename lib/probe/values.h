/* The spellings of sysfs values. Whatever is not understood comes back as unread, never as a guess. */
#pragma once

#include <stddef.h>

#include "model/snapshot.h"

/* "4: ACTIVE" */
enum state values_state(const char *text);

/* The number before the colon in "5: LinkUp" or "4: RNIC"; or 0. */
unsigned values_numbered(const char *text);

enum layer values_layer(const char *text);

/* "100 Gb/sec (4X EDR)", or an old kernel's "10 Gb/sec (4X)". */
struct rate values_rate(const char *text);

/* "0x11"; 0 unless it is a unicast LID. */
unsigned values_lid(const char *text);

int64_t values_counter(const char *text);

/* Whether a GID is not all zero; and whether it stands for an IP address, being not link-local either. */
bool values_gid_is_filled(const char *text);
bool values_gid_is_address(const char *text);

/* A network device's "100000", in Mb/s; 0 if it does not know. */
int64_t values_netdev_speed(const char *text);

/* An uplink's "p2": its number, or -1 for any other name, such as a representor's "pf0vf1". */
int values_plane(const char *phys_port_name);

/* "16.0 GT/s PCIe" and "16"; all zero unless both are understood. */
struct pcie_link values_pcie_link(const char *speed, const char *width);

/* The line "TOTAL_ERR_COR 3", or its like, among the lines of a function's AER counts; -1 if there is none. */
int64_t values_aer_total(const char *text);

#define PCI_HEADER_SIZE 128 /* a user can read no more of a function's configuration */
#define PCIE_CONFIG_SIZE 4096
#define FIRST_EXTENDED_CAPABILITY 0x100
#define ACS_CAPABILITY 0x000d
#define ACS_CONTROL 6	    /* its place in the capability */
#define ACS_REDIRECTS 0x0cU /* of requests, and of completions */

/* The ACS control register in a function's configuration; 0 if it has none. */
unsigned values_acs_control(const unsigned char *config, size_t length);

/* "0000:3b:00.0" */
bool values_is_pci_address(const char *text);

#define GUEST_FLAG " hypervisor" /* in /proc/cpuinfo */
#define VPD_READ_ONLY_DATA 0x90
#define NVLINK_MARK "SMDL=SW_MNG"

/* Whether a PCI function's vital product data marks it as an NVLink manager. */
bool values_vpd_manages_nvlink(const unsigned char *vpd, size_t length);

/* A field of its read-only part, such as "SN", as clean text; empty if there is none. */
void values_vpd_field(const unsigned char *vpd, size_t length, const char *keyword, char *buffer, size_t size);
