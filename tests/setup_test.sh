#!/usr/bin/env bash
# Tests scripts/setup.sh against mock compilers and package managers. Each test gets a machine of
# its own: a folder with a space in its name and a private PATH, so nothing real is installed.
# shellcheck disable=SC2317 # tests are called by name, and mocks from the files that hold them
set -uo pipefail

SETUP=$(realpath "$(dirname "$0")/../scripts/setup.sh")
WORK=$(realpath "$(mktemp -d)")
trap 'rm -rf "$WORK"' EXIT

# Mocks. Their first arguments are fixed by `mock`; a mock g++ only prints its version.

mock_nvcc() {
    local version=$1 include=$2
    case ${*:3} in
    --version) echo "Cuda compilation tools, release ${version%.*}, V$version" ;;
    --list-gpu-code) printf 'sm_%s\n' 75 100 90 90a 80 ;;
    *' -E '*) echo "# 1 \"$include/../include/cuda_runtime_api.h\" 1" ;;
    *)
        echo compile >>"$MACHINE/compiles"
        (($("$4") <= 13)) && return
        echo 'error: unsupported GNU version! gcc versions later than 13 are not supported!' >&2
        return 1
        ;;
    esac
}

mock_cc() {
    [[ -f $MACHINE/bin/cmocka || -f .tools/bin/cmocka ]]
}

# mock_manager NAME FOLDER ARGUMENT...: logs the call and puts the packages' programs in FOLDER.
mock_manager() {
    local bin=$2 argument
    echo "$1 ${*:3}" >>"$MACHINE/installs"
    [[ $1 == apt-get ]] || mkdir -p .tools/conda-meta
    for argument in "${@:3}"; do
        case $argument in
        *cmocka*) mock "$bin/cmocka" true ;;
        cppcheck | shellcheck | pyflakes3 | mypy) mock "$bin/$argument" true ;;
        lua-check) mock "$bin/luacheck" true ;;
        clang-format?14) mock "$bin/clang-format" echo 'clang-format version 14.0.6' ;;
        cuda-nvcc-impl=*) toolkit "$PWD/.tools" 13.0.88 targets/linux/{include,lib} ;;
        cccl=3.2) cub .tools/include/cccl 300200 ;;
        gxx=*)
            mock "$bin/gcc" mock_cc
            mock "$bin/g++" echo 13
            mkdir -p .tools/lib/gcc/linux/13
            echo "-rpath $PWD/.tools/lib" >.tools/lib/gcc/linux/13/specs
            ;;
        esac
    done
}

# mock PATH COMMAND...: makes a program that runs COMMAND with its own arguments appended.
mock() {
    mkdir -p "${1%/*}"
    {
        echo '#!/usr/bin/env bash'
        declare -f mock toolkit cub mock_nvcc mock_cc mock_manager mock_id
        printf '%q ' "${@:2}"
        echo '"$@"'
    } >"$1"
    chmod +x "$1"
}

mock_id() {
    echo "$1"
}

# toolkit PREFIX VERSION [INCLUDE LIB]
toolkit() {
    local include=$1/${3:-include} lib=$1/${4:-lib64}
    mkdir -p "$include" "$lib"
    touch "$include/cuda_runtime_api.h" "$lib/libcudart.so.${2%%.*}"
    mock "$1/bin/nvcc" mock_nvcc "$2" "$include"
}

# cub FOLDER VERSION
cub() {
    mkdir -p "$1/cub"
    echo "#define CUB_VERSION $2 // MMMmmmpp" >"$1/cub/version.cuh"
}

manager() {
    local bin=.tools/bin
    [[ $1 != apt-get ]] || bin=$BIN
    mock "$BIN/$1" mock_manager "$1" "$bin"
}

# An ordinary user's machine with gcc 12, and no toolkit or package manager.
new_machine() {
    local name
    MACHINE="$WORK/$1 machine" BIN=$MACHINE/bin
    mkdir -p "$BIN" "$MACHINE/course"
    cd "$MACHINE/course" || exit
    for name in bash chmod flock grep head mkdir mktemp mv paste realpath rm sed sort stat tail \
        touch uname; do
        ln -s "$(type -P "$name")" "$BIN"
    done
    mock "$BIN/id" mock_id 1000
    mock "$BIN/cc" mock_cc
    mock "$BIN/g++" echo 12
    touch "$MACHINE"/{installs,compiles}
}

