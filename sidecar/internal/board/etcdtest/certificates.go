package etcdtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"autodev/shared/protocol"
)

// Certificates makes a new authority, and a certificate from it that serves both
// a server at the IP address and its clients.
func Certificates(t testing.TB, ip string) protocol.BoardSettings {
	t.Helper()
	dir := t.TempDir()
	write := func(name, kind string, data []byte) string {
		path := filepath.Join(dir, name)
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
		return path
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	from, to := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "authority"}, NotBefore: from, NotAfter: to,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	machine := &x509.Certificate{
		Subject: pkix.Name{CommonName: "machine"}, NotBefore: from, NotAfter: to, IPAddresses: []net.IP{net.ParseIP(ip)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	issue := func(name string, template *x509.Certificate) string {
		data, err := x509.CreateCertificate(rand.Reader, template, authority, key.Public(), key)
		must(t, err)
		return write(name, "CERTIFICATE", data)
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return protocol.BoardSettings{CA: issue("ca.pem", authority), Cert: issue("cert.pem", machine), Key: write("key.pem", "PRIVATE KEY", private)}
}
