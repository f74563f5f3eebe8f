package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"autodev/sidecar/internal/proc"
)

// proxy is a confined process's one way to other machines. It goes by the name that is asked for.
type proxy struct {
	policy Policy
	// upstream is the user's own proxy for an address, if they have one.
	upstream  func(*url.URL) (*url.URL, error)
	transport *http.Transport
	server    *http.Server
	// life ends with the process.
	life    context.Context
	end     context.CancelFunc
	refused sync.Map
}

func newProxy(policy Policy, env []string) *proxy {
	either := func(name string) string {
		return cmp.Or(proc.Getenv(env, name), proc.Getenv(env, strings.ToLower(name)))
	}
	users := httpproxy.Config{HTTPProxy: either("HTTP_PROXY"), HTTPSProxy: either("HTTPS_PROXY"), NoProxy: either("NO_PROXY")}
	p := &proxy{policy: policy, upstream: users.ProxyFunc()}
	p.life, p.end = context.WithCancel(context.Background())
	p.transport = &http.Transport{Proxy: func(r *http.Request) (*url.URL, error) { return p.upstream(r.URL) }, DisableCompression: true}
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute}
	return p
}

func (p *proxy) serve(listener net.Listener) {
	go func() { _ = p.server.Serve(listener) }() // It ends with close.
}

func (p *proxy) close() {
	p.end()
	_ = p.server.Close()
	p.transport.CloseIdleConnections()
}

// ServeHTTP implements http.Handler.
func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := strings.TrimSuffix(strings.ToLower(r.URL.Hostname()), ".")
	switch {
	case host == "":
		http.Error(w, "This is the proxy of AutoDev's sandbox.", http.StatusBadRequest)
	case !p.allows(host, portOf(r.URL)):
		if _, told := p.refused.LoadOrStore(host, true); !told && p.policy.Refused != nil {
			p.policy.Refused(host)
		}
		http.Error(w, fmt.Sprintf("AutoDev's sandbox does not allow the host %s. If it is needed, post a gate with the action: allow host %[1]s", host), http.StatusForbidden)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	default:
		forward := httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: p.transport, FlushInterval: -1, ErrorHandler: unreachable}
		forward.ServeHTTP(w, r)
	}
}

// allows matches a host's whole name, or with "*.", any name that ends so.
func (p *proxy) allows(host, port string) bool {
	if isLoopback(host) {
		number, _ := strconv.Atoi(port)
		return slices.Contains(p.policy.Ports, number)
	}
	return slices.ContainsFunc(p.policy.Hosts, func(pattern string) bool {
		suffix, wild := strings.CutPrefix(strings.ToLower(pattern), "*")
		return wild && strings.HasSuffix(host, suffix) || strings.EqualFold(pattern, host) || strings.EqualFold(pattern, net.JoinHostPort(host, port))
	})
}

func unreachable(w http.ResponseWriter, _ *http.Request, err error) {
	http.Error(w, err.Error(), http.StatusBadGateway)
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	far, err := p.dial(r.Context(), r.URL.Host)
	if err != nil {
		unreachable(w, r, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n") // A side that has gone ends the copying.
	_, _ = io.CopyN(far, buffered, int64(buffered.Reader.Buffered()))
	join(p.life, near, far)
}

// dial connects to an address, through the user's proxy if they have one for it.
func (p *proxy) dial(ctx context.Context, address string) (net.Conn, error) {
	via, err := p.upstream(&url.URL{Scheme: "https", Host: address})
	if err != nil {
		return nil, err
	} else if via == nil {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), portOf(via)))
	if err != nil {
		return nil, err
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname()})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, _ := via.User.Password(); via.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	_ = request.Write(conn)                                          // Reading reports a connection that failed.
	answer, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // The body is the tunnel.
	if err == nil && answer.StatusCode != http.StatusOK {
		err = fmt.Errorf("your proxy answered %s", answer.Status)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