# Checks. Each ends its test when it does not hold.

same() {
    [[ $1 == "$2" ]] && return
    printf '  line %s: got "%s", expected "%s"\n' "${BASH_LINENO[-4]}" "$1" "$2"
    exit 1
}

# setup STATUS [NAME=VALUE]... [GROUP]...
setup() {
    local expected=$1 settings=()
    shift
    while [[ ${1:-} == *=* ]]; do settings+=("$1") && shift; done
    env -i PATH="$BIN" MACHINE="$MACHINE" SYSTEM_CUDA="$MACHINE/system" "${settings[@]}" \
        "$SETUP" "$@" >"$MACHINE/output" 2>&1
    same "status $?" "status $expected"
}

said() {
    grep -qF -- "$1" "$MACHINE/output" || same "$(<"$MACHINE/output")" "...$1..."
}

recorded() {
    same "$(grep "^$1 =" build/toolchain.conf)" "$1 =${2:+ $2}"
}

installed() {
    same "$(<"$MACHINE/installs")" "$(printf '%s\n' "$@")"
}

# Recording

test_records_every_key() {
    toolkit "$MACHINE/system" 13.0.88
    setup 0
    recorded nvcc "$MACHINE/system/bin/nvcc"
    recorded nvcc_version 13.0.88
    recorded host_cxx "$BIN/g++"
    recorded cc "$BIN/cc"
    recorded cuda_include "$MACHINE/system/include"
    recorded cudart "$MACHINE/system/lib64/libcudart.so.13"
    recorded cuda_archs '75 80 90 100'
    recorded tools ''
    recorded clang_format ''
}

test_debian_layout_behind_a_wrapper() {
    toolkit "$MACHINE/usr" 12.0.140 include "lib/$(uname -m)-linux-gnu"
    mock "$BIN/nvcc" "$MACHINE/usr/bin/nvcc"
    setup 0
    recorded cudart "$MACHINE/usr/lib/$(uname -m)-linux-gnu/libcudart.so.12"
}

test_search_order() {
    local prefix
    for prefix in "$PWD/.tools" "$MACHINE"/{system,home,}; do
        toolkit "${prefix%/}" 13.0.88
        setup 0 CUDA_HOME="$MACHINE/home" PATH="$PWD/.tools/bin:$BIN"
        recorded nvcc "${prefix%/}/bin/nvcc"
    done
}

test_chosen_compilers_win() {
    toolkit "$MACHINE" 13.0.88
    toolkit "$PWD/mine" 12.4.131
    mock "$BIN/my-cc" true
    mock "$BIN/my-c++" echo 11
    setup 0
    setup 0 NVCC=./mine/bin/nvcc CC=my-cc NVCC_CCBIN=my-c++
    recorded nvcc "$PWD/mine/bin/nvcc"
    recorded cc "$BIN/my-cc"
    recorded host_cxx "$BIN/my-c++"
    setup 1 NVCC=/no/such/nvcc
    said "NVCC is '/no/such/nvcc'"
}

test_unchanged_toolchain_is_not_probed_again() {
    toolkit "$MACHINE" 13.0.88
    setup 0
    setup 0
    same "$(<"$MACHINE/compiles")" compile
}

test_record_is_touched_only_by_a_change() {
    toolkit "$MACHINE/real" 13.0.88
    mock "$BIN/nvcc" "$MACHINE/real/bin/nvcc"
    setup 0
    touch -d @1000 build/toolchain.conf "$BIN/g++"
    setup 0
    same "$(stat -c %Y build/toolchain.conf)" 1000
    toolkit "$MACHINE/real" 13.1.80
    setup 0
    recorded nvcc_version 13.1.80
    rm build/toolchain.conf
    setup 0
    recorded nvcc_version 13.1.80
}

test_missing_parts_are_named_and_not_installed() {
    manager micromamba
    setup 1
    said 'no nvcc'
    said 'make demo'
    toolkit "$MACHINE" 11.8.89
    setup 1
    said 'is CUDA 11.8.89'
    toolkit "$MACHINE" 13.0.88
    rm "$MACHINE/lib64/libcudart.so.13"
    setup 1
    said 'no libcudart.so.13'
    rm "$BIN/g++"
    setup 1
    said 'no C and C++ compilers'
    installed
}

