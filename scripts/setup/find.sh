# shellcheck shell=bash
# Finds programs for setup.sh, quickly: nothing here compiles. Each find_* prints an absolute
# path, or fails silently.

# Links are kept as they are: ccache and conda's compilers act on the name that they are called by.
first_program() {
    local name path
    for name; do
        path=$(type -P -- "$name") || continue
        [[ $path == /* ]] || path=$PWD/${path#./}
        printf '%s\n' "$path"
        return
    done
    return 1
}

# A compiler that the user chose is never replaced by another.
check_choices() {
    local name
    for name in NVCC CC NVCC_CCBIN; do
        [[ -z ${!name:-} ]] || first_program "${!name}" >/dev/null ||
            fail "$name is '${!name}', which is not a program." \
                "Set $name to one program's name or path, with no options, or unset it."
    done
}

find_nvcc() {
    first_program "${NVCC:-nvcc}" "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" \
        "${SYSTEM_CUDA:-/usr/local/cuda}/bin/nvcc" "$TOOLS/bin/nvcc"
}

find_cc() {
    first_program "${CC:-cc}" gcc "$TOOLS/bin/gcc"
}

# Prints the host compilers to offer nvcc, one a line: the default, then g++-N, newest first.
find_host_compilers() {
    local name
    if [[ -n ${NVCC_CCBIN:-} ]]; then
        first_program "$NVCC_CCBIN"
        return
    fi
    {
        echo g++
        compgen -c g++- | grep -xE 'g\+\+-[0-9]+' | sort -urV || true
        echo "$TOOLS/bin/g++"
    } | while IFS= read -r name; do
        first_program "$name" || true
    done | grep .
}

# Other majors lay the same code out differently.
find_clang_format() {
    local name path
    for name in "$TOOLS"/bin/clang-format{-14,} clang-format{-14,}; do
        if path=$(first_program "$name") && [[ $("$path" --version) == *'version 14.'* ]]; then
            printf '%s\n' "$path"
            return
        fi
    done
    return 1
}
