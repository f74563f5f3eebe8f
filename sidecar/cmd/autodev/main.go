// Command autodev is AutoDev's command line, daemon and tool server.
package main

import (
	"context"
	"os"

	"autodev/sidecar/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
