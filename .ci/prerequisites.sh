# Sourced by the scripts beside it, from the repository's root.

# need PROGRAM ADVICE stops with the advice if the program is missing.
need() {
	command -v "$1" >/dev/null 2>&1 || stop "$1 is not on PATH. $2"
}

stop() {
	echo "error: $1" >&2
	exit 1
}

need go "Install Go from https://go.dev/dl/."
go list -m >/dev/null || stop "this Go cannot load go.mod. Install the version that it names from https://go.dev/dl/."

need_c_compiler() {
	need "$(go env CC | cut -d' ' -f1)" "The race detector needs a C compiler. Install one (on Debian: sudo apt-get install gcc libc6-dev), or run .ci/test quick."
}

find_chromium() {
	command -v chromium || command -v chromium-browser || command -v google-chrome
}

# need_chromium sets $chromium, and installs it first where it may.
need_chromium() {
	if ! find_chromium >/dev/null && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
		echo "Installing Chromium with apt-get." >&2
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium chromium-headless-shell fonts-dejavu-core >/dev/null
	fi
	# The headless shell draws no window around its pages, so it costs less.
	chromium=$(command -v chromium-headless-shell || find_chromium) ||
		stop "Chromium is not on PATH. Install it (on Debian: sudo apt-get install chromium), or link Chrome into PATH as google-chrome."
}

# need_code_server sets $code_server, and installs it first.
need_code_server() {
	version=4.114.0
	code_server=$PWD/.cache/code-server-$version
	# A conda prefix cannot be renamed into place, so a stamp marks a whole install.
	[ ! -e "$code_server/.installed" ] || return 0
	need micromamba "The editor's tests use it to install code-server. Get it from https://mamba.readthedocs.io."
	echo "Installing code-server $version under .cache/." >&2
	rm -rf "$code_server"
	micromamba create --quiet --yes --prefix "$code_server" --override-channels --channel conda-forge "code-server=$version"
	touch "$code_server/.installed"
}

# need_linter sets $linter, and installs it first.
need_linter() {
	version=2.12.2
	linter=.cache/bin/golangci-lint-$version$(go env GOEXE)
	# Installing ends in one rename, so parallel and interrupted runs leave nothing half made.
	[ -x "$linter" ] || (
		echo "Installing golangci-lint $version under .cache/." >&2
		mkdir -p .cache/bin
		staging=$(mktemp -d "$PWD/.cache/install.XXXXXX")
		trap 'rm -rf "$staging"' EXIT
		trap 'exit 1' INT TERM
		linter_from_conda_forge "$staging" || linter_from_source "$staging"
		mv "$staging/golangci-lint$(go env GOEXE)" "$linter"
	)
}

linter_from_conda_forge() {
	command -v micromamba >/dev/null 2>&1 &&
		micromamba create --quiet --yes --prefix "$1/conda" --override-channels --channel conda-forge "golangci-lint=$version" &&
		cp "$1/conda/bin/golangci-lint" "$1/"
}

# The linter cannot read code newer than the Go that built it, so use the module's toolchain.
linter_from_source() {
	echo "Building it from source, which takes a minute or two." >&2
	GOBIN=$1 GOTOOLCHAIN=$(go env GOVERSION | cut -d' ' -f1) \
		go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
}

# need_namespaces is for the tests of several machines, which run on Linux only.
need_namespaces() (
	[ "$(uname)" = Linux ] || exit 0
	PATH=$PATH:/usr/sbin:/sbin
	if ! command -v ip >/dev/null && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
		echo "Installing iproute2 with apt-get." >&2
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends iproute2 >/dev/null
	fi
	need ip "Install iproute2."
	need nsenter "Install util-linux."
	unshare --map-root-user --net ip link add name one type veth peer name two ||
		stop "the tests make network namespaces, joined by veth, inside a user namespace, and this system does not allow that."
)
