# "make rpm" defines rc_version.
Name:           rc-tools
Version:        %{rc_version}
Release:        1%{?dist}
Summary:        Translate and check batch jobs for Slurm and HTCondor
# No licence has been chosen.  This is SPDX's word for no statement.
License:        NOASSERTION
Source0:        %{name}-%{version}.tar.gz
BuildRequires:  gcc make jq-devel libyaml-devel pcre2-devel
Requires(preun): coreutils

%description
These filters translate a batch job's resource request exactly between JSON,
Slurm and HTCondor, and say whether the job can ever run, and why not. They
also compile site policy and publish GLUE 2.

The wrappers of sbatch and condor_submit stay off until rc-wrap turns them on.

%global settings PREFIX=%{_prefix} SBINDIR=%{_sbindir} YAML_LIBS=-lyaml

%prep
%setup -q

%build
%{?set_build_flags}
%make_build %{settings}

%install
%make_install %{settings}

%preun -f .ci/package/debian/prerm

%files
%{_bindir}/rc-*
%{_sbindir}/rc-wrap
%{_prefix}/libexec/rc-tools
%{_prefix}/lib/systemd/system/rc-snapshot@.*
%{_datadir}/bash-completion/completions/rc-*
%{_datadir}/fish/vendor_completions.d/rc-*
%{_datadir}/zsh/site-functions/_rc-*
%{_mandir}/man?/rc-*
%doc %{_datadir}/doc/rc-tools
