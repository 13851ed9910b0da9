# shellcheck shell=bash
# Writes build/toolchain.conf for setup.sh. Make asks on every run and rebuilds when the file is
# touched, so the slow probes run only when a stamp differs, and equal contents are never rewritten.

readonly CONF=build/toolchain.conf STAMP=build/toolchain.stamp

# Sets nvcc, nvcc_version, cc, host_compilers and tools.
locate_toolchain() {
    nvcc=$(find_nvcc) ||
        fail "no nvcc on PATH, in \$CUDA_HOME or in /usr/local/cuda." \
            "Run 'make demo' to install one, or set NVCC to the path of yours."
    if ! cc=$(find_cc) || ! host_compilers=$(find_host_compilers); then
        fail "no C and C++ compilers (gcc and g++) on PATH." \
            "Run 'make demo' to install them, or set CC and NVCC_CCBIN to the paths of yours."
    fi
    nvcc_version=$(version_of_nvcc "$nvcc") ||
        fail "'$nvcc --version' gives no version." \
            "Reinstall the CUDA Toolkit, or set NVCC to the path of another nvcc."
    ((${nvcc_version%%.*} >= OLDEST_CUDA)) ||
        fail "$nvcc is CUDA $nvcc_version; the labs need $OLDEST_CUDA or later." \
            "Run 'make demo' with NVCC unset to install a newer one, or set NVCC to one."
    tools=
    [[ ! -d $PRIVATE/conda-meta ]] || tools=$PRIVATE
}

# Prints all that the record depends on, and the record itself, so that an edited one is redone.
fingerprint() {
    local files
    mapfile -t files <<<"$host_compilers"
    files+=("$nvcc" "$cc" "${SOURCES[@]}")
    mapfile -t -O ${#files[@]} files < <(
        type -P clang-format-14 clang-format || true
        sed -nE 's/^(cudart|cuda_include) = //p' "$CONF"
    )
    echo "$nvcc_version $tools ${WARPLAB_CCCL:+chosen} $(find_cccl)"
    stat -L -c '%n %s %y' -- "${files[@]}" "$CONF" "$PRIVATE/conda-meta/history" || true
} 2>/dev/null

# Sets host_cxx to the first compiler with which nvcc builds a kernel.
probe_host_cxx() {
    local first_error='' error
    echo '__global__ void probe(int *out) { *out = 1; }' >"$scratch/probe.cu"
    while IFS= read -r host_cxx; do
        error=$(cd "$scratch" && "$nvcc" -ccbin "$host_cxx" -shared -Xcompiler -fPIC \
            -cudart none -o probe.so probe.cu 2>&1 </dev/null) && return
        first_error=${first_error:-$error}
    done <<<"$host_compilers"

    host_cxx=${host_compilers%%$'\n'*}
    if [[ $first_error =~ unsupported\ GNU\ version.*later\ than\ ([0-9]+) ]]; then
        fail "$host_cxx is too new for CUDA $nvcc_version (unsupported GNU version)." \
            "Install g++-${BASH_REMATCH[1]} or older; set NVCC_CCBIN to it if it is not chosen."
    fi
    head -n 10 <<<"$first_error" >&2
    fail "$nvcc cannot compile a kernel with $host_cxx; its message is above." \
        "Set NVCC_CCBIN to another C++ compiler, or NVCC to another nvcc."
}

# Sets cuda_include and cudart. nvcc may be a link or a wrapper far from its toolkit, so its own
# path says nothing: the preprocessor tells which header it reads, and the library lies near that.
probe_runtime() {
    local header folder library=libcudart.so.${nvcc_version%%.*}
    header=$(cd "$scratch" && "$nvcc" -ccbin "$host_cxx" -E probe.cu |
        sed -nE 's|^# [0-9]+ "(.*/cuda_runtime_api\.h)".*|\1|p' | tail -n 1) || true
    [[ -f $header ]] ||
        fail "$nvcc has no cuda_runtime_api.h." "Install the toolkit's runtime headers."
    cuda_include=$(realpath -- "${header%/*}")

    # NVIDIA's installer and conda-forge use lib or lib64; Debian and Ubuntu, the third.
    for folder in lib64 lib "lib/$(uname -m)-linux-gnu"; do
        cudart=${cuda_include%/*}/$folder/$library
        [[ ! -f $cudart ]] || return 0
    done
    fail "no $library goes with the headers in $cuda_include." \
        "Install the shared runtime of CUDA $nvcc_version, or set NVCC to a complete toolkit's."
}

probe_archs() {
    cuda_archs=$("$nvcc" --list-gpu-code | sed -nE 's/^sm_([0-9]+)$/\1/p' | sort -nu |
        paste -sd ' ') || true
    [[ -n $cuda_archs ]] ||
        fail "'$nvcc --list-gpu-code' names no architecture." "Reinstall the CUDA Toolkit."
}

# cub_version FOLDER...: that of the first with CUB in it, as 300200 for 3.2.0; or nothing.
cub_version() {
    { grep -hsoP '^#define CUB_VERSION \K[0-9]+' "${@/%//cub/version.cuh}" || true; } | head -n 1
}

# Sets cccl. It is empty if the toolkit's own CUB is as new, unless the user chose.
probe_cccl() {
    local own found
    cccl=$(find_cccl) || return 0
    own=$(cub_version "$cuda_include"{/cccl,}) found=$(cub_version "$cccl")
    [[ -n ${WARPLAB_CCCL:-} ]] || ((${found:-0} > ${own:-0})) || cccl=
}

print_conf() {
    local key
    # shellcheck disable=SC2034 # read through ${!key}
    clang_format=$(find_clang_format) || true
    for key in nvcc nvcc_version host_cxx cc cuda_include cudart cuda_archs tools clang_format \
        cccl; do
        [[ ${!key} != *[\#\$$'\n']* ]] ||
            fail "Make cannot read the path '${!key}'." \
                "Move it to a folder with no '#', '\$' or line break in its name."
        printf '%s =%s\n' "$key" "${!key:+ ${!key}}"
    done
}

record() {
    locate_toolchain
    [[ ! -f $STAMP || $(<"$STAMP") != "$(fingerprint)" ]] || return 0

    mkdir -p build
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch" "$CONF.new"' EXIT
    probe_host_cxx
    probe_runtime
    probe_archs
    probe_cccl
    print_conf >"$CONF.new"
    [[ -f $CONF && $(<"$CONF") == "$(<"$CONF.new")" ]] || mv "$CONF.new" "$CONF"
    fingerprint >"$STAMP"
}
