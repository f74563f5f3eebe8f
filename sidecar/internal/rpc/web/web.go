// Package web shows the editor's panel in a browser, over the same RPC. It
// listens on loopback only, and answers only a request that has a token.
package web

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"autodev/sidecar/internal/rpc"
)

// embedded is written by `npm run build`, and kept in git so that Go alone builds a whole binary.
//
//go:embed bundle
var embedded embed.FS

// Bundle returns the panel's script, style sheet and font.
func Bundle() fs.FS {
	bundle, _ := fs.Sub(embedded, "bundle") // it fails only for a name that is not valid
	return bundle
}

// Site is one project's page.
type Site struct {
	RPC    rpc.Server
	Bundle fs.FS
	// Admits reports whether a token is the user's.
	Admits func(token string) bool
}

// Listen takes a port on loopback; with 0, any that is free.
func Listen(port int) (*net.TCPListener, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --port", err)
	}
	return listener, nil
}

// Port is the one that a listener got.
func Port(listener *net.TCPListener) int { return listener.Addr().(*net.TCPAddr).Port }

// URL is the page's address.
func URL(port int, token string) string {
	return fmt.Sprintf("http://127.0.0.1:%d/?token=%s", port, token)
}

// Serve answers until ctx ends, and returns once every connection has been cleaned up after.
func (s Site) Serve(ctx context.Context, listener *net.TCPListener) error {
	ctx, cancel := context.WithCancel(ctx)
	var sockets sync.RWMutex // each holds it for reading
	s.RPC.SkipInitialize = true

	// The token is in each address rather than in a cookie, which a browser would
	// also send to any other port, such as that of a server that an agent started.
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.guard(servePage))
	routes.HandleFunc("GET /assets/{token}/{file}", s.guard(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, s.Bundle, r.PathValue("file"))
	}))
	routes.HandleFunc("GET /rpc", s.guard(func(w http.ResponseWriter, r *http.Request) {
		sockets.RLock()
		defer sockets.RUnlock()
		serveSocket(ctx, s.RPC, w, r)
	}))
	routes.HandleFunc("/", s.guard(http.NotFound))

	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	err := server.Serve(listener)
	cancel()
	sockets.Lock()
	defer sockets.Unlock()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// guard keeps out other sites, by their Origin or by a name of theirs that leads here, and whoever has no token.
func (s Site) guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback(r.Host):
			http.Error(w, "AutoDev answers only at 127.0.0.1 and localhost.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "AutoDev answers only its own page.", http.StatusForbidden)
		case !s.Admits(tokenOf(r)):
			http.Error(w, "The token is missing or out of date. Open the address that `autodev serve` printed.", http.StatusUnauthorized)
		default:
			header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "+
				"connect-src ws://"+r.Host+"; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
			next(w, r)
		}
	}
}

// isLoopback allows any port, since a tunnel may lead here from another.
func isLoopback(host string) bool {
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name, port = host, "80"
	}
	_, err = strconv.ParseUint(port, 10, 16)
	return err == nil && slices.Contains([]string{"127.0.0.1", "localhost"}, name)
}

func tokenOf(r *http.Request) string { return cmp.Or(r.PathValue("token"), r.URL.Query().Get("token")) }

const page = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>AutoDev</title>
<link rel="stylesheet" href="/assets/TOKEN/panel.css">
</head>
<body><script src="/assets/TOKEN/panel.js"></script></body>
</html>
`

func servePage(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, strings.ReplaceAll(page, "TOKEN", url.PathEscape(tokenOf(r)))) // the browser has gone
}
