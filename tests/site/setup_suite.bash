# shellcheck shell=bash
# Boots the rdma suite's machine with this suite's `guest`. CGROUP is the version of its cgroups, 2 or 1.
# Scripts get more time than there, as containers and cgroups make each step slow to start in the emulator.
export GUEST KERNEL_OPTIONS='' CGROUP=${CGROUP:-2} PATIENCE=${PATIENCE:-400}
GUEST=$(readlink -f "${BASH_SOURCE[0]%/*}/guest")

# As on RHEL 8, with no hierarchy of the second version beside the first.
((CGROUP == 2)) || KERNEL_OPTIONS='systemd.unified_cgroup_hierarchy=0 systemd.legacy_systemd_cgroup_controller=1'

# shellcheck source=tests/rdma/setup_suite.bash
source "${BASH_SOURCE[0]%/*}/../rdma/setup_suite.bash"
