# shellcheck shell=bash
# Finds or installs what the other scripts need. Sourced, not run.
# It writes only to standard error, since standard output belongs to gpubench.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=${XDG_CACHE_HOME:-$HOME/.cache}/gpubench
# Each version of clang-format lays code out a little differently, so everyone must use this one.
# shellcheck disable=SC2034
clang_format_package=clang-format=21.1.8 clang_format=$tools/clang-format/bin/clang-format
jar=$root/target/gpubench.jar

# Java reads arguments and file names in the locale's encoding, and a bare pod's is ASCII.
[[ $(locale charmap 2>/dev/null) == UTF-8 ]] || export LC_ALL=C.UTF-8

say() { printf 'gpubench: %s\n' "$*" >&2; }
die() { say "$*"; exit 2; }
have() { command -v "$1" >/dev/null; }

apt_get() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 "$@" </dev/null >/dev/null
}

# Fails where this user cannot install Debian packages.
apt_ready() {
  [[ -z ${apt_updated:-} ]] || return 0
  have apt-get && { ((EUID == 0)) || have sudo; } || return 1
  # One dead third-party source fails the update but rarely the install.
  apt_get update || say "apt-get update failed; going on with the package lists at hand"
  apt_updated=yes
}

apt_install() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing with apt: ${missing[*]}"
  apt_ready || die "cannot install ${missing[*]}: that takes apt-get, as root or through sudo. Install it yourself and run this again."
  apt_get install -y --no-install-recommends "${missing[@]}" ||
    die "apt could not install ${missing[*]}. Fix the error above and run this again."
}

# conda_install FOLDER PACKAGE...: makes $tools/FOLDER once. Fails where that is not possible.
conda_install() {
  local prefix=$tools/$1 installer
  shift
  [[ ! -e $prefix/.complete ]] || return 0
  for installer in micromamba mamba conda; do
    have "$installer" || continue
    say "installing from conda-forge into $prefix: $*"
    rm -rf "$prefix"
    "$installer" create -q -y -p "$prefix" --override-channels -c conda-forge "$@" </dev/null >&2 || return 1
    touch "$prefix/.complete"
    return 0
  done
  return 1
}

find_jdk() {
  local home on_path
  on_path=$(readlink -f "$(command -v javac)" || true)
  for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /opt/* /opt/java/* \
    "$HOME"/.sdkman/candidates/java/* "$tools/jdk/lib/jvm"; do
    [[ -x $home/bin/javac && -r $home/release ]] || continue
    if [[ $(<"$home/release") =~ JAVA_VERSION=\"([0-9]+) ]] && ((BASH_REMATCH[1] >= 25)); then
      export JAVA_HOME=$home
      return 0
    fi
  done
  return 1
}

need_jdk() {
  find_jdk && return 0
  if apt_ready && apt-cache show openjdk-25-jdk-headless >/dev/null 2>&1; then
    apt_install openjdk-25-jdk-headless
  else
    conda_install jdk 'openjdk=25' || true
  fi
  find_jdk || die "no JDK 25: apt has none here, and conda-forge's takes micromamba, mamba or conda. Install one of those, or set JAVA_HOME to a JDK 25."
}

need_maven() { have mvn || apt_install maven; }

# Puts conda-forge's nvcc on the path where there is none. Its folder has other programs, so it goes last.
need_nvcc() {
  have nvcc && return 0
  apt_install g++
  conda_install nvcc 'cuda-nvcc-impl=13.0' && export PATH=$PATH:$tools/nvcc/bin
}

# The same evidence as GpuHardware.java uses.
has_gpu() {
  local card
  if compgen -G '/dev/nvidia[0-9]*' >/dev/null || [[ -e /dev/kfd || -e /dev/dxg ]]; then return 0; fi
  for card in /sys/bus/pci/devices/*; do
    [[ -r $card/vendor && $(<"$card/vendor") =~ ^0x(10de|1002)$ && $(<"$card/class") =~ ^0x(03|12) ]] && return 0
  done
  return 1
}

need_pocl() { apt_install ocl-icd-libopencl1 pocl-opencl-icd; }

# Beside a GPU, PoCL would only be a second device to measure by mistake.
need_device() {
  has_gpu || [[ -n ${OCL_ICD_VENDORS:-} || -e /etc/OpenCL/vendors/pocl.icd ]] || need_pocl
}

maven() {
  # Maven's own libraries use APIs that JDK 25 warns about, and write colour codes even into logs.
  MAVEN_OPTS="--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -Djansi.noreset=true ${MAVEN_OPTS:-}" \
    mvn -B -ntp -f "$root/pom.xml" "$@" </dev/null
}

need_jar() {
  need_jdk
  if [[ -e $jar && -z $(find "$root"/{pom.xml,src/main,src/launcher,src/bench,kernels,packs,scripts} -newer "$jar" -print -quit) ]]; then
    return 0
  fi
  need_maven
  say "building $jar"
  maven -q -Dfast package >&2 || die "the build failed. Fix the error above and run this again."
}