test_too_new_gcc() {
    local version
    toolkit "$MACHINE" 12.4.131
    mock "$BIN/g++" echo 15
    setup 1
    said 'Install g++-13'
    for version in 9 13 14; do mock "$BIN/g++-$version" echo "$version"; done
    setup 0
    recorded host_cxx "$BIN/g++-13"
    setup 1 NVCC_CCBIN=g++-14
    said 'g++-14 is too new'
}

test_path_that_make_cannot_read() {
    toolkit "$MACHINE/c#" 13.0.88
    setup 1 CUDA_HOME="$MACHINE/c#"
    said 'Make cannot read'
    same "$(ls build)" ''
}

# Installing

CONDA_FORGE='--override-channels -c conda-forge'
CUDA_PINS='cuda-version=13.0 cuda-nvcc-impl=13.0.88'

test_user_installs_privately_past_an_old_nvcc() {
    toolkit "$MACHINE" 11.5.119
    manager apt-get
    manager conda
    setup 0 cuda
    said 'missing: nvcc'
    setup 0 cuda test
    setup 0 cuda test
    installed "conda create -y -q -p $PWD/.tools $CONDA_FORGE $CUDA_PINS" \
        "conda install -y -q -p $PWD/.tools $CONDA_FORGE cmocka"
    recorded tools "$PWD/.tools"
    recorded cudart "$PWD/.tools/targets/linux/lib/libcudart.so.13"
}

test_root_uses_apt_except_for_nvcc() {
    mock "$BIN/id" mock_id 0
    mock "$BIN/clang-format" echo 'clang-format version 18.1.3'
    mock "$BIN/cppcheck" true
    manager apt-get
    manager micromamba
    setup 0 cuda lint
    installed 'apt-get update -qq' \
        'apt-get install -y -qq --no-install-recommends clang-format-14 shellcheck lua-check pyflakes3 mypy' \
        "micromamba create -y -q -p $PWD/.tools $CONDA_FORGE $CUDA_PINS"
    recorded clang_format "$BIN/clang-format"
}

test_private_gcc_copes_with_a_space() {
    rm "$BIN"/{cc,g++}
    manager mamba
    setup 0 cuda
    setup 0 test
    recorded host_cxx "$PWD/.tools/bin/g++"
    same "$(<.tools/lib/gcc/linux/13/specs)" "-rpath ${PWD// /\\ }/.tools/lib"
}

test_absent_failing_or_idle_manager() {
    setup 1 cuda test
    said 'no micromamba, mamba or conda'
    said 'CMocka (apt: libcmocka-dev; conda-forge: cmocka)'
    mock "$BIN/micromamba" false
    setup 1 cuda
    said 'micromamba failed'
    mock "$BIN/micromamba" true
    setup 1 cuda
    said 'still missing after the install: nvcc'
}

test_peers_get_the_newest_cub_or_the_chosen_one() {
    toolkit "$MACHINE" 13.0.88
    cub "$MACHINE/include/cccl" 300001
    setup 0
    recorded cccl ''
    manager micromamba
    setup 0 bench
    installed "micromamba create -y -q -p $PWD/.tools $CONDA_FORGE cccl=3.2"
    recorded cccl "$PWD/.tools/include/cccl"
    toolkit "$MACHINE" 13.4.10
    cub "$MACHINE/include/cccl" 300400
    setup 0
    recorded cccl ''
    cub mine 200800
    setup 0 WARPLAB_CCCL=mine
    recorded cccl "$PWD/mine"
    setup 1 WARPLAB_CCCL=absent
    said 'has no cub/version.cuh'
}

test_unknown_group_installs_nothing() {
    manager micromamba
    setup 2 cuda 'l.nt'
    said "no group 'l.nt'"
    installed
}

test_simultaneous_runs_install_once() {
    local pid pids=()
    manager micromamba
    for _ in 1 2 3 4; do
        setup 0 cuda &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid" || exit; done
    installed "micromamba create -y -q -p $PWD/.tools $CONDA_FORGE $CUDA_PINS"
}

run_test() (
    new_machine "$1"
    "$1"
)

passed=0 failed=0
for name in $(compgen -A function test_); do
    if run_test "$name"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAIL $name"
        sed 's/^/  | /' "$WORK/$name machine/output"
    fi
done
echo "$passed passed, $failed failed"
((failed == 0))
