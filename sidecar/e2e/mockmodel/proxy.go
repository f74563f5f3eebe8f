package mockmodel

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

// asProxy makes the server a proxy too, at whose far end every host is the server itself, with a certificate
// that nobody trusts. So a CLI can be tried with no base URL, which changes how some of them log in.
func asProxy(t testing.TB, routes http.Handler) http.Handler {
	secure := httptest.NewTLSServer(routes)
	t.Cleanup(func() {
		secure.CloseClientConnections()
		secure.Close()
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			routes.ServeHTTP(w, r)
			return
		}
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		far, err := new(net.Dialer).DialContext(t.Context(), "tcp", secure.Listener.Addr().String())
		if err != nil {
			return
		}
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			defer far.Close()
			_, _ = io.Copy(far, near)
		}()
		_, _ = io.Copy(near, far)
	})
}
