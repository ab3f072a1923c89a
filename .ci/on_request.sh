# The stages of .ci/run that run only on request:
#   .ci/run cross [FILE...]                   compile with clang, and for aarch64 and Windows
#   .ci/run sanitize address|thread [REGEX]   the tests under that sanitizer; address adds UBSan
#   .ci/run aarch64 [REGEX]                   the tests on Debian's R for Arm, under emulation
# The last two keep what they download and build in the folder that KEEP names. There, bin/Rscript
# runs any script on that build.

# The headers of the compression libraries are the same on every platform.
stage_cross() {
  local status=0 compiler
  install_debian clang libc++-dev libzstd-dev g++-aarch64-linux-gnu g++-mingw-w64-x86-64-posix
  set_flags
  for compiler in "clang++ -stdlib=libc++" aarch64-linux-gnu-g++ x86_64-w64-mingw32-g++-posix; do
    echo "$compiler"
    # shellcheck disable=SC2086
    sources "${@:-src}" | each_cpp $compiler "${flags[@]}" -idirafter /usr/include \
      -Wpedantic -Werror -O1 -S -o /dev/null {} || status=1
  done
  return $status
}

# Sets `folder` to the place for the build of this name.
set_folder() {
  folder=$(realpath -m "${KEEP:-$scratch}/$1")
  mkdir -p "$folder"/{bin,library}
}

# Installs a copy of the checkout, with the settings of $folder/Makevars.
install_copy() {
  rm -rf "$folder/source"
  mkdir "$folder/source"
  git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$folder/source"
  CCACHE_NOHASHDIR=1 install_built "$folder/library" "$folder/source"
}

install_built() {
  R_MAKEVARS_USER=$folder/Makevars R CMD INSTALL --no-test-load --no-docs -l "$1" "$2"
}

# Writes bin/Rscript, which sets the variables in $2 and puts $1 before the path of R's binary.
# Rscript looks for R under RHOME, so the R processes that tests start are launched likewise.
write_launcher() {
  sed "s|exec \"\${R_binary}\"|exec $1\"\${R_binary}\"|" "$(R RHOME)/bin/R" >"$folder/bin/R"
  cat >"$folder/bin/Rscript" <<SCRIPT
#!/bin/sh
exec env RHOME="$folder" R_LIBS="$folder/library" $2 Rscript "\$@"
SCRIPT
  chmod +x "$folder"/bin/*
}

test_build() { "$folder/bin/Rscript" tools/test.R --installed "$@"; }

# R itself is not instrumented, so the sanitizer's runtime is preloaded, into R's processes alone.
# The thread pools of other libraries, which it cannot follow, are turned off. The thread sanitizer
# runs without UBSan, whose own checks it takes for races.
stage_sanitize() {
  local kind=${1:?Give address or thread.} checks runtime
  checks=${kind/address/address,undefined}
  set_folder "$kind"
  cat >"$folder/Makevars" <<MAKE
CXX17FLAGS = -O1 -g1 -fsanitize=$checks -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
LDFLAGS += -fsanitize=$checks
MAKE
  install_copy
  runtime=$(g++ -print-file-name="lib${kind:0:1}san.so"):$(g++ -print-file-name=libstdc++.so)
  write_launcher "setarch -R ld.so --preload $runtime " "OMP_THREAD_LIMIT=1 OPENBLAS_NUM_THREADS=1 \
    ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=halt_on_error=1 UBSAN_OPTIONS=print_stacktrace=1"
  test_build "${@:2}"
}

# Unpacks Debian's arm64 packages into $1, and leaves the system's own records alone.
unpack_arm64() {
  local apt=$scratch/apt archive link
  local options=(
    -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root
    -o Dir::State="$apt" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt"
  )
  mkdir -p "$apt"/{lists,archives}/partial
  touch "$apt/status"
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install -y --download-only --no-install-recommends "${@:2}"
  for archive in "$apt"/archives/*.deb; do dpkg-deb -x "$archive" "$1"; done
  find "$1" -name '*.so' -lname '/*' | while read -r link; do
    ln -sf "$1$(readlink "$link")" "$link"
  done
}

# Only R's binary is emulated: the package is cross-compiled, and other tools run natively. QEMU
# looks for each file under `root` first.
stage_aarch64() {
  install_debian qemu-user g++-aarch64-linux-gnu
  set_folder aarch64
  local root=$folder/root libs=$folder/root/usr/lib/aarch64-linux-gnu
  cat >"$folder/Makevars" <<MAKE
CC = aarch64-linux-gnu-gcc
CXX = aarch64-linux-gnu-g++
CXX17 = aarch64-linux-gnu-g++
CFLAGS = -O2
CXXFLAGS = -O2
CXX17FLAGS = -O2 -Wall
CPPFLAGS = -idirafter $root/usr/include
LDFLAGS = --sysroot=$root -L$libs -L$libs/blas -L$libs/lapack
LIBR =
FLIBS =
MAKE
  [[ -d $root ]] || unpack_arm64 "$root" lib{blas,lapack}-dev "${libraries[@]}" "${r_packages[@]}"
  if [[ ! -d $root/usr/lib/R/site-library/zstd ]]; then
    Rscript -e 'source("tools/setup.R")' \
      -e 'download.packages("zstd", commandArgs(TRUE), repos = cran())' "$scratch"
    install_built "$root/usr/lib/R/site-library" "$scratch"/zstd_*.tar.gz
  fi
  install_copy
  write_launcher "qemu-aarch64 -L $root $root" \
    "LD_LIBRARY_PATH=$libs/blas:$libs/lapack R_LIBS=$folder/library:$root/usr/lib/R/site-library"
  test_build "$@"
}
