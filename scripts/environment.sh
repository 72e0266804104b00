#!/usr/bin/env bash
# Sourced by the other scripts: selects the tools of .conda/ if scripts/setup made that, and otherwise the system's.
conda_prefix=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.conda

if [[ -d $conda_prefix/conda-meta ]]; then
  export PATH=$conda_prefix/bin:$PATH
  export CXX=${CXX:-clang++} PKG_CONFIG_PATH=$conda_prefix/lib/pkgconfig:$conda_prefix/share/pkgconfig
  # Without this, Meson would find the system's Boost, and every other header of the system with it.
  export BOOST_ROOT=$conda_prefix
  export PYTHON=$conda_prefix/bin/python3
elif [[ -f /etc/debian_version ]]; then
  # Debian's packages serve this Python, which need not be the first on the PATH.
  export PYTHON=${PYTHON:-/usr/bin/python3}
else
  export PYTHON=${PYTHON:-python3}
fi
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
export JOBS=${JOBS:-$cores}
