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
