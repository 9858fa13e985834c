# shellcheck shell=bash
# How our C code is compiled. The caller sets `out` to the folder for the libraries. CC, CPPFLAGS, CFLAGS and LDFLAGS
# are honoured, MPI is found through the compiler wrappers on PATH or CRAY_MPICH_DIR, and CUDA and NCCL through
# CUDA_HOME and NCCL_HOME.

read -ra cc <<<"${CC:-cc}"
read -ra site_cflags <<<"${CPPFLAGS:-} ${CFLAGS:-}"
read -ra site_ldflags <<<"${LDFLAGS:-}"

# shellcheck disable=SC2034 # For the caller.
cuda_cflags=(-isystem "${CUDA_HOME:-/usr/local/cuda}/include" ${NCCL_HOME:+-isystem "$NCCL_HOME/include"})

# has_header HEADER [FLAG...]
has_header() {
  echo "#include <$1>" | "${cc[@]}" "${site_cflags[@]}" "${@:2}" -E - >/dev/null 2>&1
}

# compile NAME SOURCE [FLAG...] builds liblinkgauge-NAME.so. A running job keeps the library that it has loaded.
compile() {
  local library=${out:?}/liblinkgauge-$1.so
  "${cc[@]}" -std=c11 -O2 -g -Wall -Wextra -fPIC -fno-plt -fvisibility=hidden -shared \
    "${site_cflags[@]}" -o "$library.new" "$2" "${site_ldflags[@]}" "${@:3}" || return
  mv "$library.new" "$library"
  built+=("$1")
}

# find_mpi openmpi|mpich sets mpi_cflags to the include flags of that MPI, or fails if it is not installed.
find_mpi() {
  local wrapper word words macro=OPEN_MPI
  [[ $1 == openmpi ]] || macro=MPICH_VERSION
  for wrapper in ${MPICC:+"$MPICC"} mpicc "mpicc.$1"; do
    read -ra words <<<"$("$wrapper" -show 2>/dev/null || true)"
    mpi_cflags=()
    for word in "${words[@]}"; do
      word=${word//\"/}
      [[ $word != -I* ]] || mpi_cflags+=(-isystem "${word#-I}")
    done
    if ((${#words[@]})) && printf '#include <mpi.h>\n#ifndef %s\n#error\n#endif\n' "$macro" |
      "${cc[@]}" "${mpi_cflags[@]}" -E - >/dev/null 2>&1; then
      return 0
    fi
  done
  # Cray's wrapper is cc, which has no -show.
  mpi_cflags=(-isystem "${CRAY_MPICH_DIR:-}/include")
  [[ $1 == mpich && -n ${CRAY_MPICH_DIR:-} && -e $CRAY_MPICH_DIR/include/mpi.h ]]
}
