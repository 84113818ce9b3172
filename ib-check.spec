# Build with: rpmbuild -ta ib-check-VERSION.tar.gz

# Slurm loads a plugin only if it was built for the same release, such as 22.05.
%global slurm_number %(echo SLURM_VERSION_NUMBER | cpp -P -imacros slurm/slurm.h 2>/dev/null | grep 0x || echo 0)
%global slurm_release %(printf %%d.%%02d $((%{slurm_number} >> 16)) $((%{slurm_number} >> 8 & 255)))

# The library and the plugin are private.
%global __provides_exclude ^(libibcheck|spank_ib_check)\\.so
%global __requires_exclude ^libibcheck\\.so

Name:           ib-check
Version:        0.1.0
Release:        1.slurm%{slurm_release}%{?dist}
Summary:        Check a Slurm node's RDMA ports when a job starts
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  json-c-devel libarchive-devel
BuildRequires:  rdma-core-devel
BuildRequires:  slurm-devel >= 22.05
Requires:       (slurm >= %{slurm_release} with slurm < %{slurm_release}.99)
Requires(postun): coreutils findutils grep

%description
ib-check is a SPANK plugin, a job prolog and a health check for Slurm. It looks
at a node's InfiniBand, RoCE and Omni-Path ports, points each job's MPI at the
ports and the transport that work, and drains a node whose link is faulty.

This build is for Slurm %{slurm_release}. It does nothing until plugstack.conf
and slurm.conf name it.

%prep
%setup -q

%build
# As a variable, since a configure made by Autoconf 2.69 has no such option.
%configure --docdir=%{_docdir}/%{name} runstatedir=/run
%make_build

%install
%make_install
# An upgrade runs %%postun too, with the number of versions that remain.
{ echo '[ "$1" = 0 ] || exit 0'; cat packaging/after-removal; } >postun

%postun -f postun

%files
%license COPYING
%{_bindir}/ib-check
%{_libdir}/ib-check/
%dir %{_libdir}/slurm
%{_libdir}/slurm/spank_ib_check.so
%{_libexecdir}/ib-check/
%{_datadir}/bash-completion/
%{_docdir}/%{name}/
%{_mandir}/man*/*
