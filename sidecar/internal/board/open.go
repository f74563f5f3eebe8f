package board

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/settings"
)

// Open returns the board that the machine's settings name: etcd, or else files under dir.
func Open(ctx context.Context, home, dir string) (Board, error) {
	machine, err := settings.Read(home)
	if err != nil {
		return nil, err
	}
	if len(machine.Board.Endpoints) == 0 {
		return Files{Dir: dir}, nil
	}
	for _, path := range []*string{&machine.Board.CA, &machine.Board.Cert, &machine.Board.Key} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(home, *path)
		}
	}
	b, err := Dial(ctx, machine.Board)
	if err != nil {
		return nil, fmt.Errorf(`"board" in %s: %w`, settings.Path(home), err)
	}
	return b, nil
}

// needsTLS refuses a board that strangers could read or write: its acts decide
// which commands this machine runs.
func needsTLS(settings protocol.BoardSettings) (bool, error) {
	secure := settings.CA != "" || settings.Cert != "" || settings.Key != ""
	for _, endpoint := range settings.Endpoints {
		address, err := url.Parse(endpoint)
		switch {
		case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Port() == "" || address.User != nil:
			return false, fmt.Errorf("%.100q is not an address such as https://10.0.0.5:2379", endpoint)
		case address.Scheme == "https":
			if settings.CA == "" || settings.Cert == "" || settings.Key == "" {
				return false, fmt.Errorf(`%q needs mutual TLS: set "ca", "cert" and "key"`, endpoint)
			}
		case !isLoopback(address.Hostname()):
			return false, fmt.Errorf(`%q is not on loopback, so it needs mutual TLS: use https, and set "ca", "cert" and "key"`, endpoint)
		case secure:
			return false, fmt.Errorf("%q would not use the certificates: write https", endpoint)
		}
	}
	return secure, nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// mutualTLS calls asked whenever a server wants this machine's certificate.
func mutualTLS(settings protocol.BoardSettings, asked func()) (*tls.Config, error) {
	own, err := tls.LoadX509KeyPair(settings.Cert, settings.Key)
	if err != nil {
		return nil, fmt.Errorf(`read "cert" and "key": %w`, err)
	}
	authority, err := os.ReadFile(settings.CA)
	roots := x509.NewCertPool()
	if err == nil && !roots.AppendCertsFromPEM(authority) {
		err = errors.New("it holds no certificate in PEM format")
	}
	if err != nil {
		return nil, fmt.Errorf(`read "ca": %w`, err)
	}
	return &tls.Config{RootCAs: roots, GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		asked()
		return &own, nil
	}}, nil
}
