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
