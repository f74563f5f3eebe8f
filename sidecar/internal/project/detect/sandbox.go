package detect

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
)

// anAddress captures one, less a prefix such as git+.
const anAddress = `(?:\w+\+)?(https?://[^\s"'<>,)#]+)`

// sources finds, in each kind of file, where packages come from. Such files also name homepages and sponsors.
var sources = []struct{ files, before string }{
	{"package-lock.json npm-shrinkwrap.json", `"resolved": *"`},
	{"yarn.lock", `(?:resolved "|resolution: "\S+@)`},
	{"pnpm-lock.yaml", `(?:tarball|repo): `},
	{"bun.lock", `\["[^"]+(?:", "|@)`},
	{".npmrc .yarnrc .yarnrc.yml bunfig.toml", `(?im)^[^#;\n]*registry\w*"?[ =:]+["']?`},
	{"Cargo.lock", `source = "`},
	{"poetry.lock uv.lock Pipfile.lock", `(?:url|registry|git)"? ?[=:] "`},
	{"*requirements*.txt", `(?m)^[^#\n]*?`},
	{"pom.xml", `(?s)<(?:repositories|pluginRepositories|/repository|/pluginRepository)>\s*<\w*[rR]epository>.*?<url>\s*`},
	{"*.gradle *.gradle.kts", `maven\s*[{(][^}]*?["']`},
}

// Sandbox returns what the project is seen to need beyond the sandbox's defaults. home is the user's.
func Sandbox(root, home string) (needs protocol.Sandbox) {
	t := readTree(root)
	for _, source := range sources {
		pattern := regexp.MustCompile(source.before + anAddress)
		// Cargo names its registry so, wherever it fetches from.
		text := strings.ReplaceAll(t.text(t.named(strings.Fields(source.files)...)...), "https://github.com/rust-lang/crates.io-index", "")
		for _, found := range pattern.FindAllStringSubmatch(text, -1) {
			if address, err := url.Parse(found[1]); err == nil && isLocal(address) {
				needs.Ports = withPort(needs.Ports, address.Port())
			} else if err == nil && hostName().MatchString(address.Hostname()) && !slices.Contains(protocol.PublicRegistries(), address.Hostname()) {
				needs.Hosts = append(needs.Hosts, address.Hostname())
			}
		}
	}
	needs.Read = loginsFor(sorted(needs.Hosts), tree{root: home})
	for _, found := range tokenVariable().FindAllStringSubmatch(t.text(t.named(".npmrc", ".yarnrc.yml", "bunfig.toml")...), -1) {
		// A token for a public registry is there to publish with.
		if !slices.ContainsFunc(protocol.PublicRegistries(), func(host string) bool { return strings.Contains(found[0], host) }) && len(needs.Hosts) > 0 {
			needs.Env = append(needs.Env, found[1])
		}
	}
	if len(t.named("go.sum")) > 0 {
		// Go's proxy sends its clients there for large modules. It is no default, as anyone can open a bucket to uploads.
		needs.Hosts = append(needs.Hosts, "storage.googleapis.com")
	}
	needs.Hosts, needs.Env, needs.Ports = sorted(needs.Hosts), sorted(needs.Env), sorted(slices.Concat(needs.Ports, t.composePorts(), t.databasePorts()))
	return needs
}

var (
	hostName      = text.Pattern(`^[a-zA-Z0-9][\w.-]*$`)
	tokenVariable = text.Pattern(`(?im)^[^#;\n]*(?:token|_auth|password|authident) *[=:] *["']?\$\{?(\w+)`)
	hasLogin      = text.Pattern(`(?i)token|_auth|password|://[^/\s]+@`)
)

// loginsFor lists the user's files that have a credential, and name one of the hosts.
func loginsFor(hosts []string, home tree) (files []string) {
	for _, name := range []string{".npmrc", ".yarnrc.yml", ".bunfig.toml", ".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".m2/settings.xml", ".gradle/gradle.properties"} {
		text := home.text(name)
		if home.root != "" && hasLogin().MatchString(text) && slices.ContainsFunc(hosts, func(host string) bool {
			return regexp.MustCompile(`[/@]` + regexp.QuoteMeta(host) + `[^\w.-]`).MatchString(text)
		}) {
			files = append(files, "~/"+name)
		}
	}
	return files
}

var (
	databaseImage = text.Pattern(`postg|pgvector|timescale|cockroach|mysql|mariadb|mssql|mongo|redis|valkey|memcached|rabbitmq|kafka|nats|elasticsearch|opensearch|clickhouse|cassandra|dynamodb|minio`)
	// publishedPort reads "5433:5432", with or without an address before it, and "${PORT:-5433}:5432".
	publishedPort = text.Pattern(`(\d+)\}?:\d+(/tcp)?$`)
	databaseURL   = text.Pattern(`(?m)^[^#\n]*?\b((postgres|mysql|mariadb|mongodb|redis|amqp)[\w+]*://[^\s"']+)`)
	usualPorts    = map[string]string{"postgres": "5432", "mysql": "3306", "mariadb": "3306", "mongodb": "27017", "redis": "6379", "amqp": "5672"}
)

// composePorts leaves out those of the project's own servers, which agents start inside the sandbox.
func (t tree) composePorts() (ports []int) {
	for _, file := range t.named("compose*.y*ml", "docker-compose*.y*ml") {
		var compose struct {
			Services map[string]struct {
				Image string
				Ports []any
			}
		}
		_ = yaml.Unmarshal([]byte(t.text(file)), &compose) // What cannot be read is just no clue.
		for _, service := range compose.Services {
			for _, port := range service.Ports {
				if long, ok := port.(map[string]any); ok {
					port = fmt.Sprint(long["published"], ":0")
				}
				if found := publishedPort().FindStringSubmatch(fmt.Sprint(port)); found != nil && databaseImage().MatchString(service.Image) {
					ports = withPort(ports, found[1])
				}
			}
		}
	}
	return ports
}

// databasePorts leaves out a database on another machine, which may be the real one.
func (t tree) databasePorts() (ports []int) {
	for _, found := range databaseURL().FindAllStringSubmatch(t.text(t.named(".env", ".env.local", ".env.test*", ".env.dev*")...), -1) {
		if address, err := url.Parse(found[1]); err == nil && isLocal(address) {
			ports = withPort(ports, cmp.Or(address.Port(), usualPorts[found[2]]))
		}
	}
	return ports
}

func isLocal(address *url.URL) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1", "0.0.0.0"}, address.Hostname())
}

func withPort(ports []int, text string) []int {
	if port, err := strconv.ParseUint(text, 10, 16); err == nil && port > 0 {
		return append(ports, int(port))
	}
	return ports
}

func sorted[T cmp.Ordered](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }
